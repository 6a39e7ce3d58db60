// Package child runs other programs, and stops them with all that they started.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// ErrTimeout reports a program that was stopped for running too long.
var ErrTimeout = errors.New("timed out")

// Run runs a program without a shell. It returns the end of its standard output
// and how long it ran. A limit of 0 is no limit.
func Run(ctx context.Context, argv []string, stdin []byte, limit time.Duration) (stdout []byte, elapsed time.Duration, err error) {
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var out, errOut tail
	cmd := exec.CommandContext(limited, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &out, &errOut
	cmd.WaitDelay = 200 * time.Millisecond // for output pipes that its children hold open
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	isolate(cmd)

	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, 0, err
	}
	err = cmd.Wait()
	elapsed = time.Since(start)
	killOrphans(cmd.Process)

	switch {
	case ctx.Err() != nil:
		return nil, 0, ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out.bytes, elapsed, nil
	case limited.Err() != nil:
		return nil, 0, fmt.Errorf("%w after %s", ErrTimeout, limit)
	}
	if said := strings.TrimSpace(string(errOut.bytes)); said != "" {
		first, _, _ := strings.Cut(said, "\n")
		err = fmt.Errorf("%w: %.200q", err, first)
	}
	return nil, 0, err
}

// A tail keeps at least the last megabyte, so endless output cannot fill memory.
type tail struct{ bytes []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 1 << 20
	if t.bytes = append(t.bytes, p...); len(t.bytes) > 2*keep {
		t.bytes = append(t.bytes[:0], t.bytes[len(t.bytes)-keep:]...)
	}
	return len(p), nil
}
