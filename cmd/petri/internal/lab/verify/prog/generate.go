package prog

import (
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Generator makes programs, and learns from what the old side did with them.
type Generator struct {
	Dice
	Trust
	api   *API
	seeds *Seeds
	// pool has, for each type, good values that earlier programs came to. learned are texts that they gave.
	pool    map[*Type][]origin
	learned []string

	// program is the one being made. echoes and said are its numbers and texts so far.
	program worker.Program
	echoes  []uint64
	said    []string
	// runs are the values of its long runs.
	runs []uint64
	// tame is as tameChance says. While fresh is set, no value is used a second time if another can be made.
	tame, fresh bool
	// calling names the function whose arguments are being made, and cursor is the last seed that was taken.
	calling  string
	inMethod bool
	cursor   int
	// liked are the texts that suit the argument at hand. lastDynamic is what an empty interface was last given.
	liked       []string
	lastDynamic *Type
}

// NewGenerator gives the same programs for the same dice and the same lessons.
func NewGenerator(a *API, seeds *Seeds, d Dice) *Generator {
	return &Generator{Dice: d, Trust: newTrust(a), api: a, seeds: seeds, pool: map[*Type][]origin{}}
}

// An origin is the start of a program, after which a slot holds a good value.
type origin struct {
	program worker.Program
	slot    worker.Slot
	*Type
}

// LongProgram is the number of steps past which no more values are made where one is at hand.
const LongProgram = 14

// deepest bounds how far values are nested, and calls made for the sake of calls.
const deepest = 6

func (g *Generator) begin() {
	g.program = nil
	g.tame = g.Chance(tameChance)
	g.echoes = g.echoes[:0]
	g.said = g.said[:0]
	g.runs = g.runs[:0]
}

func (g *Generator) add(s worker.Step) worker.Slot {
	s.ID = (1 + worker.Slot(g.Uint32())) * worker.MostResults // the program may hold steps that another generator has made
	g.program = append(g.program, s)
	return s.ID
}

// call adds a step, after those that its arguments need. The receiver, or first argument, may be nil.
func (g *Generator) call(f *Function, receiver *worker.Value, depth int) worker.Slot {
	s := worker.Step{Func: f.Index, Args: make([]worker.Value, len(f.Params))}
	for i := range f.Params {
		if i == 0 && receiver != nil {
			s.Args[i] = *receiver
		} else {
			s.Args[i] = g.argument(f, i, depth)
		}
	}
	if receiver != nil && f.canFill() && g.Chance(repeatStepChance) {
		s.Times = g.length(Pick(g.Dice, []int{40, 300, 300, 5000}))
		s.Stride = Pick(g.Dice, []int{1, 1, 2, 3, 17, 64, -1})
	}
	return g.add(s)
}

func (g *Generator) argument(f *Function, i, depth int) worker.Value {
	g.liked = g.seeds.likedBy(f, i)
	defer func() { g.liked = nil }()
	if f.IsLibrary() || f.Role == worker.Maker {
		g.calling, _, _ = strings.Cut(f.Name, "[")
		g.inMethod = f.Role != worker.Function
	}
	switch t := f.Params[i]; {
	case f.Role == worker.Identity && t.literal:
		return g.literal(t, max(depth-1, 0))
	case f.Role == worker.Part && depth <= deepest:
		return g.returned(t, depth)
	case slices.Contains(f.nilChecks, i) && g.Chance(seldom):
		return worker.Value{Form: worker.Zero}
	case slices.Contains(f.tokensIn, i):
		if v, ok := g.earlier(t); ok && g.Chance(often) {
			return v
		}
		return worker.Value{N: fit(t, -g.Uint64N(2))}
	case f.spreads(i) && t.elem.makeable && depth <= deepest && g.Chance(mostly):
		return g.spread(t, depth)
	case depth > deepest && !t.literal: // without an earlier value, the step is omitted
		v, _ := g.earlier(t)
		v.Form = max(v.Form, worker.Same)
		return v
	case i == 0 && f.Receiver() != nil:
		return g.reference(t, depth)
	case t.isAny():
		return g.dynamic(0)
	case t.Kind == reflect.Chan && t.Dir == reflect.SendDir && t.literal && g.api.twoWay(t) != nil: // so that what is sent can be received
		return g.reference(g.api.twoWay(t), depth)
	case t.literal && !t.isScalar() && t.Kind != reflect.Func && depth <= deepest:
		return g.reference(t, depth)
	}
	return g.value(f.Params[i], min(depth, deepest))
}

// spreads reports whether a parameter is variadic, of a type that a caller cannot name. Options often are.
func (f *Function) spreads(i int) bool {
	return f.Variadic && i == len(f.Params)-1 && !f.Params[i].isNameable()
}

// spread is a few arguments for such a parameter. They are a list only to the worker.
func (g *Generator) spread(t *Type, depth int) (v worker.Value) {
	for len(v.Items) == 0 || g.Chance(sometimes) {
		v.Items = append(v.Items, g.value(t.elem, depth+1))
	}
	return v
}

// canFill reports whether calling a method again and again might make its receiver grow.
func (f *Function) canFill() bool {
	takesKey := slices.ContainsFunc(f.Params[1:], func(t *Type) bool { return t.isInteger() || t.Kind == reflect.String })
	return f.Role == worker.Method && takesKey && !f.Fails
}

// Generate makes a program around a call of one function.
func (g *Generator) Generate(f *Function) worker.Program {
	g.begin()
	if g.api.Parallel && g.Chance(parallelChance) {
		g.add(worker.Step{Func: slices.IndexFunc(g.api.Functions, func(f *Function) bool { return f.Role == worker.Setting })})
	}
	var receiver *worker.Value
	var past worker.Program
	if t := f.Receiver(); t != nil {
		receiver = new(g.reference(f.Params[0], 0))
		made := len(g.program)
		if t.methods != nil && g.Chance(fillChance) {
			g.fill(Pick(g.Dice, t.methods), receiver)
		}
		for t.methods != nil && g.Chance(evenly) && len(g.program) < LongProgram { // give it a past
			g.call(favouring(g.Dice, t.methods), receiver, 1)
		}
		past = g.program[made:]
	}
	g.call(f, receiver, 0)
	if g.Chance(replayChance) {
		g.repeat(past)
	}
	for g.Chance(callAgainChance) {
		g.call(f, receiver, 0)
	}
	g.followUp()
	g.finishStreams()
	return g.program
}

// fill does nothing with a method that takes no argument, or that has several results.
func (g *Generator) fill(m *Function, receiver *worker.Value) {
	if len(m.Params) < 2 || len(m.Results) > 1 {
		return
	}
	g.fresh = true
	for i := 3 + g.IntN(4); i > 0 && len(g.program) < 2*LongProgram; i-- {
		g.call(m, receiver, 1)
	}
	g.fresh = false
}

// finishStreams closes or flushes the last thing that can be, since only then does it show all that it was given.
func (g *Generator) finishStreams() {
	for _, s := range slices.Backward(g.program) {
		for i, t := range g.api.resultsOf(s) {
			if finishers := t.Base().Finishers(); len(finishers) > 0 && g.api.Functions[s.Func].IsLibrary() {
				m := Pick(g.Dice, finishers)
				if form, ok := m.Params[0].passes[t]; ok && g.Chance(often) {
					g.call(m, &worker.Value{Form: form, N: uint64(s.ID) + uint64(i)}, 1)
				}
				return
			}
		}
	}
}

// followUp goes on using what the last call gave, or was given.
func (g *Generator) followUp() {
	last := g.program[len(g.program)-1]
	if g.api.Functions[last.Func].Role >= worker.Helper {
		return // its methods are not the library's
	}
	// What an encoder has given is the best input for a decoder.
	if results := g.api.resultsOf(last); len(results) > 0 && len(g.api.decoders) > 0 && g.api.Functions[last.Func].IsLibrary() {
		if f := Pick(g.Dice, g.api.decoders); f.Params[0] == results[0] && g.Chance(followUpChance) {
			g.call(f, &worker.Value{Form: worker.Same, N: uint64(last.ID)}, 0)
			return
		}
	}
	type held struct {
		slot worker.Slot
		*Type
	}
	var values []held
	for i, t := range g.api.resultsOf(last) {
		values = append(values, held{last.ID + worker.Slot(i), t})
	}
	for _, v := range last.Args {
		if t := g.api.TypeOfSlot(g.program, worker.Slot(v.N)); v.IsReference() && t != nil && (t.Base().Own || t.Kind == reflect.Chan) {
			values = append(values, held{worker.Slot(v.N), t})
		}
	}
	values = slices.DeleteFunc(values, func(h held) bool { return h.Base().methods == nil })
	for tries := 0; len(values) > 0 && tries < 8; tries++ {
		h := Pick(g.Dice, values)
		// A function or a channel has shown nothing until it is used.
		if !g.Chance(followUpChance) && (tries > 0 || h.Base().hasString() || h.Base().literal && h.Kind != reflect.Func && h.Kind != reflect.Chan) {
			return
		}
		m := Pick(g.Dice, h.Base().methods)
		if len(m.Results) == 0 && g.Chance(often) { // those that answer tell more
			m = Pick(g.Dice, h.Base().methods)
		}
		if form, ok := m.Params[0].passes[h.Type]; ok {
			g.call(m, &worker.Value{Form: form, N: uint64(h.slot)}, 1)
		}
	}
}

// TypeOfSlot is nil if the program lacks the slot.
func (a *API) TypeOfSlot(p worker.Program, slot worker.Slot) *Type {
	for _, s := range p {
		if results := a.resultsOf(s); slot >= s.ID && slot < s.ID+worker.Slot(len(results)) {
			return results[slot-s.ID]
		}
	}
	return nil
}

// Learn keeps the texts that a program's calls gave, and the steps that led to each value that they gave or changed.
// Of a program that did nothing novel it keeps little.
func (g *Generator) Learn(p worker.Program, r worker.Reply, novel bool) {
	if !novel && !g.Chance(rarely) {
		return
	}
	for i := 0; novel && i < len(r.Samples); i++ {
		g.learned = Put(g.Dice, g.learned, r.Samples[i], 500)
	}
	const longest = 10
	for i := range min(len(r.Steps), longest) {
		f := g.api.Functions[p[i].Func]
		if r.Steps[i].Status != worker.Returned {
			return
		}
		if !f.IsLibrary() && f.Role != worker.Maker && f.Source == "" {
			continue
		}
		var slots []worker.Slot
		for result := range g.api.resultsOf(p[i]) {
			slots = append(slots, p[i].ID+worker.Slot(result))
		}
		if f.Receiver() != nil {
			slots = append(slots, worker.Slot(p[i].Args[0].N))
		}
		for _, slot := range slots {
			held := g.api.TypeOfSlot(p, slot)
			if held == nil || !novel && !g.Chance(100/(i+1)) { // or long origins would crowd out the short ones
				continue
			}
			start := connected(p[:i+1], p[i].ID)
			for _, t := range held.passedAs {
				g.pool[t] = Put(g.Dice, g.pool[t], origin{start, slot, held}, 200)
			}
		}
	}
}

// favouring picks one, and leans toward those that are favoured.
func favouring[T interface{ isFavoured() bool }](d Dice, among []T) T {
	chosen, count := Pick(d, among), 0
	for i, leans := 0, d.Chance(favourChance); leans && i < len(among); i++ {
		if among[i].isFavoured() {
			if count++; d.IntN(count) == 0 {
				chosen = among[i]
			}
		}
	}
	return chosen
}

func (f *Function) isFavoured() bool { return f.Favoured }
