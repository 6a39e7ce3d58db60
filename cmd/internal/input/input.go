// Package input reads a puzzle's input for petri and petri-solve.
package input

import (
	"io"
	"os"

	"example.com/petri/engines"
)

// Read reads a file, or standard input for "-", and says what to call it. It reads one byte
// past the size limit, which is enough for a parser to refuse it.
func Read(path string) (name string, data []byte, err error) {
	name, file := "stdin", os.Stdin
	if path != "-" {
		name = path
		file, err = os.Open(path)
		if err != nil {
			return name, nil, err
		}
		defer file.Close()
	}
	data, err = io.ReadAll(io.LimitReader(file, engines.MaxInputBytes+1))
	return name, data, err
}
