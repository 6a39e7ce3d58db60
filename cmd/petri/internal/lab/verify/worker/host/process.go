// Package host is petri's end of a worker: it builds one, starts it behind the wall, and has it run programs.
package host

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Death is how a worker ended in the middle of a program.
type Death uint8

// The deaths.
const (
	Alive Death = iota
	Hung
	Crashed
	Starved // it ran out of the memory that the wall allows
	Lost    // it stopped answering, or petri was stopped
	Raced   // it was built with the race detector
	Walled  // it tried a system call that the wall does not allow
)

// A Run is what became of one program on one side.
type Run struct {
	worker.Reply
	Death Death
	// At is the step at which it died, and LastWords what it said then.
	At        int
	LastWords string
	// Report is that of the race detector.
	Report string
}

// Took is the time of all its steps.
func (r Run) Took() (sum time.Duration) {
	for i := range r.Steps {
		sum += r.Steps[i].Took
	}
	return sum
}

// A Runner is a worker that is started whenever it is needed, and so after each death or Stop.
type Runner interface {
	// Run gives each program its run. A death costs the program that was running, and no other.
	Run(context.Context, worker.Request) ([]Run, error)
	Stop() error
}

// Ask runs one program, verbosely.
func Ask(ctx context.Context, r Runner, p worker.Program, limit time.Duration) (Run, error) {
	runs, err := r.Run(ctx, worker.Request{Programs: []worker.Program{p}, Limit: limit, Verbose: true})
	if err != nil {
		return Run{}, err
	}
	return runs[0], nil
}

// A Launcher starts one side's workers.
type Launcher struct {
	// Command has the binary, its folder and its environment.
	Command child.Command
	Setup   worker.Setup
	Scratch string
	// Spent, unless it is nil, adds up the CPU time of all its workers.
	Spent *atomic.Int64
}

// NewRunner has a process of its own.
func (l Launcher) NewRunner() Runner {
	setup, _ := json.Marshal(l.Setup) // plain data cannot fail
	return &process{Launcher: l, setup: setup}
}

// Describe asks a worker for its API. It calls nothing, so it needs no wall.
func (l Launcher) Describe(ctx context.Context) (api worker.API, err error) {
	text, err := l.ask(ctx, "describe")
	if err != nil {
		return api, err
	}
	return api, json.Unmarshal(text, &api)
}

// ask runs a worker with some arguments, and returns what it has signalled, also after an error.
func (l Launcher) ask(ctx context.Context, args ...string) ([]byte, error) {
	file, err := os.CreateTemp(l.Scratch, "signals-")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	c := l.Command
	c.Argv = slices.Concat(c.Argv, args)
	c.Files = []*os.File{file, file}
	c.Limit = time.Minute
	_, err = c.Run(ctx)
	text, unread := os.ReadFile(file.Name())
	return text, cmp.Or(err, unread)
}

type process struct {
	Launcher
	setup, request, replies []byte
	// These are of the running worker. kill is nil while there is none.
	shared, requests, signals *os.File
	kill                      context.CancelFunc
	ended                     chan error
	said                      *child.Tail
	// spent is as much of its CPU time as has been counted, and total all of it once it has ended.
	spent, total time.Duration
}

func (p *process) start(ctx context.Context) (err error) {
	p.shared, err = os.CreateTemp(p.Scratch, "shared-")
	if err != nil {
		return err
	}
	os.Remove(p.shared.Name())
	p.shared.Truncate(worker.SharedSize) // a worker that cannot map it says so
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	signals, theirSignals, err := os.Pipe()
	if err != nil {
		return err
	}
	c := p.Command
	c.Name = "worker" // its path is another on each side, and a package may keep that
	c.Files = []*os.File{theirRequests, theirSignals, p.shared}
	said := &child.Tail{}
	c.Stderr, p.said, p.spent = said, said, 0
	ended := make(chan error, 1)
	p.requests, p.signals, p.ended = requests, signals, ended
	ctx, p.kill = context.WithCancel(ctx)
	go func() {
		usage, err := c.Run(ctx)
		p.total = usage.CPU
		ended <- fmt.Errorf("%w%s", cmp.Or(err, errors.New("exit status 0")), strings.TrimPrefix(child.Quote("-", "%q", said.String()), "-"))
		// Only now does an exchange fail, so the cause of a death is known by then.
		theirRequests.Close()
		theirSignals.Close()
	}()
	if !p.exchange(p.setup, time.Minute) {
		return fmt.Errorf("its worker does not start: %w", p.Stop())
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

// Stop returns how the worker ended.
func (p *process) Stop() error {
	if p.kill == nil {
		return nil
	}
	p.kill()
	p.kill = nil
	p.shared.Close()
	p.requests.Close()
	p.signals.Close()
	err := <-p.ended
	p.charge(max(p.total-p.spent, 0))
	return err
}

func (p *process) Run(ctx context.Context, r worker.Request) (runs []Run, err error) {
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
		survived := p.exchange(p.request, 10*time.Second+(5*r.Limit+2*time.Second)*time.Duration(len(r.Programs)))
		p.shared.ReadAt(header[:], 0)
		size := min(binary.LittleEndian.Uint32(header[:]), worker.SharedSize-worker.SharedHeader)
		p.replies = slices.Grow(p.replies[:0], int(size))[:size]
		p.shared.ReadAt(p.replies, worker.SharedHeader)
		replies := worker.DecodeReplies(p.replies)
		replies = replies[:min(len(replies), len(r.Programs))]
		for _, reply := range replies {
			runs = append(runs, Run{Reply: reply})
		}
		r.Programs = r.Programs[len(replies):]
		if survived && len(replies) > 0 {
			p.charge(time.Duration(binary.LittleEndian.Uint64(header[8:])) - p.spent)
			continue
		}
		before := p.spent
		last := DeathOf(p.Stop())
		if _, report, raced := strings.Cut(p.said.String(), "WARNING: DATA RACE\n"); raced {
			last.Death, last.Report = Raced, report
		}
		if last.Death == Hung { // one that only waits has taken no CPU time, but it has kept its searcher from any
			p.charge(max(before+r.Limit-p.spent, 0))
		}
		if len(r.Programs) > 0 {
			last.At = min(int(binary.LittleEndian.Uint32(header[4:])), len(r.Programs[0])-1)
			runs = append(runs, last)
			r.Programs = r.Programs[1:]
		}
	}
	return runs, nil
}

func (p *process) charge(cpu time.Duration) {
	if p.spent += cpu; p.Spent != nil {
		p.Spent.Add(int64(cpu))
	}
}

// DeathOf reads the error with which a confined process has ended.
func DeathOf(err error) Run {
	r := Run{Death: Crashed, LastWords: human.FirstLine(err.Error())}
	says := func(words string) bool { return strings.Contains(r.LastWords, words) }
	switch {
	case says("bad system call"):
		r.Death = Walled
	case says("out of memory") || says("cannot allocate memory"):
		r.Death = Starved
	case errors.Is(err, context.Canceled):
		r.Death = Lost
	case says("signal: killed"):
		r.Death = Hung
	}
	return r
}
