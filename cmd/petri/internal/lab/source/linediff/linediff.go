// Package linediff follows the lines of a file from one revision to another.
//
// A diff finds the lines that stayed. Of those that are left, one that stands elsewhere
// unchanged has moved, and one that shares enough words with another in its stretch was edited.
package linediff

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Read returns a file's lines with their spacing evened out, or nil.
func Read(path string) []string {
	text, _ := os.ReadFile(path)
	return Split(text)
}

// Split is Read for a text.
func Split(text []byte) (lines []string) {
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
	old, new := s.old, s.new
	joinUpTo := func(end int) {
		for ; old < end; old, new = old+1, new+1 {
			m.join(old, new)
		}
	}
	for _, d := range lcs.DiffLines(m.old[s.old:s.oldEnd], m.new[s.new:s.newEnd]) {
		gap := stretch{s.old + d.Start, s.old + d.End, s.new + d.ReplStart, s.new + d.ReplEnd}
		if gap == s {
			return []stretch{s}
		}
		joinUpTo(gap.old)
		gaps = append(gaps, m.matchInOrder(gap)...) // the library gives up on the middle of a long diff
		old, new = gap.oldEnd, gap.newEnd
	}
	joinUpTo(s.oldEnd)
	return gaps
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

var token = lazy.Compile(`\w+|\S`)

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
