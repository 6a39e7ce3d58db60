package child

import (
	"bytes"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Lines hands on each whole line of a process's output.
type Lines struct {
	Read    func(line string)
	pending []byte
}

func (w *Lines) Write(p []byte) (int, error) {
	const longest = 1 << 16
	w.pending = append(w.pending, p...)
	for {
		line, rest, whole := bytes.Cut(w.pending, []byte("\n"))
		if !whole {
			if len(w.pending) > longest {
				w.shed()
			}
			return len(p), nil
		}
		w.Read(strings.TrimSuffix(string(line), "\r"))
		w.pending = rest
	}
}

// shed hands on most of a very long line. It keeps the end, where figures may have
// begun, and cuts no name or mark of the testing package in two.
func (w *Lines) shed() {
	const kept = 4096
	cut := len(w.pending) - kept
	if at := nameOrMark.FindIndex(w.pending[cut-kept : cut+len("Benchmark")]); at != nil {
		cut += at[0] - kept
	}
	w.Read(string(w.pending[:cut]))
	w.pending = bytes.Clone(w.pending[cut:])
}

var nameOrMark = lazy.Compile("\x16|Benchmark")

// Unended is what has come since the last whole line.
func (w *Lines) Unended() string { return string(w.pending) }
