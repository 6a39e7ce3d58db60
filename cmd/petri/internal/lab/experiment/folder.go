package experiment

import (
	"fmt"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/safefile"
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
	f.Path, err = safefile.Folder(path)
	if err == nil {
		f.unlock, err = safefile.Lock(f.Path)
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

// Save writes both sides, or neither. The base may be nil.
func (f *Folder) Save(tree, base *race.Field) error {
	files := map[string][]byte{filepath.Join(f.Path, record.FileName): tree.Encode()}
	basePath := filepath.Join(f.Path, record.BaseFileName)
	if base != nil {
		files[basePath] = base.Encode()
	}
	err := safefile.WriteAll(files)
	if err != nil {
		return err
	}
	if base == nil {
		os.Remove(basePath) // one from a replaced run would seem to belong to this one
	}
	f.saved = true
	return nil
}
