package program

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

//go:embed launch/*.go
var launchSource embed.FS

// A Launcher is the small program that starts the others; see folder launch.
type Launcher struct{ path, scratch string }

// NewLauncher builds it in a folder that is petri's to fill.
func NewLauncher(ctx context.Context, scratch string) (*Launcher, error) {
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	err = os.CopyFS(dir, launchSource)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module launch\n\ngo 1.17\n"), 0o644)
	}
	l := &Launcher{path: filepath.Join(dir, "launch.exe"), scratch: scratch}
	if err == nil {
		// The user's flags, such as -race, would make it large.
		env := []string{"GOFLAGS=-ldflags=-w", "GOWORK=off", "GO111MODULE=on", "GOTMPDIR=" + dir}
		_, err = child.Command{Argv: []string{"go", "build", "-buildvcs=false", "-o", l.path, "./launch"}, Dir: dir, Env: env}.Output(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot build the launcher for --run: %w", err)
	}
	return l, nil
}

// A Result is what a run took, and what came of it.
type Result struct {
	Wall, CPU time.Duration
	// Queued is about how long it waited for a core, or 0 if the system does not say.
	Queued time.Duration
	// Peak is in bytes, or 0 if the system does not say.
	Peak int64
	Outcome
	// Usage is that of the launcher too.
	Usage child.Usage
}

var reports atomic.Int64

// launch has the launcher start a command, with a file for its standard input unless that is "".
func (l *Launcher) launch(ctx context.Context, c child.Command, input string) (r Result, err error) {
	report := filepath.Join(l.scratch, fmt.Sprintf("report-%09d", reports.Add(1)))
	defer os.Remove(report)
	c.Argv = append([]string{l.path, report, cmp.Or(input, os.DevNull)}, c.Argv...)
	c.TidiesUp = true
	r.Usage, err = c.Run(ctx)
	if err != nil {
		return r, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return r, err
	}
	_, err = fmt.Sscan(string(text), &r.Wall, &r.CPU, &r.Peak, &r.Queued)
	if err != nil {
		return r, fmt.Errorf("the launcher's report is damaged: %w", err)
	}
	r.Status = strings.SplitN(string(text), " ", 5)[4]
	return r, nil
}
