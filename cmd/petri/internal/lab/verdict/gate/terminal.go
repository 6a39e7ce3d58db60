package gate

// A terminal has few columns, and cannot unfold what is hidden. So it gets the rows that changed,
// a few of each other kind, and long reasons once, below the table.

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// A comparison of up to mostRows is shown whole. A longer one has mostOfAKind of each list.
const mostRows, mostOfAKind = 20, 5

func (c Comparison) terminalSections() []human.Section {
	shown, folded := c.ChangedFirst().fold()
	table := shown.layOut(briefly)
	if !table.Fits() {
		table = shown.layOut(barely)
	}
	if !table.Fits() {
		table = table.Without("sampler")
	}
	if !table.Fits() {
		table = shown.layOut(namelessly).Without("sampler")
	}
	sections := []human.Section{{Table: table}, {Text: folded}, {Findings: shown.footnotes()}}
	for i := range sections {
		sections[i].Only = human.Terminal
	}
	return sections
}

// fold returns the rows to show, and a sentence on the others.
func (c Comparison) fold() (shown Comparison, folded string) {
	if len(c.Rows)+len(slices.Concat(c.Vanished, c.Added, c.Unmeasured, c.Skipped, c.Identical)) <= mostRows {
		return c, ""
	}
	var counts []string
	keep := func(all, most int, kind string) int {
		if all > most {
			counts = append(counts, fmt.Sprint(all-most, " ", kind))
		}
		return min(all, most)
	}
	open := c.where(func(r Row) bool { return r.place() == placeOpen })
	quiet := c.where(func(r Row) bool { return r.place() == placeQuiet })
	changed := c.Rows[:len(c.Rows)-len(open)-len(quiet)]
	c.Rows = slices.Concat(changed, open[:keep(len(open), mostOfAKind, "undecided")], quiet[:keep(len(quiet), mostOfAKind, "no worse")])
	c.Vanished = c.Vanished[:keep(len(c.Vanished), mostOfAKind, "vanished")]
	c.Added = c.Added[:keep(len(c.Added), mostOfAKind, "added")]
	c.Unmeasured = c.Unmeasured[:keep(len(c.Unmeasured), mostOfAKind, "not measured")]
	c.Skipped = c.Skipped[:keep(len(c.Skipped), mostOfAKind, "skipped")]
	c.Identical = c.Identical[:keep(len(c.Identical), mostOfAKind, "identical")]
	if counts == nil {
		return c, ""
	}
	return c, "Not shown: " + strings.Join(counts, ", ") + ". --json and petri report list every row."
}

// footnotes give each reason that the table leaves out, with the rows that it is about.
func (c Comparison) footnotes() (notes []human.Finding) {
	var reasons []string
	names := map[string][]string{}
	note := func(r Row, reason string) {
		reasons = human.Union(reasons, reason)
		names[reason] = human.Union(names[reason], c.short(r.Name))
	}
	for _, r := range c.Rows {
		for _, m := range r.Shown() {
			if m.Unproved != "" {
				note(r, "undecided, since "+m.Unproved)
			}
		}
		if r.NoDuet != "" {
			note(r, "measured in pairs, one side after the other, since it "+r.NoDuet)
		}
	}
	for _, reason := range reasons {
		notes = append(notes, human.Finding{Place: human.Names(names[reason]), Detail: reason})
	}
	return notes
}
