// Package flame turns pprof profiles into folded stacks, a table of hot lines
// and flame graphs.
package flame

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/human"
)

// A Unit is what a profile measures.
type Unit string

// The units, by their sample types in pprof.
const (
	Nanoseconds Unit = "cpu"
	Bytes       Unit = "alloc_space"
)

// Format writes an amount of the unit.
func (u Unit) Format(amount float64) string {
	if u == Bytes {
		return human.Bytes(amount)
	}
	return human.Time(amount)
}

// Stacks give the cost, per solve, of each stack of frames joined by ";". The
// last frame is a source line, so that a tight loop is more than one bar.
type Stacks map[string]float64

// KeepWork drops the samples that have no frame in an engine or a workload. In
// a memory profile those are start-up and the profiler itself.
func KeepWork(p *profile.Profile) {
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		return !slices.ContainsFunc(linesOf(s), func(line profile.Line) bool {
			name := line.Function.Name
			return !strings.Contains(name, ".init") &&
				(strings.HasPrefix(name, "example.com/petri/engines") || strings.HasPrefix(name, "example.com/petri/bench"))
		})
	})
}

// Fold reads a profile that covers so many solves.
func Fold(p *profile.Profile, unit Unit, solves int) (Stacks, error) {
	column, err := p.SampleIndexByName(string(unit))
	if err != nil {
		return nil, err
	}
	stacks := Stacks{}
	for _, s := range p.Sample {
		lines := linesOf(s)
		if len(lines) == 0 || s.Value[column] == 0 {
			continue
		}
		var frames []string
		for _, line := range slices.Backward(lines) {
			frames = append(frames, shorten(line.Function.Name))
		}
		// What calls the job is the same in every profile.
		frames = frames[slices.Index(frames, "sample.repeat")+1:]
		if len(frames) == 0 {
			frames = []string{"sample.repeat"}
		}
		leaf := fmt.Sprintf("%s:%d", path.Base(lines[0].Function.Filename), lines[0].Line)
		stacks[strings.Join(append(frames, leaf), ";")] += float64(s.Value[column]) / float64(solves)
	}
	return stacks, nil
}

// linesOf lists a sample's calls from the leaf up, inlined ones included.
func linesOf(s *profile.Sample) (lines []profile.Line) {
	for _, location := range s.Location {
		for _, line := range location.Line {
			if line.Function != nil {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// shorten drops type arguments and the package's path.
func shorten(function string) string {
	if open, end := strings.Index(function, "["), strings.LastIndex(function, "]"); open >= 0 && end > open {
		function = function[:open] + function[end+1:]
	}
	return function[strings.LastIndex(function, "/")+1:]
}

// Total is the cost of one solve.
func (s Stacks) Total() (total float64) {
	for _, cost := range s {
		total += cost
	}
	return total
}

// Folded is the text that other flame graph tools read. With a baseline, each
// line has its cost first.
func (s Stacks) Folded(baseline Stacks) []byte {
	var text []byte
	for _, stack := range union(s, baseline) {
		if text = append(text, stack...); baseline != nil {
			text = fmt.Appendf(text, " %.0f", baseline[stack])
		}
		text = fmt.Appendf(text, " %.0f\n", s[stack])
	}
	return text
}

func union(a, b Stacks) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.Sorted(maps.Keys(all))
}

// A HotLine is the cost of one source line itself, per solve.
type HotLine struct {
	Line     string  `json:"line"`
	Function string  `json:"function"`
	Cost     float64 `json:"per_solve"`
	Share    float64 `json:"share"`
}

// Hottest returns the costliest lines.
func (s Stacks) Hottest(most int) []HotLine {
	costs := map[HotLine]float64{}
	for stack, cost := range s {
		frames := strings.Split(stack, ";")
		costs[HotLine{Line: frames[len(frames)-1], Function: frames[len(frames)-2]}] += cost
	}
	var lines []HotLine
	total := s.Total()
	for line, cost := range costs {
		line.Cost, line.Share = cost, cost/total
		lines = append(lines, line)
	}
	slices.SortFunc(lines, func(a, b HotLine) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Line, b.Line)) })
	return lines[:min(most, len(lines))]
}

// HotTable lays hot lines out.
func HotTable(lines []HotLine, unit Unit) human.Table {
	cells := human.Table{{"share", "per solve", "line", "function"}}
	for _, l := range lines {
		cells = append(cells, []string{fmt.Sprintf("%.1f%%", 100*l.Share), unit.Format(l.Cost), l.Line, l.Function})
	}
	return cells
}
