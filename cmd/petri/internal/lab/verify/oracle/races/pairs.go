package races

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A pair is a program with two lanes. Those of one key call the same functions in the same way.
type pair struct {
	program worker.Program
	key     key
	// selves run each of two calls on one value beside itself.
	selves []worker.Program
}

type key struct {
	first, second *prog.Function
	shared        bool
}

// mostOfAKey leaves time for the others.
const mostOfAKey = 6

// pairsOf has one of every key before a second of any, and otherwise keeps the order of the corpus.
func pairsOf(a *prog.API, corpus []worker.Program) []pair {
	var rounds [mostOfAKey][]pair
	times := map[key]int{}
	add := func(p worker.Program, k key, selves ...worker.Program) {
		if times[k] < mostOfAKey {
			rounds[times[k]] = append(rounds[times[k]], pair{p, k, selves})
			times[k]++
		}
	}
	for n, p := range corpus {
		// A setting would outlast its program.
		p = slices.DeleteFunc(slices.Clone(p), func(s worker.Step) bool { return a.Functions[s.Func].Role == worker.Setting })
		for _, other := range []worker.Program{p, corpus[(n+1)%len(corpus)]} {
			if !slices.ContainsFunc(other, func(s worker.Step) bool { return a.Functions[s.Func].Role == worker.Setting }) {
				add(apart(p, other), key{lastCall(a, p), lastCall(a, other), false})
			}
		}
		for i, first := range p {
			for j, second := range p[i:] {
				if f, g := a.Functions[first.Func], a.Functions[second.Func]; f.IsOwn() && g.IsOwn() && shareAValue(a, p, first, second) {
					add(together(a, p, i, second), key{f, g, true}, together(a, p, i, first), together(a, p, i+j, second))
				}
			}
		}
	}
	return slices.Concat(rounds[:]...)
}

func lastCall(a *prog.API, p worker.Program) *prog.Function {
	for _, s := range slices.Backward(p) {
		if a.Functions[s.Func].IsOwn() {
			return a.Functions[s.Func]
		}
	}
	return nil
}

// shareAValue reports whether two calls have one receiver or first argument, of a type of the module's.
func shareAValue(a *prog.API, p worker.Program, first, second worker.Step) bool {
	if len(first.Args) == 0 || len(second.Args) == 0 || !first.Args[0].IsReference() || !second.Args[0].IsReference() {
		return false
	}
	t := a.TypeOfSlot(p, worker.Slot(first.Args[0].N))
	return first.Args[0].N == second.Args[0].N && t != nil && t.Base().Own
}

// copies gives steps new results, which later copies use.
type copies map[worker.Slot]worker.Slot

func (c copies) of(s worker.Step, lane uint8) worker.Step {
	const beyondAll = 1 << 50
	s.Args = prog.Rename(s.Args, c)
	c[s.ID] = s.ID + beyondAll
	s.ID, s.Lane = c[s.ID], lane
	return s
}

// apart runs two programs that share nothing.
func apart(first, second worker.Program) (p worker.Program) {
	for _, s := range first {
		s.Lane = 1
		p = append(p, s)
	}
	own := copies{}
	for _, s := range second {
		p = append(p, own.of(s, 2))
	}
	return p
}

// together runs a program up to one call, and then that call beside another. The two share their first
// argument and what the library has made. Of what a caller makes, such as a buffer, each has its own.
func together(a *prog.API, from worker.Program, at int, second worker.Step) worker.Program {
	p, own := slices.Clone(from[:at+1]), copies{}
	p[at].Lane = 1
	for _, s := range from[:slices.IndexFunc(from, func(s worker.Step) bool { return s.ID == second.ID })] {
		if a.Functions[s.Func].Role >= worker.Identity && s.ID != worker.Slot(second.Args[0].N).Step() {
			p = append(p, own.of(s, 2))
		}
	}
	return append(p, own.of(second, 2))
}
