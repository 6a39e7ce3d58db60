// Package disk writes files whole or not at all, reads them within a limit, and copies,
// mirrors and compares folders.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Write replaces the file at path with data, making its folder if need be.
func Write(path string, data []byte) error { return WriteAll(map[string][]byte{path: data}) }

// WriteAll replaces files that belong together. It replaces none until all are
// on the disk.
func WriteAll(files map[string][]byte) error {
	contents := map[string]Content{}
	for path, data := range files {
		contents[path] = Bytes(data)
	}
	return StreamAll(contents)
}

// A Content writes all of one file.
type Content func(io.Writer) error

// Bytes is the content that is in memory already.
func Bytes(data []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// StreamAll is WriteAll for what may be too large to hold.
func StreamAll(files map[string]Content) error {
	drafts := map[string]string{}
	for path, content := range files {
		draft, err := writeDraft(filepath.Dir(path), content)
		defer os.Remove(draft)
		if err != nil {
			return cannotWrite(path, err)
		}
		drafts[path] = draft
	}
	for path, draft := range drafts {
		err := os.Rename(draft, path)
		if err != nil {
			return cannotWrite(path, err)
		}
	}
	return nil
}

func writeDraft(dir string, content Content) (path string, err error) {
	err = os.MkdirAll(dir, 0o755)
	if err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(dir, ".petri-*")
	if err != nil {
		return "", err
	}
	return draft.Name(), cmp.Or(content(draft), draft.Chmod(0o644), draft.Close())
}

// Reserve creates the empty file name+suffix, or name-2+suffix and so on, and
// returns the name that it took. Two runs never take the same one.
func Reserve(name, suffix string) (string, error) {
	return claim(name, func(name string) error {
		file, err := os.OpenFile(name+suffix, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// claim numbers a name until create finds it free.
func claim(name string, create func(string) error) (string, error) {
	err := os.MkdirAll(filepath.Dir(name), 0o755)
	if err != nil {
		return "", cannotWrite(name, err)
	}
	for n, free := 2, name; ; n++ {
		err := create(free)
		if !errors.Is(err, fs.ErrExist) {
			return free, cannotWrite(free, err)
		}
		free = fmt.Sprint(name, "-", n)
	}
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path may be the temporary one
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

var unsafeInName = lazy.Compile(`[^\pL\pN_.@-]`)

// NamePart makes a user's name safe inside a file name on any system.
func NamePart(name string) string {
	return fmt.Sprintf("%.60s", unsafeInName.ReplaceAllString(name, "_"))
}
