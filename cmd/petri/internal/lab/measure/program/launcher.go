package program

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// A Call is one run of one build.
type Call struct {
	Run
	// Path is the build's, and Name what it is told that it is called.
	Path, Name string
	Env        []string
	Limit      time.Duration
}

// A Result is what a call took, and what came of it.
type Result struct {
	Wall, CPU time.Duration
	// Peak is in bytes, or 0 if the system does not say.
	Peak int64
	Outcome
	// Usage is that of the launcher too.
	Usage child.Usage
}

// Launch runs a call in the current folder. Its temporary files go with it.
func (l *Launcher) Launch(ctx context.Context, c Call) (r Result, err error) {
	own, err := os.MkdirTemp(l.scratch, "")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(own)
	temp, report := filepath.Join(own, "tmp"), filepath.Join(own, "report")
	err = os.Mkdir(temp, 0o755)
	if err != nil {
		return r, err
	}
	output := newOutput()
	var complaint child.Tail
	r.Usage, err = child.Command{
		Argv:   slices.Concat([]string{l.path, report, cmp.Or(c.Input, os.DevNull), c.Path, c.Name}, c.Args),
		Env:    slices.Concat([]string{"TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp}, c.Env),
		Stdout: output, Stderr: &complaint, Limit: c.Limit,
	}.Run(ctx)
	r.Complaint = child.Quote("", "%s", complaint.String())
	if err != nil {
		return r, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return r, err
	}
	_, err = fmt.Sscan(string(text), &r.Wall, &r.CPU, &r.Peak)
	if err != nil {
		return r, fmt.Errorf("the launcher's report is damaged: %w", err)
	}
	r.Status = strings.SplitN(string(text), " ", 4)[3]
	r.output = output
	return r, nil
}
