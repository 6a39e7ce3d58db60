package flame

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/human"
)

const mostListed = 12

// A HotLine is the cost of one source line, per run.
type HotLine struct {
	// Line has only the file's name, and Path the rest.
	Line     string  `json:"line"`
	Path     string  `json:"path"`
	Function string  `json:"function"`
	Source   string  `json:"source"`
	Cost     float64 `json:"per_solve"`
	Share    float64 `json:"share"`

	long string
}

// A blame picks the frame that pays for a stack, or nil.
type blame func(Stack) *Frame

// ownOrRoot leaves work that the user's code did not call, such as the
// collector's, with the function that started it.
func ownOrRoot(s Stack) *Frame { return cmp.Or(s.ownFrame(), &s.Frames[0]) }

func (p *Profile) costs(payer blame) map[Frame]float64 {
	costs := map[Frame]float64{}
	for _, s := range p.Stacks {
		if f := payer(s); f != nil {
			costs[*f] += s.Cost
		}
	}
	return costs
}

func (p *Profile) hottest(payer blame) []HotLine {
	lines, total := []HotLine{}, p.Total()
	for f, cost := range p.costs(payer) {
		lines = append(lines, HotLine{f.short(), f.Path, f.Function, f.Text, cost, cost / total, f.long()})
	}
	slices.SortFunc(lines, func(a, b HotLine) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.long, b.long))
	})
	return lines[:min(mostListed, len(lines))]
}

// A Change is the cost of a function or a line on both sides, with all that it
// calls outside the user's code.
type Change struct {
	Function string `json:"function"`
	// Line and Source are "" for a whole function.
	Line   string  `json:"line,omitempty"`
	Source string  `json:"source,omitempty"`
	Old    float64 `json:"old"`
	New    float64 `json:"new"`
}

func changes(new, old *Profile, byLine bool) []Change {
	all := map[Change]*Change{}
	for _, p := range []*Profile{new, old} {
		for f, cost := range p.costs(ownOrRoot) {
			key := Change{Function: f.Function}
			if byLine {
				key.Line, key.Source = f.long(), f.Text
			}
			if all[key] == nil {
				all[key] = &Change{Function: key.Function, Line: key.Line, Source: key.Source}
			}
			if p == new {
				all[key].New += cost
			} else {
				all[key].Old += cost
			}
		}
	}
	list := []Change{}
	for _, c := range all {
		if c.New != c.Old {
			list = append(list, *c)
		}
	}
	slices.SortFunc(list, func(a, b Change) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)),
			cmp.Compare(a.Function+a.Line, b.Function+b.Line))
	})
	return list[:min(mostListed, len(list))]
}

// A Listing is a table that goes with a graph.
type Listing struct {
	Title string      `json:"title"`
	Cells human.Table `json:"cells"`
}

func clip(source string) string {
	const most = 72
	if runes := []rune(source); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return source
}

func hotListing(title, costHeading string, lines []HotLine, unit Unit) Listing {
	cells := human.Table{{"share", costHeading, "line", "function", "source"}}
	for _, l := range lines {
		cells = append(cells, []string{fmt.Sprintf("%.1f%%", 100*l.Share), unit.Format(l.Cost), l.long, l.Function,
			clip(l.Source)})
	}
	return Listing{title, cells.Trimmed()}
}

func changeListing(title string, list []Change, new, old *Profile) Listing {
	cells := human.Table{{"change", old.Name, new.Name, "line", "function", "source"}}
	for _, c := range list {
		change := new.Unit.Format(c.New - c.Old)
		if c.New > c.Old {
			change = "+" + change
		}
		cells = append(cells, []string{change, new.Unit.Format(c.Old), new.Unit.Format(c.New), c.Line, c.Function,
			clip(c.Source)})
	}
	return Listing{title, cells.Trimmed()}
}
