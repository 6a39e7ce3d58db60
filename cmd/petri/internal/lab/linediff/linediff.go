// Package linediff follows the lines of a file from one revision to another.
//
// A patience diff finds the lines that stayed: those that occur once on each side
// and in the same order are anchors, and the stretches between them are treated
// alike. Of the lines that are left, one that stands elsewhere unchanged has moved,
// and one that shares enough words with another in its stretch was edited.
package linediff

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Read returns a file's lines with their spacing evened out, or nil.
func Read(path string) (lines []string) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

// A Map relates the lines of two texts. Lines count from 1, and 0 is none.
type Map struct {
	old, new     []string
	toNew, toOld []int
}

// A stretch is the lines from old and new up to oldEnd and newEnd, counted from 0.
type stretch struct{ old, oldEnd, new, newEnd int }

// Match compares two texts.
func Match(old, new []string) *Map {
	m := &Map{old, new, make([]int, len(old)), make([]int, len(new))}
	whole := stretch{0, len(old), 0, len(new)}
	gaps := m.matchInOrder(whole)
	for _, pair := range m.unique(whole) {
		if len(old[pair[0]]) > len("} else {") { // a shorter line is no sign of a move
			m.join(pair[0], pair[1])
		}
	}
	for _, gap := range gaps {
		m.matchEdits(gap)
	}
	return m
}

// New returns where an old line went.
func (m *Map) New(old int) int { return at(m.toNew, old) }

// Old returns where a new line came from.
func (m *Map) Old(new int) int { return at(m.toOld, new) }

// Changed reports whether a new line was added or edited.
func (m *Map) Changed(new int) bool {
	old := m.Old(new)
	return new >= 1 && new <= len(m.new) && (old == 0 || m.old[old-1] != m.new[new-1])
}

// Text is that of a new line, or "".
func (m *Map) Text(new int) string { return at(m.new, new) }

func at[T any](lines []T, number int) (item T) {
	if number >= 1 && number <= len(lines) {
		item = lines[number-1]
	}
	return item
}

func (m *Map) join(old, new int) {
	m.toNew[old] = new + 1
	m.toOld[new] = old + 1
}

// matchInOrder returns the stretches in which nothing more matches.
func (m *Map) matchInOrder(s stretch) (gaps []stretch) {
	for ; s.old < s.oldEnd && s.new < s.newEnd && m.old[s.old] == m.new[s.new]; s.old, s.new = s.old+1, s.new+1 {
		m.join(s.old, s.new)
	}
	for s.old < s.oldEnd && s.new < s.newEnd && m.old[s.oldEnd-1] == m.new[s.newEnd-1] {
		s.oldEnd--
		s.newEnd--
		m.join(s.oldEnd, s.newEnd)
	}
	anchors := longestRising(m.unique(s))
	if anchors == nil {
		return []stretch{s}
	}
	for _, anchor := range anchors {
		gaps = append(gaps, m.matchInOrder(stretch{s.old, anchor[0], s.new, anchor[1]})...)
		m.join(anchor[0], anchor[1])
		s.old = anchor[0] + 1
		s.new = anchor[1] + 1
	}
	return append(gaps, m.matchInOrder(s)...)
}

// unique pairs the unmatched lines that occur once on each side, in the old order.
func (m *Map) unique(s stretch) (pairs [][2]int) {
	type sightings struct{ old, new, where int }
	seen := map[string]sightings{}
	for i := s.new; i < s.newEnd; i++ {
		if m.toOld[i] == 0 {
			seen[m.new[i]] = sightings{new: seen[m.new[i]].new + 1, where: i}
		}
	}
	for i := s.old; i < s.oldEnd; i++ {
		if line, ok := seen[m.old[i]]; ok && m.toNew[i] == 0 {
			line.old++
			seen[m.old[i]] = line
		}
	}
	for i := s.old; i < s.oldEnd; i++ {
		if line := seen[m.old[i]]; line.old == 1 && line.new == 1 && m.toNew[i] == 0 {
			pairs = append(pairs, [2]int{i, line.where})
		}
	}
	return pairs
}

// longestRising keeps the most pairs that are in order on the new side too.
func longestRising(pairs [][2]int) (kept [][2]int) {
	var ends []int // of the best run of each length
	before := make([]int, len(pairs))
	for i, pair := range pairs {
		length, _ := slices.BinarySearchFunc(ends, pair[1], func(end, new int) int { return cmp.Compare(pairs[end][1], new) })
		before[i] = -1
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for i := at(ends, len(ends)); len(ends) > 0 && i >= 0; i = before[i] {
		kept = append(kept, pairs[i])
	}
	slices.Reverse(kept)
	return kept
}

// matchEdits pairs the most alike lines first.
func (m *Map) matchEdits(s stretch) {
	const largest, alike = 250_000, 0.4
	if (s.oldEnd-s.old)*(s.newEnd-s.new) > largest { // it was written anew
		return
	}
	type candidate struct {
		old, new int
		likeness float64
	}
	var candidates []candidate
	theirs := make([][]string, s.newEnd-s.new)
	for j := range theirs {
		theirs[j] = tokens(m.new[s.new+j])
	}
	for i := s.old; i < s.oldEnd; i++ {
		ours := tokens(m.old[i])
		for j := range theirs {
			// One line in place of another is an edit, however little is left of it.
			if l := likeness(ours, theirs[j]); l >= alike || len(theirs) == 1 && s.oldEnd-s.old == 1 {
				candidates = append(candidates, candidate{i, s.new + j, l})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if m.toNew[c.old] == 0 && m.toOld[c.new] == 0 {
			m.join(c.old, c.new)
		}
	}
}

var token = regexp.MustCompile(`\w+|\S`)

func tokens(line string) []string { return slices.Sorted(slices.Values(token.FindAllString(line, -1))) }

// likeness is the share of two sorted lists that they have in common.
func likeness(a, b []string) float64 {
	all := len(a) + len(b)
	shared := 0
	for len(a) > 0 && len(b) > 0 {
		order := strings.Compare(a[0], b[0])
		if order == 0 {
			shared += 2
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return float64(shared) / float64(max(all, 1))
}
