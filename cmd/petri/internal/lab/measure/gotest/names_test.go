package gotest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatIsWrittenTakesNoNameThatThePackageHas(t *testing.T) {
	dir := t.TempDir()
	first := Name(dir, "Set.Add", "text")
	os.WriteFile(filepath.Join(dir, strings.ToUpper(FileOf(first))), nil, 0o644)
	second := Name(dir, "Set.Add", "text")
	os.WriteFile(filepath.Join(dir, "own_windows_test.go"), []byte("func Test"+second+"(t *testing.T)"), 0o644)
	if third := Name(dir, "Set.Add", "text"); !strings.HasPrefix(first, "Petri_SetAdd_") || second == first || third == first || third == second {
		t.Errorf("the names are %s, %s and %s", first, second, third)
	}
}
