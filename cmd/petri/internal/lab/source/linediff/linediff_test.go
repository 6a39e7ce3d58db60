package linediff

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLinesAreFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		old, new string
		want     []int
	}{
		"pushed down": {"a()|b()", "// why|a()|b()", []int{2, 3}},
		"renamed":     {"x()|n := len(s)|sum += n * 2|y()", "x()|check(everything)|size := len(s)|sum += size * 2|y()", []int{1, 3, 4, 5}},
		"moved":       {"first(thing)|b()|c()|d()", "b()|c()|d()|first(thing)", []int{4, 1, 2, 3}},
		"rewritten":   {"a()|return nil|c()", "a()|panic(x + y)|c()", []int{1, 2, 3}},
		"removed":     {"a()|log(x)|c()", "a()|c()", []int{1, 0, 2}},
		"twins":       {"f {|n++|}|g {|n++|}", "e {|n++|}|f {|n++|}|g {|n++|}", []int{4, 5, 6, 7, 8, 9}},
	} {
		old := strings.Split(c.old, "|")
		m := Match(old, strings.Split(c.new, "|"))
		var got []int
		for line := range old {
			got = append(got, m.New(line+1))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAnyTwoTextsMatchOneToOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func() (lines []string) {
		for range random.IntN(12) {
			lines = append(lines, strings.Repeat(string(rune('a'+random.IntN(8))), 10))
		}
		return lines
	}
	for range 2000 {
		old, new := text(), text()
		m, same := Match(old, new), Match(old, old)
		for line := 1; line <= len(old); line++ {
			if to := m.New(line); to != 0 && (m.Old(to) != line || m.Changed(to) != (old[line-1] != new[to-1])) || same.New(line) != line {
				t.Fatalf("line %d of %v in %v", line, old, new)
			}
		}
	}
}
