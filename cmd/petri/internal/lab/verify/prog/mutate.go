package prog

import (
	"reflect"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Mutate changes a program that did something new. It may add a call of some function.
func (g *Generator) Mutate(from worker.Program, f *Function) worker.Program {
	g.begin()
	if g.Chance(trimChance) {
		from = g.trimmed(from)
	}
	at := g.placeIn(from)
	for _, s := range from {
		for i, v := range s.Args {
			if v.Form == worker.Literal && g.api.Functions[s.Func].Params[i].isInteger() {
				g.echoes = append(g.echoes, v.N)
			} else if v.S != "" {
				g.said = append(g.said, v.S)
				g.echoes = append(g.echoes, uint64(len(v.S)))
			}
		}
	}
	roll := g.Roll()
	varies := roll.Takes(varyArgumentWeight)
	for i, s := range from {
		switch {
		case varies && (i == at || g.Chance(seldom)):
			g.program = append(g.program, g.varied(s))
		case i != at:
			g.program = append(g.program, s)
		case roll.Takes(repeatCallWeight): // a few times more, and not quite alike
			g.program = append(g.program, s)
			for range Pick(g.Dice, []int{1, 1, 2, 4}) {
				g.add(g.alike(s))
			}
		case roll.Takes(followUpWeight):
			g.program = append(g.program, s)
			g.followUp()
		case roll.Takes(insertCallWeight):
			g.program = append(g.program, s)
			g.call(f, g.receiverFor(f), 1)
		}
	}
	if len(g.program) > 0 && g.Chance(callAgainChance) {
		g.followUp()
	}
	if g.Chance(seldom) {
		g.finishStreams()
	}
	if len(g.program) > 1 && g.Chance(rarely) {
		g.repeat(g.program[1+g.IntN(len(g.program)-1):])
	}
	return g.program
}

// trimmed keeps one step, what that is made from, and some of the others.
func (g *Generator) trimmed(p worker.Program) (kept worker.Program) {
	needed := []worker.Slot{p[g.placeIn(p)].ID}
	for _, s := range slices.Backward(connected(p, needed[0])) {
		if slices.Contains(needed, s.ID) || kept == nil || g.Chance(evenly) {
			needed = stepsNamedBy(s.Args, needed)
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// connected keeps the steps that share values with one, directly or through others. Mutants gather
// steps that have nothing to do with each other, and an edit of those is wasted.
func connected(p worker.Program, id worker.Slot) worker.Program {
	kept := map[worker.Slot]bool{id: true}
	for before := 0; before < len(kept); {
		before = len(kept)
		for _, s := range p {
			linked := stepsNamedBy(s.Args, []worker.Slot{s.ID})
			if slices.ContainsFunc(linked, func(id worker.Slot) bool { return kept[id] }) {
				for _, id := range linked {
					kept[id] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p), func(s worker.Step) bool { return !kept[s.ID] })
}

func stepsNamedBy(values []worker.Value, steps []worker.Slot) []worker.Slot {
	for _, v := range values {
		if v.IsReference() {
			steps = append(steps, worker.Slot(v.N).Step())
		}
		steps = stepsNamedBy(v.Items, steps)
	}
	return steps
}

// repeat does some of the program's steps again, on what the first time has left behind.
func (g *Generator) repeat(steps worker.Program) {
	renamed := map[worker.Slot]worker.Slot{}
	for _, s := range steps {
		s.Args = Rename(s.Args, renamed)
		if g.Chance(sometimes) {
			s = g.varied(s)
		}
		renamed[s.ID] = g.add(s)
	}
}

// Rename gives values that refer to the results of other steps.
func Rename(values []worker.Value, steps map[worker.Slot]worker.Slot) []worker.Value {
	values = slices.Clone(values)
	for i, v := range values {
		step := worker.Slot(v.N).Step()
		if id, ok := steps[step]; ok && v.IsReference() {
			values[i].N += uint64(id - step)
		}
		values[i].Items = Rename(v.Items, steps)
	}
	return values
}

// receiverFor is nil unless the program has one for a method.
func (g *Generator) receiverFor(f *Function) *worker.Value {
	if f.Receiver() == nil {
		return nil
	}
	if v, ok := g.earlier(f.Params[0]); ok {
		return &v
	}
	return nil
}

// placeIn favours the steps that have data of their own.
func (g *Generator) placeIn(p worker.Program) (at int) {
	for range 4 {
		at = g.IntN(len(p))
		if slices.ContainsFunc(p[at].Args, func(v worker.Value) bool { return v.Form == worker.Literal }) {
			break
		}
	}
	return at
}

// alike is a call for the same receiver. An argument that a literal has named is written again, a little otherwise.
func (g *Generator) alike(s worker.Step) worker.Step {
	for i := len(s.Args) - 1; i > 0; i-- {
		at := slices.IndexFunc(g.program, func(made worker.Step) bool { return s.Args[i].IsReference() && made.ID == worker.Slot(s.Args[i].N) })
		if at >= 0 && g.api.Functions[g.program[at].Func].Role == worker.Identity && g.Chance(often) {
			s.Args = replaced(s.Args, i, worker.Value{Form: s.Args[i].Form, N: uint64(g.add(g.varied(g.program[at])))})
			return s
		}
	}
	return g.varied(s)
}

// varied may add the steps that a new argument needs.
func (g *Generator) varied(s worker.Step) worker.Step {
	if len(s.Args) == 0 {
		return s
	}
	f := g.api.Functions[s.Func]
	i := g.IntN(len(s.Args))
	if s.Args[i].IsReference() {
		i = g.IntN(len(s.Args))
	}
	s.Args = slices.Clone(s.Args)
	switch {
	case s.Times > 1 && g.Chance(evenly):
		s.Times = max(2, int(g.nearby(uint64(s.Times))%5000))
	case s.Args[i].Form == worker.Literal && f.Role == worker.Identity:
		s.Args[i] = g.vary(f.Params[i], s.Args[i], 1)
	case s.Args[i].Form == worker.Literal:
		s.Args[i] = g.vary(f.Params[i], s.Args[i], 0)
	case s.Args[i].Form != worker.Zero || f.Role != worker.Identity: // a decoder's target stays empty
		s.Args[i] = g.argument(f, i, 0)
	}
	return s
}

// vary returns a value like another, and leaves that one alone.
func (g *Generator) vary(t *Type, v worker.Value, depth int) worker.Value {
	switch {
	case v.Form != worker.Literal || g.Chance(seldom):
		return g.renew(t, depth)
	case t.isText():
		v.S = g.edit(v.S)
	case t.isInteger():
		v.N = fit(t, g.nearby(v.N))
	case t.isFloat() && g.Chance(often):
		v.N = g.nearbyFloat(t, v.N)
	case len(v.Items) == 0 || t.Kind == reflect.Func && t.yielded() == nil:
		return g.literal(t, depth)
	case t.Kind == reflect.Slice && g.Chance(evenly):
		i := g.IntN(len(v.Items))
		put := Pick(g.Dice, [][]worker.Value{nil, {v.Items[i], v.Items[i]}, {Pick(g.Dice, v.Items), v.Items[i]}})
		if g.Chance(sometimes) {
			put = []worker.Value{v.Items[i], g.value(t.elem, depth+1)}
		}
		v.Items = slices.Concat(v.Items[:i], put, v.Items[i+1:])
	default:
		i := g.IntN(len(v.Items))
		item := g.vary(g.api.typeOfItem(t, v, i), v.Items[i], depth+1)
		v.Items = slices.Concat(v.Items[:i], []worker.Value{item}, v.Items[i+1:])
	}
	return v
}

// renew is value, but that what a literal's name or pointer stands for has to be written down.
func (g *Generator) renew(t *Type, depth int) worker.Value {
	if depth > 0 && t.literal && !t.isEnum() {
		return g.literal(t, depth)
	}
	return g.value(t, depth)
}
