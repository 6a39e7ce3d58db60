package program

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// A Referee holds the outcomes of one Run to those of the old side. What that side does not repeat
// itself, such as a time or the order of a map, is no difference.
type Referee struct {
	// OldName is for messages, and RunOld calls that side once more.
	OldName string
	RunOld  func(ctx context.Context) (Result, error)

	mu    sync.Mutex
	first *Outcome
	// The old side has been seen to vary in these.
	outputVaries, statusVaries bool
}

// NoteOld takes an outcome of the old side's.
func (r *Referee) NoteOld(o Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.first == nil {
		r.first = &o
	}
	r.statusVaries = r.statusVaries || o.Status != r.first.Status
	r.outputVaries = r.outputVaries || !o.output.same(r.first.output)
}

// Difference is "" unless an outcome has one that the old side, asked again and again, never shows.
func (r *Referee) Difference(ctx context.Context, o Outcome) (string, error) {
	// A small map keeps its order in seven runs of eight. A clock's seconds need time to pass.
	const fewest, most, leastTime, mostTime = 3, 60, 1100 * time.Millisecond, 5 * time.Second
	var spent time.Duration
	for runs := 0; ; runs++ {
		difference, known := r.compare(o)
		enough := runs >= most && spent >= leastTime || runs >= fewest && spent >= mostTime
		if known && (difference == "" || enough) {
			return difference, nil
		}
		old, err := r.RunOld(ctx)
		if err != nil {
			return "", err
		}
		r.NoteOld(old.Outcome)
		spent += old.Usage.Wall
	}
}

func (r *Referee) compare(o Outcome) (difference string, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.first == nil:
		return "", false
	case !r.statusVaries && o.Status != r.first.Status:
		return strings.TrimSuffix(fmt.Sprintf("it ends with %s, where %s ends with %s: %s", o.Status, r.OldName, r.first.Status, o.Complaint), ": "), true
	case !r.outputVaries && !o.output.same(r.first.output):
		return o.output.describe(r.first.output, r.OldName), true
	}
	return "", true
}

// Doubts each follow the run's name.
func (r *Referee) Doubts() (doubts []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outputVaries {
		doubts = append(doubts, "prints something else from run to run, so its output was not compared")
	}
	switch {
	case r.statusVaries:
		doubts = append(doubts, "ends with another exit status from run to run, so that was not compared")
	case r.first != nil && r.first.Status != Success:
		doubt := fmt.Sprintf("ends with %s in %s, so it may not do the work that you mean to time: %s", r.first.Status, r.OldName, r.first.Complaint)
		doubts = append(doubts, strings.TrimSuffix(doubt, ": "))
	}
	return doubts
}
