package harness

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryHookFindsItsPlaceAndMovesNoLine(t *testing.T) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	goroot := strings.TrimSpace(string(out))
	path := filepath.Join(goroot, "src", "testing", "benchmark.go")
	original, _ := os.ReadFile(path)
	patched := Files(goroot)[path]
	if bytes.Count(patched, []byte("petriTimerStarts()")) != 2 || bytes.Count(patched, []byte("\n")) != bytes.Count(original, []byte("\n")) {
		t.Errorf("this release of Go has changed %s", path)
	}
	if Files(t.TempDir()) != nil {
		t.Error("an unknown testing package was patched")
	}
}
