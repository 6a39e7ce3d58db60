package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// RunsFolder holds the results of runs that name no folder.
const RunsFolder = "petri-runs"

// Folder makes dir ready for the results of long work, and fails now if it could
// not take them later. For "", it makes a new folder in RunsFolder.
func Folder(dir string) (string, error) {
	var err error
	if dir == "" {
		dated := filepath.Join(RunsFolder, time.Now().Format("20060102-150405"))
		dir, err = claim(dated, func(name string) error { return os.Mkdir(name, 0o755) })
		if err != nil {
			return "", err
		}
	}
	probe, err := writeDraft(dir, Bytes([]byte("\n")))
	os.Remove(probe)
	if err != nil {
		return "", cannotWrite("to "+dir, err)
	}
	return dir, hideFromGit(dir)
}

// hideFromGit makes RunsFolder ignore itself, if dir is in it.
func hideFromGit(dir string) error {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) != RunsFolder {
			continue
		}
		path := filepath.Join(dir, ".gitignore")
		_, err := os.Lstat(path)
		if err != nil {
			return Write(path, []byte("*\n"))
		}
	}
	return nil
}

var errLocked = errors.New("locked")

// Lock keeps other runs out of a folder until unlock, or the end of the process.
func Lock(dir string) (unlock func() error, err error) {
	unlock, err = lock(dir)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another run is using %s; choose another --out", dir)
	}
	return unlock, err
}
