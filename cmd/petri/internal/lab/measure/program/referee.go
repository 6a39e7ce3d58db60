package program

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// Success is the Status of a program that ended well.
const Success = "exit status 0"

// An Outcome is what a caller of a program can see.
type Outcome struct {
	Status string
	// Complaint is from the end of its standard error, which is not compared.
	Complaint string
	printed   *output
	// written are the files whose content it has changed, from the current folder. One that it has removed has nil.
	written map[string]*output
}

// A Referee holds the outcomes of one Run to those of one side, as far as that repeats them.
type Referee struct {
	// Name is the side's, and Again calls it once more.
	Name  string
	Again func(ctx context.Context) (Result, error)

	mu       sync.Mutex
	first    *Outcome
	statuses []string
	printed  *steady
	// written has the files that every run has changed, and with nil those that it has removed.
	written map[string]*steady
	// filesVary is set if some others come and go.
	filesVary bool
}

// Note takes an outcome of that side's.
func (r *Referee) Note(o Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.first == nil {
		r.first = &o
		r.printed = &steady{first: o.printed}
		r.written = map[string]*steady{}
		for name, content := range o.written {
			r.written[name] = nil
			if content != nil {
				r.written[name] = &steady{first: content}
			}
		}
	}
	r.statuses = human.Union(r.statuses, o.Status)
	r.printed.note(o.printed)
	r.filesVary = r.filesVary || len(o.written) != len(r.written)
	for name, known := range r.written {
		switch content, ok := o.written[name]; {
		case !ok || (content == nil) != (known == nil):
			delete(r.written, name)
			r.filesVary = true
		case known != nil:
			known.note(content)
		}
	}
}

// Difference is "" unless an outcome has one that the side, asked again and again, never shows.
func (r *Referee) Difference(ctx context.Context, o Outcome) (string, error) {
	// A small map keeps its order in seven runs of eight. A clock's seconds need time to pass.
	const fewest, most, leastTime, mostTime = 3, 60, 1100 * time.Millisecond, 5 * time.Second
	var spent time.Duration
	for runs := 0; ; runs++ {
		difference := r.Compare(o)
		enough := runs >= most && spent >= leastTime || runs >= fewest && spent >= mostTime
		if difference == "" || enough {
			return difference, nil
		}
		again, err := r.Again(ctx)
		if err != nil {
			return "", err
		}
		r.Note(again.Outcome)
		spent += again.Usage.Wall
	}
}

// Compare is Difference by the outcomes that have been noted so far. Without any, there is none.
func (r *Referee) Compare(o Outcome) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.first == nil {
		return ""
	}
	if !slices.Contains(r.statuses, o.Status) {
		return strings.TrimSuffix(fmt.Sprintf("it ends with %s, where %s ends with %s: %s", o.Status, r.Name, r.first.Status, o.Complaint), ": ")
	}
	if difference := r.printed.difference(o.printed, r.Name); difference != "" {
		return "its output " + difference
	}
	for _, name := range human.Union(slices.Sorted(maps.Keys(r.written)), slices.Sorted(maps.Keys(o.written))...) {
		known, isKnown := r.written[name]
		content, isWritten := o.written[name]
		ours, theirs := fate(isWritten, content == nil), fate(isKnown, known == nil)
		switch {
		case !isKnown && r.filesVary:
		case ours != theirs:
			return fmt.Sprintf("it %s %s, which %s %s", ours, name, r.Name, theirs)
		case known != nil:
			if difference := known.difference(content, r.Name); difference != "" {
				return "the " + name + " that it writes " + difference
			}
		}
	}
	return ""
}

func fate(changed, removed bool) string {
	switch {
	case !changed:
		return "does not change"
	case removed:
		return "removes"
	}
	return "writes"
}

// Unchecked says what could not be compared, or shows nothing.
func (r *Referee) Unchecked() (reasons []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.first == nil {
		return nil
	}
	varies := func(what string) {
		reasons = append(reasons, fmt.Sprintf("%s does not repeat %s from run to run", r.Name, what))
	}
	if len(r.statuses) > 1 {
		varies("its exit status")
	} else if r.first.Status != Success {
		reason := fmt.Sprintf("it ends with %s in %s, so it may not do the work that you mean to time: %s", r.first.Status, r.Name, human.FirstLine(r.first.Complaint))
		reasons = append(reasons, strings.TrimSuffix(reason, ": "))
	}
	if what := r.printed.unchecked(); what != "" {
		varies(what + " of its output")
	}
	for _, name := range slices.Sorted(maps.Keys(r.written)) {
		if known := r.written[name]; known != nil && known.unchecked() != "" {
			varies(known.unchecked() + " of " + name)
		}
	}
	if r.filesVary {
		varies("the names of the files that it writes")
	}
	return reasons
}
