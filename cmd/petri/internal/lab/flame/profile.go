// Package flame turns pprof profiles into flame graphs and tables of hot lines.
package flame

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/human"
)

// A Kind says whose code a frame is.
type Kind uint8

// The kinds. Library includes the standard one.
const (
	Own Kind = iota
	Library
	Runtime
)

// A Frame is a call in progress.
type Frame struct {
	// Function has neither its package's path nor type arguments.
	Function string
	Kind     Kind
	Place
}

// A Stack is frames from the root up, and their cost per run.
type Stack struct {
	Frames []Frame
	Cost   float64
}

// A Profile is what one side of a graph spent.
type Profile struct {
	// Name is what the graph calls this side.
	Name   string
	Unit   Unit
	Stacks []Stack
	// Runs is how many the profile covers, or 0 if that is unknown.
	Runs int

	raw *profile.Profile
}

// A Unit is a sample type of pprof, such as cpu in nanoseconds.
type Unit struct{ Type, Measure string }

// Format writes an amount of the unit.
func (u Unit) Format(amount float64) string {
	switch u.Measure {
	case "nanoseconds":
		return human.Time(amount)
	case "bytes":
		return human.Bytes(amount)
	}
	return human.Number(amount)
}

// words return what the unit is called after an amount, alone, and by --mode.
func (u Unit) words() (afterAmount, alone, mode string) {
	switch u.Type {
	case "cpu":
		return "of CPU", "CPU time", "cpu"
	case "alloc_space":
		return "allocated", "memory allocated", "mem"
	case "inuse_space":
		return "in use", "memory in use", u.Type
	}
	return "of " + u.Type, u.Type, u.Type
}

// A Reading says how to read a profile.
type Reading struct {
	Name string
	// Mode is "cpu" or "mem", or "" for the profile's own default.
	Mode string
	Runs int
	// Harness is a function that only calls the work, as those of package testing do.
	Harness string
	// Dir is the folder that the user's paths are shown from.
	Dir string
	// Built is when the code was compiled, if the source may have changed since.
	Built time.Time
}

var testingHarness = []string{"testing.(*B).runN", "testing.(*B).RunParallel.func1"}

// Read makes stacks of a profile.
func Read(p *profile.Profile, r Reading) (*Profile, error) {
	if len(p.SampleType) == 0 {
		return nil, fmt.Errorf("the profile of %s has no samples", r.Name)
	}
	column, err := p.SampleIndexByName(map[string]string{"cpu": "cpu", "mem": "alloc_space"}[r.Mode])
	if err != nil {
		return nil, fmt.Errorf("the profile of %s is not for --mode %s: %w", r.Name, r.Mode, err)
	}
	read := &Profile{Name: r.Name, Unit: Unit{p.SampleType[column].Type, p.SampleType[column].Unit}, Runs: r.Runs, raw: p}
	code := newCodebase(p, r)
	var others []Stack
	for _, s := range p.Sample {
		lines := linesOf(s)
		if len(lines) == 0 || s.Value[column] <= 0 {
			continue
		}
		work := r.skipHarness(lines)
		stack := Stack{Cost: float64(s.Value[column]) / float64(max(r.Runs, 1))}
		for _, line := range work {
			stack.Frames = append(stack.Frames, code.frame(line))
		}
		switch {
		case len(work) < len(lines):
			read.Stacks = append(read.Stacks, stack)
		case r.Mode != "mem" || r.Runs == 0 || !isStartUp(stack):
			others = append(others, stack)
		}
	}
	read.Stacks = joinGoroutines(read.Stacks, others)
	return read, nil
}

// linesOf lists a sample's calls from the root up, inlined ones included.
func linesOf(s *profile.Sample) (lines []profile.Line) {
	for _, location := range s.Location {
		if len(location.Line) == 0 {
			lines = append(lines, profile.Line{Function: &profile.Function{Name: fmt.Sprintf("%#x", location.Address)}})
		}
		for _, line := range location.Line {
			if line.Function != nil && line.Function.Name != "runtime.goexit" {
				lines = append(lines, line)
			}
		}
	}
	slices.Reverse(lines)
	return lines
}

// skipHarness drops what calls the work, which is the same in every profile.
func (r Reading) skipHarness(lines []profile.Line) []profile.Line {
	for i, line := range slices.Backward(lines) {
		if name := line.Function.Name; shorten(name) == r.Harness || slices.Contains(testingHarness, name) {
			return lines[min(i+1, len(lines)-1):]
		}
	}
	return lines
}

// isStartUp spots the allocations of a process that are no part of any run. A
// memory profile has those too, since it cannot be started late.
func isStartUp(s Stack) bool {
	inMain := func(f Frame) bool { return f.Function == "runtime.main" || strings.HasPrefix(f.Function, "main.") }
	return s.ownFrame() == nil || slices.ContainsFunc(s.Frames, inMain)
}

// ownFrame is the last of the user's frames in the stack, or nil.
func (s Stack) ownFrame() *Frame {
	for i := range slices.Backward(s.Frames) {
		if s.Frames[i].Kind == Own {
			return &s.Frames[i]
		}
	}
	return nil
}

func (s Stack) tip() *Frame { return &s.Frames[len(s.Frames)-1] }

// Total is the cost of one run.
func (p *Profile) Total() (total float64) {
	for _, s := range p.Stacks {
		total += s.Cost
	}
	return total
}
