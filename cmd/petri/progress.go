package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/puzzles"
	"example.com/petri/engines"
)

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// A meter shows where a job of many steps has got to: on a terminal as one line
// that changes, and elsewhere as a line now and then.
type meter struct {
	terminal bool

	mu sync.Mutex
	// last has been shown, and latest perhaps not.
	last, latest race.Progress
	shownAt      time.Time
}

func newMeter() *meter { return &meter{terminal: onTerminal()} }

func (m *meter) show(p race.Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	interval := 100 * time.Millisecond
	if !m.terminal {
		interval = 10 * time.Second
	}
	m.latest = p
	if p.Phase == m.last.Phase && (p == m.last || time.Since(m.shownAt) < interval) {
		return
	}
	m.last, m.shownAt = p, time.Now()
	line := describeStage(p)
	if !m.terminal {
		notef("%s", human.Shorten(line, human.Width-len("petri: ")))
		return
	}
	fmt.Fprintf(os.Stderr, "\r%-*.*s", lineWidth(), lineWidth(), line)
}

func describeStage(p race.Progress) string {
	line := p.Phase
	if p.Total > 0 {
		line += fmt.Sprintf(": %d of %d", p.Done, p.Total)
	}
	if p.Detail != "" {
		line += "; " + human.Printable(p.Detail)
	}
	return line
}

// stage is "" before the first.
func (m *meter) stage() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return describeStage(m.latest)
}

// lineWidth keeps a line from wrapping, after which it could not be overwritten.
func lineWidth() int {
	width, _, _ := term.GetSize(int(os.Stderr.Fd()))
	return cmp.Or(width, 80) - 1
}

func (m *meter) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.terminal && m.last.Phase != "" {
		fmt.Fprintf(os.Stderr, "\r%*s\r", lineWidth(), "")
		m.last = race.Progress{}
	}
}

// notef is for a note in the middle of the job.
func (m *meter) notef(format string, args ...any) {
	m.clear()
	notef(format, args...)
}

// showProgress returns a context under which long work shows on a terminal how
// many units it has done, of total if that is not 0. Short work shows nothing.
func showProgress(ctx context.Context, unit string, total int64) (_ context.Context, stop func()) {
	if !onTerminal() {
		return ctx, func() {}
	}
	var done atomic.Int64
	var reach atomic.Pointer[string]
	reach.Store(new(string))
	ctx = puzzles.WithReach(ctx, func(text string) { reach.Store(new(", " + text)) })
	watching, quit := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		line, start := newMeter(), time.Now()
		defer line.clear()
		for tick := time.Tick(500 * time.Millisecond); ; {
			select {
			case <-watching.Done():
				return
			case <-tick:
				line.show(race.Progress{Phase: describeProgress(done.Load(), total, unit, time.Since(start)) + *reach.Load()})
			}
		}
	})
	return engines.WithProgress(ctx, func(work int64) { done.Add(work) }), func() { quit(); watcher.Wait() }
}

func describeProgress(done, total int64, unit string, elapsed time.Duration) string {
	if total == 0 || done == 0 || done > total {
		return fmt.Sprintf("%.3g %s in %s", float64(done), unit, elapsed.Round(time.Second))
	}
	left, scale := elapsed.Seconds()*float64(total-done)/float64(done), "s"
	if left > 2*86400 {
		left, scale = left/86400, "days"
	} else if left > 120 {
		left, scale = left/60, "min"
	}
	return fmt.Sprintf("%.3g of %.3g %s in %s; %.0f %s left at this rate", float64(done), float64(total), unit,
		elapsed.Round(time.Second), left, scale)
}
