package safefile

import (
	"fmt"
	"io"
	"os"
)

// Read returns a file of at most so many bytes, or standard input for "-".
func Read(path string, limit int64) ([]byte, error) {
	if path == "-" {
		return ReadAll(os.Stdin, "stdin", limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && info.Size() > limit {
		return nil, overLimit(path, limit)
	}
	return ReadAll(file, path, limit)
}

// ReadAll is Read for a stream, which may never end. The name is for messages.
func ReadAll(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, overLimit(name, limit)
	}
	return data, err
}

func overLimit(name string, limit int64) error {
	return fmt.Errorf("%s is over the limit of %d MiB", name, limit>>20)
}
