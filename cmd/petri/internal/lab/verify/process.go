package verify

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A death is how a worker ended in the middle of a program.
type death uint8

const (
	alive death = iota
	hung
	crashed
	// starved workers ran out of the memory that the wall allows, which says nothing of the code.
	starved
	// walled ones tried a system call that it does not allow.
	walled
)

// A run is what became of one program on one side.
type run struct {
	worker.Reply
	death death
	// at is the step at which it died, and lastWords what it said then.
	at        int
	lastWords string
}

// A launcher starts one side's workers.
type launcher struct {
	// command has the binary, its folder and its environment.
	command child.Command
	setup   []byte
	scratch string
}

// describe asks a worker for its API. It calls nothing, so it needs no wall.
func (l launcher) describe(ctx context.Context) (api worker.API, err error) {
	file, err := os.CreateTemp(l.scratch, "api-")
	if err != nil {
		return api, err
	}
	defer file.Close()
	c := l.command
	c.Argv = append(slices.Clip(c.Argv), "describe")
	c.Files = []*os.File{file, file}
	c.Limit = time.Minute
	_, err = c.Run(ctx)
	if err != nil {
		return api, err
	}
	text, err := os.ReadFile(file.Name())
	if err != nil {
		return api, err
	}
	return api, json.Unmarshal(text, &api)
}

// A process is a worker, which is started again whenever it has died.
type process struct {
	launcher
	shared *os.File
	// These are nil while none is running.
	requests, signals *os.File
	kill              context.CancelFunc
	ended             chan error
	request, replies  []byte
}

func (p *process) start(ctx context.Context) (err error) {
	if p.shared == nil {
		p.shared, err = os.CreateTemp(p.scratch, "shared-")
		if err != nil {
			return err
		}
		os.Remove(p.shared.Name())
		p.shared.Truncate(worker.SharedSize) // a worker that cannot map it says so
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	signals, theirSignals, err := os.Pipe()
	if err != nil {
		return err
	}
	c := p.command
	c.Files = []*os.File{theirRequests, theirSignals, p.shared}
	c.Stdout = io.Discard
	ended := make(chan error, 1)
	p.requests, p.signals, p.ended = requests, signals, ended
	ctx, p.kill = context.WithCancel(ctx)
	go func() {
		_, err := c.Run(ctx)
		ended <- cmp.Or(err, errors.New("exit status 0"))
		// Only now does an exchange fail, so the cause of a death is known by then.
		theirRequests.Close()
		theirSignals.Close()
	}()
	if !p.exchange(p.setup, time.Minute) {
		return fmt.Errorf("its worker does not start: %w", p.stop())
	}
	return nil
}

// exchange sends a message, and reports whether the worker said that it was done with it.
func (p *process) exchange(message []byte, patience time.Duration) bool {
	deadline := time.Now().Add(patience)
	p.requests.SetDeadline(deadline)
	p.signals.SetDeadline(deadline)
	p.requests.Write(worker.Frame(message)) // if that fails, so does the read
	_, err := p.signals.Read(make([]byte, 1))
	return err == nil
}

// stop returns how the worker ended.
func (p *process) stop() error {
	if p.kill == nil {
		return nil
	}
	p.kill()
	p.kill = nil
	p.requests.Close()
	p.signals.Close()
	return <-p.ended
}

func (p *process) close() {
	p.stop()
	p.shared.Close()
}

// runAll gives each program its run. A death costs the program that was running, and no other.
func (p *process) runAll(ctx context.Context, r worker.Request) (runs []run, err error) {
	for len(r.Programs) > 0 {
		if p.kill == nil {
			err = p.start(ctx)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		var header [worker.SharedHeader]byte
		p.shared.WriteAt(header[:], 0)
		p.request = r.Append(p.request[:0])
		// The worker's own timers end it far sooner, unless it has stopped between two programs.
		survived := p.exchange(p.request, 10*time.Second+5*r.Limit*time.Duration(len(r.Programs)))
		p.shared.ReadAt(header[:], 0)
		size := min(binary.LittleEndian.Uint32(header[:]), worker.SharedSize-worker.SharedHeader)
		p.replies = slices.Grow(p.replies[:0], int(size))[:size]
		p.shared.ReadAt(p.replies, worker.SharedHeader)
		replies := worker.DecodeReplies(p.replies)
		replies = replies[:min(len(replies), len(r.Programs))]
		for _, reply := range replies {
			runs = append(runs, run{Reply: reply})
		}
		r.Programs = r.Programs[len(replies):]
		if survived && len(replies) > 0 {
			continue
		}
		last := deathOf(p.stop())
		if len(r.Programs) > 0 {
			last.at = min(int(binary.LittleEndian.Uint32(header[4:])), len(r.Programs[0])-1)
			runs = append(runs, last)
			r.Programs = r.Programs[1:]
		}
	}
	return runs, nil
}

func deathOf(err error) run {
	r := run{death: crashed, lastWords: human.FirstLine(err.Error())}
	switch {
	case strings.Contains(r.lastWords, "bad system call"):
		r.death = walled
	case strings.Contains(r.lastWords, "out of memory") || strings.Contains(r.lastWords, "cannot allocate memory") ||
		errors.Is(err, context.Canceled):
		r.death = starved
	case strings.Contains(r.lastWords, "signal: killed"):
		r.death = hung
	}
	return r
}

// ask runs one program.
func (p *process) ask(ctx context.Context, program worker.Program, limit time.Duration, verbose bool) (run, error) {
	runs, err := p.runAll(ctx, worker.Request{Programs: []worker.Program{program}, Limit: limit, Verbose: verbose})
	if err != nil {
		return run{}, err
	}
	return runs[0], nil
}
