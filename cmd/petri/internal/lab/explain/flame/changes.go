package flame

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// sides are the cost of something in the two profiles of a difference.
type sides struct {
	old, new               float64
	oldSamples, newSamples int64
}

// A Change is the cost of a function or a line on both sides, with all that it
// calls outside the user's code.
type Change struct {
	Function string `json:"function"`
	// Line and Source are "" for a whole function.
	Line   string `json:"line,omitempty"`
	Source string `json:"source,omitempty"`
	// OldSource is set if the line has been edited. Old is then the cost of that text.
	OldSource string  `json:"old_source,omitempty"`
	Old       float64 `json:"old"`
	New       float64 `json:"new"`
	// OldSamples and NewSamples are 0 for a profile that counts exactly.
	OldSamples int64 `json:"old_samples,omitempty"`
	NewSamples int64 `json:"new_samples,omitempty"`
	// OtherCopies counts the further functions that have the line, by inlining. The costs are those of all.
	OtherCopies int `json:"other_copies,omitempty"`

	// File and Number are set for one of the user's lines. Gone is if only the old side has it.
	File   string `json:"-"`
	Number int    `json:"-"`
	Gone   bool   `json:"-"`
	// Sure is set if the difference is more than chance.
	Sure bool `json:"-"`

	// short is the Line without its folder.
	short string
}

// Lines returns every line of a difference, those that changed most first.
func (s Study) Lines() []Change {
	alignLines(s.New, s.Old)
	return s.changes(true)
}

// NewCalls returns the lines that cost nothing before, each with all that it calls,
// the user's own code too.
func (s Study) NewCalls() []Change {
	alignLines(s.New, s.Old)
	return slices.DeleteFunc(s.changesIn(true, func(p *Profile) costs { return p.inclusiveCosts(byLine) }), func(c Change) bool { return c.Old > 0 })
}

func (s Study) changes(ofLines bool) []Change {
	key := byFunction
	if ofLines {
		key = byLine
	}
	return s.changesIn(ofLines, func(p *Profile) costs { return p.costs(ownOrRoot, key) })
}

func (s Study) changesIn(ofLines bool, costsOf func(*Profile) costs) (list []Change) {
	old, new := costsOf(s.Old), costsOf(s.New)
	all := maps.Clone(old)
	maps.Copy(all, new)
	for key, f := range all {
		before, after := cmp.Or(old[key], &cost{}), cmp.Or(new[key], &cost{})
		c := Change{Function: f.Function, Old: before.amount, New: after.amount, OldSamples: before.samples, NewSamples: after.samples}
		if ofLines {
			c.Line, c.Source, c.OldSource = f.long(), f.Text, f.was
			c.short = f.short()
			c.OtherCopies = len(f.functions) - 1
		}
		if ofLines && f.Kind == Own {
			c.File, c.Number, c.Gone = f.Path, f.Line, f.gone
		}
		c.Sure = s.carries(sides{c.Old, c.New, c.OldSamples, c.NewSamples})
		list = append(list, c)
	}
	slices.SortFunc(list, func(a, b Change) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)),
			cmp.Compare(a.Function+a.Line, b.Function+b.Line))
	})
	return list
}

// carries reports whether the profiles show a change to be real.
func (s Study) carries(c sides) bool {
	difference := math.Abs(c.new - c.old)
	if !s.New.sampled() {
		smallest := 0.005
		if s.New.Unit.Measure == "bytes" {
			smallest = 0.5
		}
		// Maps and pools make counts differ a little from run to run.
		return difference >= smallest && (s.New.Unit.Type == "work" || difference > 0.02*max(c.new, c.old))
	}
	// A count of samples varies by its square root, and the machine's speed by a tenth.
	// If the sides were alike, each would have its share of all the samples.
	const deviations, drift, fewest = 3.3, 0.1, 5
	if c.new > c.old && c.newSamples < fewest || c.old > c.new && c.oldSamples < fewest {
		return false // that rule does not hold for so few
	}
	newPrice, oldPrice := s.New.samplePrice(), s.Old.samplePrice()
	alike := float64(c.newSamples+c.oldSamples) / (1/newPrice + 1/oldPrice)
	variance := alike * (newPrice + oldPrice)
	if !s.New.scaled {
		variance += 2 * math.Pow(drift*alike, 2)
	}
	return difference > deviations*math.Sqrt(variance)
}

// sure keeps the first few changes that are real. What got dearer and what got cheaper may each have half the places.
func sure(list []Change) []Change {
	list = slices.DeleteFunc(slices.Clone(list), func(c Change) bool { return !c.Sure })
	all := map[bool]int{}
	for _, c := range list {
		all[c.New > c.Old]++
	}
	kept, taken := []Change{}, map[bool]int{}
	for _, c := range list {
		if dearer := c.New > c.Old; taken[dearer] < mostListed-min(all[!dearer], mostListed/2) {
			taken[dearer]++
			kept = append(kept, c)
		}
	}
	return kept
}

func (s Study) changeListing(title string, list []Change) Listing {
	unit := s.New.Unit
	cells := human.Table{{"change", s.Old.Name, s.New.Name, "samples", "line", "function", "source", "old source"}}
	for _, c := range list {
		samples := ""
		if s.New.sampled() {
			samples = fmt.Sprint(c.OldSamples, " to ", c.NewSamples)
		}
		source, oldSource := clip(c.Source), clip(c.OldSource)
		if c.Gone {
			source, oldSource = "(deleted)", source
		}
		cells = append(cells, []string{unit.signed(c.New - c.Old), unit.Format(c.Old), unit.Format(c.New), samples, c.Line, withCopies(c.Function, c.OtherCopies), source, oldSource})
	}
	return Listing{Title: title, Cells: cells}
}

// highlights are the first sure changes, in a line each.
func (s Study) highlights(d Difference) (title string, lines []string) {
	changes := d.Lines
	if len(changes) == 0 { // a change may be sure only as the sum of some lines
		changes = d.Functions
	}
	for _, c := range changes[:min(len(changes), mostHighlights)] {
		lines = append(lines, highlight(s.New.Unit.signed(c.New-c.Old)+s.per(), cmp.Or(c.short, c.Function), c.Source))
	}
	if lines == nil {
		return s.noChange(), nil
	}
	return "The largest sure changes:", lines
}

// noChange is said in place of an empty list.
func (s Study) noChange() string {
	if s.New.sampled() {
		return fmt.Sprintf("No line changed by more than chance would, in %d and %d samples; a longer --duration sees more.",
			s.Old.samples(), s.New.samples())
	}
	return "No line changed."
}
