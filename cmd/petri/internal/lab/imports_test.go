package lab

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheLabKnowsNoPuzzle(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-test", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	own := 0
	for path := range strings.Lines(string(out)) {
		if strings.HasPrefix(path, "example.com/petri/cmd/petri/internal/lab") {
			own++
		} else if strings.HasPrefix(path, "example.com/petri") {
			t.Errorf("the lab imports %s", path)
		}
	}
	if own < 10 {
		t.Errorf("go list named only %d of the lab's packages", own)
	}
}
