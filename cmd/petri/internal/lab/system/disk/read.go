package disk

import (
	"bytes"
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
	// Pieces are never copied to grow, so endless input takes no more memory than the limit.
	var pieces [][]byte
	for size, total := int64(32<<10), int64(0); total <= limit; size = min(2*size, 16<<20) {
		piece := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		n, err := piece.ReadFrom(io.LimitReader(r, size))
		pieces = append(pieces, piece.Bytes())
		total += n
		if err != nil || n < size && total <= limit {
			return bytes.Join(pieces, nil), err
		}
	}
	return nil, overLimit(name, limit)
}

func overLimit(name string, limit int64) error {
	return fmt.Errorf("%s is over the limit of %d MiB", name, limit>>20)
}
