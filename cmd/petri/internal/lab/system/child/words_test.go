package child

import (
	"slices"
	"testing"
)

func TestAWindowsPathKeepsItsBackslashes(t *testing.T) {
	got, err := Split(`C:\tools\py.exe "my dir\day 22.py" {}`, "windows")
	if err != nil || !slices.Equal(got, []string{`C:\tools\py.exe`, `my dir\day 22.py`, "{}"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
