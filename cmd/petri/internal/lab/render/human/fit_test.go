package human

import (
	"slices"
	"strings"
	"testing"
)

func TestAFittedDocumentLosesNoWord(t *testing.T) {
	prose := strings.Repeat("µs of several words, ", 12) + "end"
	wide := func(letter string) string { return strings.Repeat(letter, 28) }
	d := Document{Summary: prose, Conditions: []string{prose}, Sections: []Section{
		{Text: prose, Table: Table{{"name", "a", "b"}, {strings.Repeat("n", 90), wide("a"), prose}, {"short", prose}}},
		{Table: Table{{"name", "c", "d", "e", "f"}, {"row", wide("c"), wide("d"), wide("e"), wide("f")}, {"gone", "failed"}}},
	}}
	words := strings.Fields(d.Text())
	d.Fitted = true
	for line := range strings.SplitSeq(d.Text(), "\n") {
		if width(line) > Width {
			t.Errorf("too wide: %s", line)
		}
		for _, word := range strings.Fields(line) {
			if at := slices.Index(words, word); at >= 0 {
				words = slices.Delete(words, at, at+1)
			}
		}
	}
	if len(words) > 0 {
		t.Errorf("%q are missing from\n%s", words, d.Text())
	}
}
