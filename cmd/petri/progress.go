package main

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"example.com/petri/engines"
)

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// steps shows where a job of many steps has got to: as a bar on a terminal, and
// elsewhere as a line per phase.
type steps struct {
	bar   *progressbar.ProgressBar
	phase string
}

func newSteps(total int) *steps {
	if !onTerminal() {
		return &steps{}
	}
	// One more than the total, since a step is announced before it is done.
	return &steps{bar: progressbar.NewOptions(total+1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(16),
		progressbar.OptionClearOnFinish(), progressbar.OptionShowDescriptionAtLineEnd())}
}

func (s *steps) Step(phase, detail string) {
	if s.bar != nil {
		s.bar.Describe(fmt.Sprintf("%-44.44s", phase+": "+detail))
		if s.bar.State().CurrentNum < s.bar.GetMax64()-1 {
			s.bar.Add(1)
		}
	} else if phase != s.phase {
		notef("%s", phase)
	}
	s.phase = phase
}

func (s *steps) finish() {
	if s.bar != nil {
		s.bar.Finish()
	}
}

// showProgress returns a context under which long work shows on a terminal how
// many units it has done, of total if that is not 0. Short work shows nothing.
func showProgress(ctx context.Context, unit string, total int64) (_ context.Context, stop func()) {
	if !onTerminal() {
		return ctx, func() {}
	}
	var done atomic.Int64
	quit, quitted := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(quitted)
		start, tick := time.Now(), time.Tick(500*time.Millisecond)
		for shown := false; ; shown = true {
			select {
			case <-quit:
				if shown {
					fmt.Fprintf(os.Stderr, "\r%70s\r", "")
				}
				return
			case <-tick:
				fmt.Fprintf(os.Stderr, "\r%-70s", describeProgress(done.Load(), total, unit, time.Since(start)))
			}
		}
	}()
	return engines.WithProgress(ctx, func(work int64) { done.Add(work) }), func() { close(quit); <-quitted }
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
	return fmt.Sprintf("%.3g of %.3g %s in %s; %.0f %s left at this rate", float64(done), float64(total), unit, elapsed.Round(time.Second), left, scale)
}
