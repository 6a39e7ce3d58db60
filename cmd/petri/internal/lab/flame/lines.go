package flame

import (
	"cmp"
	"fmt"
	"maps"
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
func ownOrRoot(s Stack) *Frame { return s.Frames[max(s.ownIndex(), 0)] }

type cost struct {
	amount  float64
	samples int64
}

func (p *Profile) costs(payer blame) map[Frame]cost {
	costs := map[Frame]cost{}
	for _, s := range p.Stacks {
		if f := payer(s); f != nil {
			before := costs[*f]
			costs[*f] = cost{before.amount + s.Cost, before.samples + s.Samples}
		}
	}
	return costs
}

// inclusiveCosts charges a stack to each of the user's lines in it, once.
func (p *Profile) inclusiveCosts() map[Frame]cost {
	costs := map[Frame]cost{}
	for _, s := range p.Stacks {
		for i, f := range s.Frames {
			if f.Kind == Own && !slices.Contains(s.Frames[:i], f) {
				costs[*f] = cost{costs[*f].amount + s.Cost, costs[*f].samples + s.Samples}
			}
		}
	}
	return costs
}

func (p *Profile) hottest(payer blame) []HotLine {
	lines, total := []HotLine{}, p.Total()
	for f, cost := range p.costs(payer) {
		if p.Unit.Measure != "bytes" || cost.amount >= 0.5 {
			lines = append(lines, HotLine{f.short(), f.Path, f.Function, f.Text, cost.amount, cost.amount / total, f.long()})
		}
	}
	slices.SortFunc(lines, func(a, b HotLine) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.long, b.long))
	})
	return lines[:min(mostListed, len(lines))]
}

// A Listing is a table that goes with a graph.
type Listing struct {
	Title string      `json:"title"`
	Cells human.Table `json:"cells"`
	// Note goes under the table, or in its place.
	Note string `json:"note,omitempty"`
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
	return Listing{Title: title, Cells: cells.Trimmed()}
}

// phaseListing adds up assembly by the comments that head its parts.
func (p *Profile) phaseListing(costHeading string) Listing {
	type phase struct{ function, name string }
	costs := map[phase]float64{}
	for _, s := range p.Stacks {
		if f := s.tip(); f.phase != "" && f.Kind == Own {
			costs[phase{f.Function, f.phase}] += s.Cost
		}
	}
	phases := slices.SortedFunc(maps.Keys(costs), func(a, b phase) int {
		return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a.name, b.name))
	})
	cells := human.Table{{"share", costHeading, "function", "phase"}}
	for _, ph := range phases[:min(mostListed, len(phases))] {
		cells = append(cells, []string{fmt.Sprintf("%.1f%%", 100*costs[ph]/p.Total()), p.Unit.Format(costs[ph]), ph.function, ph.name})
	}
	if len(phases) == 0 {
		return Listing{}
	}
	return Listing{"Assembly, by the phases that its comments name", cells,
		"Samples skid: each lands just after the instruction that was waited for, so a phase may carry the end of the one before."}
}
