// Package child runs and times other programs, and stops them with all that they started.
package child

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// ErrTimeout reports a program that was stopped for running too long.
var ErrTimeout = errors.New("timed out")

// A Command is a program to run without a shell.
type Command struct {
	Argv []string
	// Name, if it is set, is what the program finds in os.Args[0].
	Name string
	Dir  string
	// Env is added to petri's own environment.
	Env   []string
	Stdin []byte
	// A nil Stdout is discarded. The end of a nil Stderr goes into the error.
	// If the two are one writer, the output keeps its order.
	Stdout, Stderr io.Writer
	// Files are open in it from number 3 on.
	Files []*os.File
	// Limit is how long it may run; 0 is no limit.
	Limit time.Duration
	// TidiesUp is set for a program that is asked to stop, and has a moment to, before it is killed.
	TidiesUp bool
}

type envKey struct{}

// WithEnv gives one more variable to the programs that are run under a context.
func WithEnv(ctx context.Context, variable string) context.Context {
	earlier, _ := ctx.Value(envKey{}).([]string)
	return context.WithValue(ctx, envKey{}, append(slices.Clip(earlier), variable))
}

// Usage is what a process took, from its start to its end.
type Usage struct {
	Wall, CPU time.Duration
	// Memory is its peak in bytes, or 0 if that is unknown.
	Memory int64
}

// Run starts the program from the caller's thread. Whatever it left running is killed. One that has failed has its usage too.
func (c Command) Run(ctx context.Context) (Usage, error) {
	limited := ctx
	if c.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Limit)
		defer cancel()
	}
	var complaint Tail
	if c.Stderr == nil {
		c.Stderr = &complaint
	}
	usage, err := c.run(limited)
	switch {
	case ctx.Err() != nil:
		return usage, ctx.Err()
	case err == nil:
		return usage, nil
	case limited.Err() != nil:
		return usage, fmt.Errorf("%w after %s", ErrTimeout, c.Limit)
	}
	if cause := Quote("", "%q", complaint.String()); cause != "" {
		return usage, fmt.Errorf("%w: %s", err, cause)
	}
	return usage, err
}

func (c Command) run(ctx context.Context) (Usage, error) {
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Args[0] = cmp.Or(c.Name, c.Argv[0])
	cmd.Dir = c.Dir
	cmd.ExtraFiles = c.Files
	if c.TidiesUp && runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
		cmd.WaitDelay = 5 * time.Second
	}
	added, _ := ctx.Value(envKey{}).([]string)
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), namesRepository), c.Env, added)
	var streams pipes
	defer streams.finish()
	err := cmp.Or(prepare(), streams.connect(cmd, c))
	if err != nil {
		return Usage{}, err
	}
	began := StartStopwatch()
	kill, err := start(cmd)
	if err != nil {
		return Usage{}, err
	}
	defer kill()
	err = cmd.Wait()
	state := cmd.ProcessState
	if state == nil {
		return Usage{}, err
	}
	return Usage{Wall: began.Elapsed(), CPU: state.UserTime() + state.SystemTime(), Memory: peakMemory(state)}, err
}

// namesRepository spots the variables that git sets for a hook. They would make
// every folder, and every checkout, seem to be the top of that one repository.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
}

// Output runs a tool such as go or git, and returns all that it printed. If it
// fails, the error is its whole complaint.
func (c Command) Output(ctx context.Context) (string, error) {
	var out, complaint bytes.Buffer
	c.Stdout, c.Stderr = &out, &complaint
	_, err := c.Run(ctx)
	if err != nil && ctx.Err() == nil {
		return "", errors.New(cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

// pipes stand in for those of os/exec, whose Wait would also wait for every
// background child that holds one open.
type pipes struct {
	theirs, ours []*os.File
	copying      sync.WaitGroup
}

func (p *pipes) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Stdin != nil {
		read, write, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin = read
		p.theirs, p.ours = append(p.theirs, read), append(p.ours, write)
		p.copying.Go(func() {
			write.Write(c.Stdin) // a program need not read its input
			write.Close()
		})
	}
	cmd.Stderr, err = p.into(c.Stderr)
	if c.Stdout == c.Stderr {
		cmd.Stdout = cmd.Stderr
	} else if c.Stdout != nil && err == nil {
		cmd.Stdout, err = p.into(c.Stdout)
	}
	return err
}

func (p *pipes) into(w io.Writer) (*os.File, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.ours = append(p.theirs, write), append(p.ours, read)
	p.copying.Go(func() { io.Copy(w, read) })
	return write, nil
}

// finish collects the rest of the output. A child that escaped may never close
// its end, so the wait is short.
func (p *pipes) finish() {
	closeAll := func(files []*os.File) {
		for _, file := range files {
			file.Close()
		}
	}
	closeAll(p.theirs)
	giveUp := time.AfterFunc(500*time.Millisecond, func() { closeAll(p.ours) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}
