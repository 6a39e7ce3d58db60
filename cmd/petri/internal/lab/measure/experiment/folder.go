package experiment

import (
	"fmt"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Folder is where one race keeps its samples.
type Folder struct {
	Path string

	unlock       func() error
	isNew, saved bool
}

// TakeFolder claims a folder, or for "" a new one. Earlier results in it are an
// error, unless replace is set.
func TakeFolder(path string, replace bool) (f *Folder, err error) {
	_, err = os.Lstat(path)
	f = &Folder{isNew: err != nil}
	f.Path, err = disk.Folder(path)
	if err == nil {
		f.unlock, err = disk.Lock(f.Path)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range []string{record.FileName, record.BaseFileName} {
		file := filepath.Join(f.Path, name)
		_, err := os.Lstat(file)
		if err == nil && !replace {
			f.Release()
			return nil, fmt.Errorf("%s already exists; choose another --out, or replace it with --force", file)
		}
	}
	return f, nil
}

// Release gives the folder up, and removes a new one that was never used.
func (f *Folder) Release() {
	f.unlock()
	if f.isNew {
		os.Remove(f.Path)
	}
}

// Save writes one run, or the old and the new side of a gate: both, or neither.
func (f *Folder) Save(runs []*record.Run) error {
	files := map[string][]byte{filepath.Join(f.Path, record.FileName): runs[len(runs)-1].Encode()}
	basePath := filepath.Join(f.Path, record.BaseFileName)
	if len(runs) > 1 {
		files[basePath] = runs[0].Encode()
	}
	err := disk.WriteAll(files)
	if err != nil {
		return err
	}
	if len(runs) == 1 {
		os.Remove(basePath) // one from a replaced run would seem to belong to this one
	}
	f.saved = true
	return nil
}
