package program

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// inFolder makes the current one, with so many files beside a few that have names.
func inFolder(t *testing.T, more int, runs ...Run) *Folder {
	t.Chdir(t.TempDir())
	for i := range more {
		disk.Write(fmt.Sprint("many/", i), []byte("cold\n"))
	}
	for _, name := range []string{"input", "deep/kept", "deep/lost/file"} {
		disk.Write(name, []byte("as it was\n"))
	}
	scratch := &disk.Scratch{Dir: t.TempDir()}
	t.Cleanup(scratch.Remove)
	f, err := NewFolder(scratch, "", runs)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// play does in a view what a program might, and returns the names of its outputs.
func play(t *testing.T, f *Folder, alone bool, do func(path func(string) string)) string {
	t.Helper()
	v, err := f.take()
	if err != nil {
		t.Fatal(err)
	}
	do(func(name string) string { return v.Path(filepath.Join(f.here, name)) })
	touched := f.touched(v, alone)
	outputs := v.outputs(touched, f.nameOf, nil)
	if err := f.putBack(v, touched, alone); err != nil {
		t.Fatal(err)
	}
	return strings.Join(slices.Sorted(maps.Keys(outputs)), " ")
}

func TestEveryRunStartsFromTheSameFiles(t *testing.T) {
	for _, more := range []int{0, fewFiles + 1} {
		f := inFolder(t, more, Run{Args: []string{"input"}})
		before := disk.Snap(nil, f.here)
		for run := range 6 {
			outputs := play(t, f, run == 0, func(path func(string) string) {
				if differing := disk.Differences(f.here, path("."), func(string) bool { return false }); len(differing) > 0 {
					t.Errorf("with %d more files, run %d starts with other %q", more, run, differing)
				}
				os.WriteFile(path("input"), []byte("as it is!\n"), 0o644)
				os.WriteFile(path("deep/kept"), []byte("as it was\n"), 0o644)
				os.RemoveAll(path("deep/lost"))
				disk.Write(path("deep/new/file"), nil)
				os.Chmod(path("deep/new"), 0o500)
			})
			if want := "deep/lost/file deep/new/file input"; outputs != want {
				t.Errorf("with %d more files, run %d wrote %q", more, run, outputs)
			}
			f.Prepare(2)
		}
		if written := before.Written(disk.Snap(nil, f.here)); written != nil || f.Strays() != nil {
			t.Errorf("the user's %q have changed, and the views' %q", written, f.Strays())
		}
	}
}

func TestALateWriteInALargeFolderIsFoundAtTheEnd(t *testing.T) {
	f := inFolder(t, fewFiles+1)
	play(t, f, true, func(func(string) string) {})
	f.Prepare(2)
	play(t, f, false, func(path func(string) string) { os.WriteFile(path("many/7"), []byte("written\n"), 0o644) })
	if text, _ := os.ReadFile("many/7"); string(text) != "cold\n" || !slices.Equal(f.Strays(), []string{"many/7"}) {
		t.Errorf("the user's file has %q, and the strays are %q", text, f.Strays())
	}
}

func TestAnInputThatTheUserEditsEndsTheRace(t *testing.T) {
	f := inFolder(t, 0)
	v, _ := f.take()
	os.Remove(v.Path(filepath.Join(f.here, "input")))
	os.WriteFile("input", []byte("edited\n"), 0o644)
	if err := f.putBack(v, f.touched(v, false), false); err == nil || !strings.Contains(err.Error(), "changed during the race") {
		t.Errorf("got %v", err)
	}
}
