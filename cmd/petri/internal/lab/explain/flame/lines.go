package flame

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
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

// A cost is that of one source line, however often the compiler has copied it by inlining.
type cost struct {
	// Frame is the copy with the plainest name. An inlined closure has its caller's before its own.
	*Frame
	amount  float64
	samples int64
}

// costs are by a key, such as the line.
type costs map[string]*cost

func (c costs) add(key string, f *Frame, s Stack) {
	if c[key] == nil {
		c[key] = &cost{Frame: f}
	}
	own := c[key]
	if plainer(f.Function, own.Function) {
		own.Frame = f
	}
	own.amount += s.Cost
	own.samples += s.Samples
}

// largest are the first few, from the dearest.
func (c costs) largest() (list []*cost) {
	for _, key := range slices.Sorted(maps.Keys(c)) {
		list = append(list, c[key])
	}
	slices.SortStableFunc(list, func(a, b *cost) int { return cmp.Compare(b.amount, a.amount) })
	return list[:min(mostListed, len(list))]
}

func share(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

func plainer(name, than string) bool { return cmp.Or(len(name)-len(than), cmp.Compare(name, than)) < 0 }

// A grouping gives the frames that are added up one key.
type grouping func(*Frame) string

func byLine(f *Frame) string {
	if f.Line == 0 {
		return f.Function
	}
	return f.long()
}

func byFunction(f *Frame) string { return f.Function }

func (p *Profile) costs(payer blame, key grouping) costs {
	all := costs{}
	for _, s := range p.Stacks {
		if f := payer(s); f != nil {
			all.add(key(f), f, s)
		}
	}
	return all
}

// inclusiveCosts charges a stack to each of the user's frames in it, once for each key.
func (p *Profile) inclusiveCosts(key grouping) costs {
	all := costs{}
	keys := map[*Frame]string{}
	charged := map[string]int{}
	for i, s := range p.Stacks {
		for _, f := range s.Frames {
			if f.Kind != Own {
				continue
			}
			if keys[f] == "" {
				keys[f] = key(f)
			}
			if charged[keys[f]] != i+1 {
				charged[keys[f]] = i + 1
				all.add(keys[f], f, s)
			}
		}
	}
	return all
}

// A HotFunction is the cost of one, per run.
type HotFunction struct {
	Function string `json:"function"`
	// Own is spent in it, and in the libraries and the runtime beneath it. Total also has the user's other functions that it calls.
	Own   float64 `json:"own"`
	Total float64 `json:"total"`
}

func (p *Profile) hottestFunctions() []HotFunction {
	functions, inclusive := []HotFunction{}, p.inclusiveCosts(byFunction)
	for _, c := range p.costs(ownOrRoot, byFunction).largest() {
		functions = append(functions, HotFunction{c.Function, c.amount, cmp.Or(inclusive[c.Function], c).amount})
	}
	return functions
}

func (p *Profile) functionListing(costHeading string, functions []HotFunction) Listing {
	cells, total := human.Table{{"share", costHeading, "with its calls", "function"}}, p.Total()
	for _, f := range functions {
		cells = append(cells, []string{share(f.Own / total), p.Unit.Format(f.Own), share(f.Total / total), f.Function})
	}
	return Listing{Title: "Functions of " + p.Name + ", with the libraries and runtime beneath them", Cells: cells}
}

func (p *Profile) hottest(payer blame) []HotLine {
	lines, total := []HotLine{}, p.Total()
	for _, c := range p.costs(payer, byLine).largest() {
		if p.Unit.Measure != "bytes" || c.amount >= 0.5 {
			lines = append(lines, HotLine{c.short(), c.Path, c.Function, c.Text, c.amount, c.amount / total, c.long()})
		}
	}
	return lines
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
		cells = append(cells, []string{share(l.Share), unit.Format(l.Cost), l.long, l.Function,
			clip(l.Source)})
	}
	return Listing{Title: title, Cells: cells.Trimmed()}
}

// phaseListing adds up assembly by the comments that head its parts.
func (p *Profile) phaseListing(costHeading string) Listing {
	inAssembly := func(s Stack) *Frame {
		if f := s.tip(); f.phase != "" && f.Kind == Own {
			return f
		}
		return nil
	}
	phases := p.costs(inAssembly, func(f *Frame) string { return f.Function + " " + f.phase }).largest()
	if len(phases) == 0 {
		return Listing{}
	}
	slices.SortFunc(phases, func(a, b *cost) int { return cmp.Or(cmp.Compare(a.Function, b.Function), a.Line-b.Line) })
	cells := human.Table{{"share", costHeading, "function", "phase"}}
	for _, c := range phases {
		cells = append(cells, []string{share(c.amount / p.Total()), p.Unit.Format(c.amount), c.Function, c.phase})
	}
	return Listing{"Assembly, by the phases that its comments name, in their order", cells,
		"Samples skid: each lands just after the instruction that was waited for, so a phase may carry the end of the one before."}
}
