package program

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// What the old side does not repeat, such as a time or the order of a map, is no difference. All the rest
// still counts. So the old side's runs are boiled down to the lines that each had equally often:
//
//	one run      another      steady       a new run has to have
//	sum 10       sum 10       sum 10       that line, once
//	took 3ms     took 4ms                  and one more, since the old side always had two
//
// The steady lines have to keep their order too, unless the old side does not.

// A steady is what all of the old side's runs had in common, in one output.
type steady struct {
	first *output
	// counts are of the steady lines. They are nil as long as all runs were the same.
	counts                    map[uint64]int
	orderVaries, lengthVaries bool
}

func countLines(o *output) map[uint64]int {
	counts := map[uint64]int{}
	for _, line := range o.lines {
		counts[line]++
	}
	return counts
}

func (s *steady) isSteady(line uint64) bool { return s.counts == nil || s.counts[line] > 0 }

// places are those of an output's steady lines.
func (s *steady) places(o *output) (places []int) {
	for i, line := range o.lines {
		if s.isSteady(line) {
			places = append(places, i)
		}
	}
	return places
}

// note takes one more of the old side's.
func (s *steady) note(o *output) {
	if slices.Equal(o.lines, s.first.lines) {
		return
	}
	if s.counts == nil {
		s.counts = countLines(s.first)
	}
	now := countLines(o)
	maps.DeleteFunc(s.counts, func(line uint64, count int) bool { return now[line] != count })
	s.lengthVaries = s.lengthVaries || len(o.lines) != len(s.first.lines)
	_, _, parted := s.firstOutOfOrder(o)
	s.orderVaries = s.orderVaries || parted
}

// firstOutOfOrder returns a line of the first run, and the one that stands in its place in another output.
func (s *steady) firstOutOfOrder(o *output) (old, new int, parted bool) {
	olds, news := append(s.places(s.first), len(s.first.lines)), append(s.places(o), len(o.lines))
	shift := 0
	for i := range min(len(olds), len(news)) {
		oldEnds, newEnds := i == len(olds)-1, i == len(news)-1
		switch {
		case oldEnds && newEnds:
			return 0, 0, false
		case oldEnds:
			return olds[i], news[i], true
		case newEnds || s.first.lines[olds[i]] != o.lines[news[i]]:
			return olds[i], min(olds[i]+shift, news[i]), true
		}
		shift = news[i] - olds[i]
	}
	return 0, 0, false
}

// difference follows the name of the output. It is "" if there is none.
func (s *steady) difference(o *output, oldName string) string {
	if slices.Equal(o.lines, s.first.lines) {
		return ""
	}
	if old, new, parted := s.firstOutOfOrder(o); parted && !s.orderVaries {
		return fmt.Sprintf("has %s in line %d, where %s has %s", o.quote(new, s.first.text(old)), new+1, oldName, s.first.quote(old, o.text(new)))
	}
	now := countLines(o)
	for i, line := range s.first.lines {
		if s.orderVaries && s.isSteady(line) && now[line] != s.counts[line] {
			return fmt.Sprintf("has %s %s, where %s has it %s", s.first.quote(i, ""), times(now[line]), oldName, times(s.counts[line]))
		}
	}
	if !s.lengthVaries && len(o.lines) != len(s.first.lines) {
		return fmt.Sprintf("has %s, where %s has %d", human.Count(len(o.lines), "line"), oldName, len(s.first.lines))
	}
	return ""
}

func times(n int) string { return human.Count(n, "time") }

// unchecked is what cannot be compared, to go before the name of the output, or "".
func (s *steady) unchecked() string {
	var numbers, what []string
	for i, line := range s.first.lines {
		if !s.isSteady(line) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	switch {
	case len(numbers) == 1:
		what = append(what, "line "+numbers[0])
	case numbers != nil:
		what = append(what, "lines "+human.Names(numbers))
	case s.lengthVaries:
		what = append(what, "some lines")
	}
	if s.orderVaries {
		what = append(what, "the order")
	}
	return strings.Join(what, ", and ")
}
