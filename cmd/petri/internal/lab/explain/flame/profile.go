// Package flame turns pprof profiles into flame graphs and tables of hot lines.
package flame

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/render/human"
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
	// Frames are shared with the other stacks of the profile.
	Frames []*Frame
	Cost   float64
	// Samples is 0 in a profile that counts exactly.
	Samples int64
}

// A Profile is what one side of a graph spent.
type Profile struct {
	// Name is what the graph calls this side.
	Name   string
	Unit   Unit
	Stacks []Stack
	// Runs is how many the profile covers, or 0 if that is unknown.
	Runs int

	// negative are the stacks whose values are, with their signs turned.
	negative []Stack
	raw      *profile.Profile
	code     *codebase
	// aligned is set once its lines have the new side's places, and scaled once its total is a race's.
	aligned, scaled bool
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
	if amount == math.Trunc(amount) {
		return fmt.Sprintf("%.0f", amount)
	}
	return human.Number(amount)
}

func (u Unit) signed(amount float64) string {
	if amount > 0 {
		return "+" + u.Format(amount)
	}
	return u.Format(amount)
}

// words return what the unit is called after an amount, alone, and by --mode.
func (u Unit) words() (afterAmount, alone, mode string) {
	switch u.Type {
	case "cpu":
		return "of CPU", "CPU time", "cpu"
	case "alloc_space":
		return "allocated", "memory allocated", "mem"
	case "alloc_objects":
		return "objects allocated", "objects allocated", "allocs"
	case "work":
		return "statements", "statements executed", "work"
	case "inuse_space":
		return "in use", "memory in use", u.Type
	}
	return "of " + u.Type, u.Type, u.Type
}

// Modes are the kinds of profile, and sampleTypes what pprof calls them.
var (
	Modes       = []string{"cpu", "mem", "allocs", "work"}
	sampleTypes = map[string]string{"cpu": "cpu", "mem": "alloc_space", "allocs": "alloc_objects", "work": "work"}
)

// A Reading says how to read a profile.
type Reading struct {
	Name string
	// Mode is one of Modes, or "" for the profile's own default.
	Mode string
	Runs int
	// Harness is a function that only calls the work, as those of package testing do.
	Harness string
	// Dir is the folder that the user's paths are shown from.
	Dir string
	// GoRoot and Modules, the user's folders by their import paths, are set if they are known.
	GoRoot  string
	Modules map[string]string
	// Benchmark is set if package testing ran the work. Binary is the program, if a disassembler may want it later.
	Benchmark bool
	Binary    string
	// Built is when the code was compiled, if the source may have changed since.
	Built time.Time
}

var testingHarness = []string{"testing.(*B).runN", "testing.(*B).RunParallel.func1"}

// Read makes stacks of a profile.
func Read(p *profile.Profile, r Reading) (*Profile, error) {
	if len(p.SampleType) == 0 {
		return nil, fmt.Errorf("the profile of %s has no samples", r.Name)
	}
	column, err := p.SampleIndexByName(sampleTypes[r.Mode])
	if err != nil {
		return nil, fmt.Errorf("the profile of %s is not for --mode %s: %w", r.Name, r.Mode, err)
	}
	read := &Profile{Name: r.Name, Unit: Unit{p.SampleType[column].Type, p.SampleType[column].Unit}, Runs: r.Runs, raw: p}
	read.code = newCodebase(p, r)
	var others []Stack
	var lines []profile.Line
	for _, s := range p.Sample {
		lines = appendLines(lines[:0], s)
		if len(lines) == 0 || s.Value[column] == 0 {
			continue
		}
		work := read.code.skipHarness(lines)
		stack := Stack{Frames: make([]*Frame, len(work)), Cost: float64(s.Value[column]) / float64(max(r.Runs, 1))}
		if read.sampled() {
			stack.Samples = max(1, s.Value[column]/cmp.Or(p.Period, defaultPeriod))
		}
		for i, line := range work {
			stack.Frames[i] = read.code.frame(line)
		}
		switch {
		case stack.Cost < 0:
			stack.Cost = -stack.Cost
			read.negative = append(read.negative, stack)
		case r.Benchmark && read.allocations() && isHarness(stack, lines):
		case len(work) < len(lines) || read.Unit.Type == "work":
			read.Stacks = append(read.Stacks, stack)
		case r.Harness == "" || read.sampled() || !isStartUp(stack):
			others = append(others, stack)
		}
	}
	read.Stacks = joinGoroutines(read.Stacks, others)
	return read, nil
}

// defaultPeriod is the nanoseconds between two samples of Go's CPU profiler.
const defaultPeriod = 10_000_000

func (p *Profile) sampled() bool { return p.Unit.Type == "cpu" }

func (p *Profile) allocations() bool { return strings.HasPrefix(p.Unit.Type, "alloc_") }

func (p *Profile) samples() (count int64) {
	for _, s := range p.Stacks {
		count += s.Samples
	}
	return count
}

// samplePrice is the cost per run that one sample stands for.
func (p *Profile) samplePrice() float64 {
	return p.Stacks[0].Cost / float64(p.Stacks[0].Samples)
}

// ScaleTo makes the time under the benchmark add up to what a race has measured.
// That takes out how fast the machine happened to be for the profile.
func (p *Profile) ScaleTo(ns float64) {
	own := 0.0
	for _, s := range p.Stacks {
		if s.ownIndex() >= 0 {
			own += s.Cost
		}
	}
	for i := 0; i < len(p.Stacks) && own > 0; i++ {
		p.Stacks[i].Cost *= ns / own
	}
	p.scaled = own > 0
}

// appendLines lists a sample's calls from the root up, inlined ones included. A
// preemption is charged to the line that it interrupted, whose time it is.
func appendLines(lines []profile.Line, s *profile.Sample) []profile.Line {
	for _, location := range s.Location {
		if len(location.Line) == 0 {
			lines = append(lines, profile.Line{Function: &profile.Function{Name: fmt.Sprintf("%#x", location.Address)}})
		}
		for _, line := range location.Line {
			switch {
			case line.Function == nil || line.Function.Name == "runtime.goexit":
			case line.Function.Name == "runtime.asyncPreempt":
				lines = lines[:0]
			default:
				lines = append(lines, line)
			}
		}
	}
	slices.Reverse(lines)
	return lines
}

// skipHarness drops what calls the work, which is the same in every profile.
func (c *codebase) skipHarness(lines []profile.Line) []profile.Line {
	for i, line := range slices.Backward(lines) {
		if name := line.Function.Name; c.Harness != "" && c.frame(line).Function == c.Harness || slices.Contains(testingHarness, name) {
			return lines[min(i+1, len(lines)-1):]
		}
	}
	return lines
}

// isStartUp spots the allocations of petri's own process that are no part of any
// run. Its memory profile has those too, since it cannot be started late.
func isStartUp(s Stack) bool {
	inMain := func(f *Frame) bool { return f.Function == "runtime.main" || strings.HasPrefix(f.Function, "main.") }
	return s.ownFrame() == nil || slices.ContainsFunc(s.Frames, inMain)
}

// isHarness spots what package testing, or the runtime, allocates for itself around a benchmark.
func isHarness(s Stack, lines []profile.Line) bool {
	root := lines[0].Function.Name
	return s.ownFrame() == nil && (strings.HasPrefix(root, "testing.") || strings.HasPrefix(root, "runtime") || root == "main.main")
}

// ownIndex is that of the last of the user's frames in the stack, or -1.
func (s Stack) ownIndex() int {
	i := len(s.Frames) - 1
	for i >= 0 && s.Frames[i].Kind != Own {
		i--
	}
	return i
}

// ownFrame is nil if there is none.
func (s Stack) ownFrame() *Frame {
	if i := s.ownIndex(); i >= 0 {
		return s.Frames[i]
	}
	return nil
}

func (s Stack) tip() *Frame { return s.Frames[len(s.Frames)-1] }

// Total is the cost of one run.
func (p *Profile) Total() (total float64) {
	for _, s := range p.Stacks {
		total += s.Cost
	}
	return total
}
