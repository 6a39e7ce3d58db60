package verify

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// value makes an argument, and adds to the program whatever calls that needs.
func (g *generator) value(t *goType, depth int) worker.Value {
	switch {
	case !t.makeable || depth > deepest:
		return worker.Value{Form: worker.Zero}
	case t.isEnum():
		return g.result(t, maker{pick(g.dice, t.constants), 0}, depth)
	case t.isScalar() && t.literal && (t.Path == "" || g.chance(60)):
		if v, ok := g.earlier(t); ok && g.chance(8) {
			return v
		}
		return g.literal(t, depth)
	case t.Kind == reflect.Func && t.literal || t.isAny():
		return g.literal(t, depth)
	case t.literal && depth > 0 && g.chance(75):
		return g.literal(t, depth)
	}
	return g.reference(t, depth)
}

// reference names its value, so that a caller can look at it after the call.
func (g *generator) reference(t *goType, depth int) worker.Value {
	reuse := 45 // the same value twice finds faults of aliasing
	if t.literal && t.base().Path == "" {
		reuse = 25
	}
	if v, ok := g.earlier(t); ok && (g.chance(reuse) || len(g.program) > longProgram) {
		return v
	}
	fromCalls := !t.base().literal || g.chance(50) && t.base().Own || g.chance(12)
	if origins := g.pool[t]; fromCalls && len(origins) > 0 && (g.chance(60) || depth > 2) {
		return g.adopt(t, pick(g.dice, origins))
	}
	if plain := t.base().identity; !fromCalls && plain != nil {
		return g.result(t, maker{plain, 0}, depth)
	}
	m := pick(g.dice, t.makers)
	// One that needs a value of the same type to start from would lead round in circles.
	for tries := 0; tries < 20 && (g.distrusted[m.function] || m.needs(t.base()) && g.chance(90)); tries++ {
		m = pick(g.dice, t.makers)
	}
	return g.result(t, m, depth)
}

func (f *function) needs(t *goType) bool {
	return f.Role != worker.Identity && slices.ContainsFunc(f.in, func(in *goType) bool { return in.base() == t })
}

func (g *generator) result(t *goType, m maker, depth int) worker.Value {
	step := g.call(m.function, nil, depth+1)
	return worker.Value{Form: t.passes[m.results[m.result]], N: uint64(step) + uint64(m.result)}
}

// earlier chooses among the results that the program has.
func (g *generator) earlier(t *goType) (chosen worker.Value, found bool) {
	count := 0
	for _, s := range g.program {
		for i, result := range g.api.resultsOf(s) {
			form, ok := t.passes[result]
			if !ok {
				continue
			}
			if count++; g.IntN(count) == 0 {
				chosen = worker.Value{Form: form, N: uint64(s.ID) + uint64(i)}
			}
		}
	}
	return chosen, count > 0
}

func (a *api) resultsOf(s worker.Step) []*goType {
	if s.Times > 1 {
		return nil
	}
	return a.functions[s.Func].results
}

// adopt takes in the steps by which a good value once came about.
func (g *generator) adopt(t *goType, o origin) worker.Value {
	for _, step := range o.program {
		if !slices.ContainsFunc(g.program, func(own worker.Step) bool { return own.ID == step.ID }) {
			g.program = append(g.program, step)
		}
	}
	return worker.Value{Form: t.passes[o.goType], N: uint64(o.slot)}
}

func (g *generator) literal(t *goType, depth int) (v worker.Value) {
	switch {
	case t.Kind == reflect.Bool:
		v.N = g.Uint64N(2)
	case t.isInteger():
		v.N = g.integer(t)
	case t.isFloat():
		v.N = g.float(t)
	case t.isText():
		v.S = g.text()
		if t.isBytes() && g.chance(10) {
			v.N = g.Uint64N(1 << g.IntN(8))
		}
	case t.Kind == reflect.Func:
		v.N = g.callbackSeed(t)
	case t.Kind == reflect.Interface:
		return g.dynamic(depth)
	case t.Kind == reflect.Pointer:
		v.Items = []worker.Value{g.literal(t.elem, depth+1)}
	case t.Kind == reflect.Struct:
		for _, f := range t.fields {
			item := worker.Value{Form: worker.Zero}
			if g.chance(70 - 10*depth) {
				item = g.value(f.goType, depth+1)
			}
			v.Items = append(v.Items, item)
		}
	case t.Kind != reflect.Array && g.chance(4):
		v.Form = worker.Zero
	default:
		v.Items = g.elements(t, depth)
	}
	return v
}

func (g *generator) integer(t *goType) uint64 {
	n := g.number()
	if t.Kind == reflect.Int32 && g.chance(25) || t.Kind == reflect.Uint8 && g.chance(25) { // it may be a character
		r, _ := utf8.DecodeRuneInString(g.word())
		n = uint64(r)
	}
	n = fit(t, n)
	g.echoes = append(g.echoes, n)
	return n
}

func (g *generator) callbackSeed(t *goType) uint64 {
	compares := len(t.in) == 2 && t.in[0] == t.in[1] && len(t.out) == 1 && (t.out[0].key == "bool" || t.out[0].key == "int")
	// A method that takes such a callback is more likely to go through keys and values.
	if compares && (t.out[0].key == "int" || !g.inMethod || strings.Contains(g.calling, "Sort")) {
		return worker.OrderSeed
	}
	return pick(g.dice, []uint64{0, 0, 1, 3, 7})
}

// dynamic is what an empty interface holds: some data, or a place for a decoder to put some.
func (g *generator) dynamic(depth int) worker.Value {
	t := pick(g.dice, g.api.dynamic)
	if depth == 0 && g.chance(45) {
		if g.chance(60) {
			t = g.api.types[pick(g.dice, []string{"interface {}", "map[string]interface {}"})]
		}
		empty := g.add(worker.Step{Func: t.identity.index, Args: []worker.Value{{Form: worker.Zero}}})
		return worker.Value{Form: worker.Address, N: uint64(empty)}
	}
	if len(g.program) > 0 && g.chance(10) {
		if s := pick(g.dice, g.program); len(g.api.resultsOf(s)) > 0 {
			return worker.Value{Form: worker.Same, N: uint64(s.ID)}
		}
	}
	if depth > 3 {
		t = pick(g.dice, g.api.dynamic[:3])
	}
	return worker.Value{N: uint64(t.index), Items: []worker.Value{g.literal(t, depth+1)}}
}

func (g *generator) elements(t *goType, depth int) (items []worker.Value) {
	count := g.IntN(1 + 16>>g.IntN(4)>>min(depth, 4))
	long := depth < 2 && t.elem.isScalar() && t.elem.literal && !t.elem.isEnum() && g.chance(8)
	if long {
		count = g.length(300)
	}
	if t.Kind == reflect.Array {
		count = min(t.Len, pick(g.dice, []int{256, 256, g.IntN(t.Len + 1)}))
	}
	// A long list is of one value, or of rising ones, more often than of unrelated ones.
	patterned := t.Kind != reflect.Map && t.elem.isScalar() && g.chance(20) || long && t.Kind != reflect.Map && g.chance(60)
	stride := pick(g.dice, []uint64{0, 0, 1, 1, 2, math.MaxUint64})
	for i := range count {
		if t.Kind == reflect.Map {
			items = append(items, g.value(t.mapKey, depth+3))
		}
		if i == 0 || !patterned || g.chance(3) {
			items = append(items, g.value(t.elem, depth+1))
			continue
		}
		next := items[i-1]
		if t.elem.isInteger() && next.Form == worker.Literal {
			next.N = fit(t.elem, next.N+stride)
		}
		items = append(items, next)
	}
	g.echoes = append(g.echoes, uint64(count))
	return items
}

// typeOfItem is that of one of a literal's items.
func (a *api) typeOfItem(t *goType, v worker.Value, i int) *goType {
	switch {
	case t.Kind == reflect.Struct:
		return t.fields[i].goType
	case t.Kind == reflect.Interface:
		return a.typeList[v.N]
	case t.Kind == reflect.Map && i%2 == 0:
		return t.mapKey
	}
	return t.elem
}

// vary returns a value like another, and leaves that one alone.
func (g *generator) vary(t *goType, v worker.Value, depth int) worker.Value {
	switch {
	case v.Form != worker.Literal || g.chance(8):
		return g.renew(t, depth)
	case t.isText():
		v.S = g.edit(v.S)
	case t.isInteger():
		v.N = fit(t, g.nearby(v.N))
	case len(v.Items) == 0:
		return g.literal(t, depth)
	case t.Kind == reflect.Slice && g.chance(40):
		i := g.IntN(len(v.Items))
		put := pick(g.dice, [][]worker.Value{nil, {v.Items[i], v.Items[i]}, {pick(g.dice, v.Items), v.Items[i]}})
		if g.chance(30) {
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
func (g *generator) renew(t *goType, depth int) worker.Value {
	if depth > 0 && t.literal && !t.isEnum() {
		return g.literal(t, depth)
	}
	return g.value(t, depth)
}
