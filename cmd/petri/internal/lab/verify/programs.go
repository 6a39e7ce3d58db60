package verify

import (
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A generator makes programs. It knows what has worked so far only through its pool.
type generator struct {
	dice
	api   *api
	seeds *seeds
	// pool has, for each type, good values that earlier programs came to. learnt are texts that they gave.
	pool   map[*goType][]origin
	learnt []string
	// distrusted makers give values that the old side cannot stand.
	distrusted map[*function]bool
	lastID     worker.Slot

	// program is the one being made. echoes and said are its numbers and texts so far.
	program worker.Program
	echoes  []uint64
	said    []string
	// calling names the function whose arguments are being made, and cursor is the last seed that was taken.
	calling  string
	inMethod bool
	cursor   int
}

// An origin is the start of a program, after which a slot holds a good value.
type origin struct {
	program worker.Program
	slot    worker.Slot
	*goType
}

// Past longProgram steps, no more values are made where one is at hand.
const longProgram = 14

// deepest bounds how far values are nested, and calls made for the sake of calls.
const deepest = 6

func (g *generator) begin() {
	g.program = nil
	g.echoes = g.echoes[:0]
	g.said = g.said[:0]
}

func (g *generator) add(s worker.Step) worker.Slot {
	g.lastID += worker.MostResults
	s.ID = g.lastID
	g.program = append(g.program, s)
	return s.ID
}

// call adds a step, after those that its arguments need. The receiver may be nil.
func (g *generator) call(f *function, receiver *worker.Value, depth int) worker.Slot {
	s := worker.Step{Func: f.index, Args: make([]worker.Value, len(f.in))}
	for i := range f.in {
		if i == 0 && receiver != nil {
			s.Args[i] = *receiver
		} else {
			s.Args[i] = g.argument(f, i, depth)
		}
	}
	if receiver != nil && f.canFill() && g.chance(6) {
		s.Times = g.length(pick(g.dice, []int{40, 300, 300, 5000}))
		s.Stride = pick(g.dice, []int{1, 1, 2, 3, 17, 64, -1})
	}
	return g.add(s)
}

func (g *generator) argument(f *function, i, depth int) worker.Value {
	if f.isLibrary() {
		g.calling, _, _ = strings.Cut(f.Name, "[")
		g.inMethod = f.Role != worker.Function
	}
	switch t := f.in[i]; {
	case f.Role == worker.Identity:
		return g.literal(t, max(depth-1, 0))
	case slices.Contains(f.tokensIn, i):
		if v, ok := g.earlier(t); ok && g.chance(70) {
			return v
		}
		return worker.Value{N: fit(t, -g.Uint64N(2))}
	case depth > deepest && !t.literal: // without an earlier value, the step is omitted
		v, _ := g.earlier(t)
		v.Form = max(v.Form, worker.Same)
		return v
	case i == 0 && f.receiver() != nil:
		return g.reference(t, depth)
	case t.isAny():
		return g.dynamic(0)
	case t.literal && !t.isScalar() && t.Kind != reflect.Func && depth <= deepest:
		return g.reference(t, depth)
	}
	return g.value(f.in[i], min(depth, deepest))
}

// canFill reports whether calling a method again and again might make its receiver grow.
func (f *function) canFill() bool {
	takesKey := slices.ContainsFunc(f.in[1:], func(t *goType) bool { return t.isInteger() || t.Kind == reflect.String })
	return f.Role == worker.Method && takesKey && !f.fails
}

// fresh makes a program around a call of one function.
func (g *generator) fresh(f *function) worker.Program {
	g.begin()
	var receiver *worker.Value
	if t := f.receiver(); t != nil {
		receiver = new(g.reference(f.in[0], 0))
		for t.methods != nil && g.chance(50) && len(g.program) < longProgram { // give it a past
			g.call(pick(g.dice, t.methods), receiver, 1)
		}
	}
	g.call(f, receiver, 0)
	for g.chance(15) { // a buffer or a cache that is kept shows only in a later call
		g.call(f, receiver, 0)
	}
	g.followUp(55)
	return g.program
}

// followUp goes on using what the last call gave, or was given.
func (g *generator) followUp(percent int) {
	last := g.program[len(g.program)-1]
	type held struct {
		slot worker.Slot
		*goType
	}
	var values []held
	for i, t := range g.api.resultsOf(last) {
		values = append(values, held{last.ID + worker.Slot(i), t})
	}
	for _, v := range last.Args {
		if t := g.api.typeOfSlot(g.program, worker.Slot(v.N)); v.IsReference() && t != nil && t.base().Own {
			values = append(values, held{worker.Slot(v.N), t})
		}
	}
	values = slices.DeleteFunc(values, func(h held) bool { return h.base().methods == nil })
	for tries := 0; len(values) > 0 && tries < 8; tries++ {
		h := pick(g.dice, values)
		// A function that was returned has shown nothing until it is called.
		if !g.chance(percent) && (tries > 0 || h.base().hasString() || h.base().literal && h.Kind != reflect.Func) {
			return
		}
		m := pick(g.dice, h.base().methods)
		if len(m.results) == 0 && g.chance(60) { // those that answer tell more
			m = pick(g.dice, h.base().methods)
		}
		if form, ok := m.in[0].passes[h.goType]; ok {
			g.call(m, &worker.Value{Form: form, N: uint64(h.slot)}, 1)
		}
	}
}

// typeOfSlot is nil if the program lacks the slot.
func (a *api) typeOfSlot(p worker.Program, slot worker.Slot) *goType {
	for _, s := range p {
		if results := a.resultsOf(s); slot >= s.ID && slot < s.ID+worker.Slot(len(results)) {
			return results[slot-s.ID]
		}
	}
	return nil
}

// mutant changes a program that did something new. It may add a call of some function.
func (g *generator) mutant(from worker.Program, f *function) worker.Program {
	g.begin()
	at := g.placeIn(from)
	for _, s := range from {
		for i, v := range s.Args {
			if v.Form == worker.Literal && g.api.functions[s.Func].in[i].isInteger() {
				g.echoes = append(g.echoes, v.N)
			} else if v.S != "" {
				g.said = append(g.said, v.S)
				g.echoes = append(g.echoes, uint64(len(v.S)))
			}
		}
	}
	roll := g.IntN(100)
	for i, s := range from {
		switch {
		case i != at && (roll >= 65 || !g.chance(10)):
			g.program = append(g.program, s)
		case roll < 65:
			g.program = append(g.program, g.varied(s))
		case roll < 72: // the same call once more, not quite alike
			g.program = append(g.program, s)
			g.add(g.varied(s))
		case roll < 84:
			g.program = append(g.program, s)
			g.followUp(60)
		case roll < 96:
			g.program = append(g.program, s)
			g.call(f, g.receiverFor(f), 1)
		}
	}
	if len(g.program) > 0 && g.chance(15) {
		g.followUp(70)
	}
	if len(g.program) > 1 && g.chance(6) {
		g.repeatFrom(1 + g.IntN(len(g.program)-1))
	}
	return g.program
}

// repeatFrom does the program's last steps again, on what the first time has left behind.
func (g *generator) repeatFrom(at int) {
	renamed := map[worker.Slot]worker.Slot{}
	var rename func(values []worker.Value) []worker.Value
	rename = func(values []worker.Value) []worker.Value {
		values = slices.Clone(values)
		for i, v := range values {
			result := v.N % worker.MostResults
			if id, ok := renamed[worker.Slot(v.N-result)]; ok && v.IsReference() {
				values[i].N = uint64(id) + result
			}
			values[i].Items = rename(v.Items)
		}
		return values
	}
	for _, s := range g.program[at:] {
		s.Args = rename(s.Args)
		if g.chance(30) {
			s = g.varied(s)
		}
		renamed[s.ID] = g.add(s)
	}
}

// receiverFor is nil unless the program has one for a method.
func (g *generator) receiverFor(f *function) *worker.Value {
	if f.receiver() == nil {
		return nil
	}
	if v, ok := g.earlier(f.in[0]); ok {
		return &v
	}
	return nil
}

// placeIn favours the steps that have data of their own.
func (g *generator) placeIn(p worker.Program) (at int) {
	for range 4 {
		at = g.IntN(len(p))
		if slices.ContainsFunc(p[at].Args, func(v worker.Value) bool { return v.Form == worker.Literal }) {
			break
		}
	}
	return at
}

// varied may add the steps that a new argument needs.
func (g *generator) varied(s worker.Step) worker.Step {
	if len(s.Args) == 0 {
		return s
	}
	f := g.api.functions[s.Func]
	i := g.IntN(len(s.Args))
	if s.Args[i].IsReference() {
		i = g.IntN(len(s.Args))
	}
	s.Args = slices.Clone(s.Args)
	switch {
	case s.Times > 1 && g.chance(40):
		s.Times = max(2, int(g.nearby(uint64(s.Times))%5000))
	case s.Args[i].Form == worker.Literal && f.Role == worker.Identity:
		s.Args[i] = g.vary(f.in[i], s.Args[i], 1)
	case s.Args[i].Form == worker.Literal:
		s.Args[i] = g.vary(f.in[i], s.Args[i], 0)
	case s.Args[i].Form != worker.Zero || f.Role != worker.Identity: // a decoder's target stays empty
		s.Args[i] = g.argument(f, i, 0)
	}
	return s
}
