package prog

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// value makes an argument, and adds to the program whatever calls that needs.
func (g *Generator) value(t *Type, depth int) worker.Value {
	switch {
	case !t.makeable || depth > deepest:
		return worker.Value{Form: worker.Zero}
	case t.isEnum():
		return g.result(t, maker{favouring(g.Dice, t.constants), 0}, depth)
	case t.isScalar() && t.literal && (t.Path == "" || g.Chance(often)):
		if v, ok := g.earlier(t); ok && g.Chance(seldom) {
			return v
		}
		return g.literal(t, depth)
	case t.Kind == reflect.Func && t.literal || t.isAny():
		return g.literal(t, depth)
	case t.literal && depth > 0 && g.Chance(often):
		return g.literal(t, depth)
	}
	return g.reference(t, depth)
}

// reference names its value, so that a caller can look at it after the call.
func (g *Generator) reference(t *Type, depth int) worker.Value {
	reuse := reuseValueChance
	if t.literal && t.Base().Path == "" {
		reuse = sometimes
	}
	if v, ok := g.earlier(t); ok && (!g.fresh && g.Chance(reuse) || len(g.program) > LongProgram) {
		return v
	}
	if t.plainMakers != nil && g.Chance(sometimes) { // a literal is easily varied, and what a call gives is not
		return g.result(t, Pick(g.Dice, t.plainMakers), depth)
	}
	fromCalls := !t.Base().literal || g.Chance(evenly) && t.Base().Own || g.Chance(seldom)
	if origins := g.pool[t]; fromCalls && !g.fresh && len(origins) > 0 && (g.Chance(often) || depth > 2) {
		return g.adopt(t, Pick(g.Dice, origins))
	}
	if plain := t.Base().identity; !fromCalls && plain != nil {
		return g.result(t, maker{plain, 0}, depth)
	}
	if len(t.makers) == 0 {
		return g.literal(t, depth)
	}
	m := favouring(g.Dice, t.makers)
	// One that needs a value of the same type to start from would lead round in circles.
	for tries := 0; tries < 20 && (g.Distrusted[m.Function] || m.needs(t.Base()) && g.Chance(mostly)); tries++ {
		m = favouring(g.Dice, t.makers)
	}
	return g.result(t, m, depth)
}

// returned is a value that the library has made.
func (g *Generator) returned(t *Type, depth int) worker.Value {
	if origins := g.pool[t]; len(origins) > 0 && g.Chance(often) {
		return g.adopt(t, Pick(g.Dice, origins))
	}
	makers := slices.DeleteFunc(slices.Clone(t.makers), func(m maker) bool { return !m.IsLibrary() })
	return g.result(t, favouring(g.Dice, makers), depth)
}

func (f *Function) needs(t *Type) bool {
	return f.Role != worker.Identity && slices.ContainsFunc(f.Params, func(in *Type) bool { return in.Base() == t })
}

func (g *Generator) result(t *Type, m maker, depth int) worker.Value {
	step := g.call(m.Function, nil, depth+1)
	return worker.Value{Form: t.passes[m.Results[m.result]], N: uint64(step) + uint64(m.result)}
}

// earlier chooses among the results that the program has.
func (g *Generator) earlier(t *Type) (chosen worker.Value, found bool) {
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

func (a *API) resultsOf(s worker.Step) []*Type {
	if s.Times > 1 {
		return nil
	}
	return a.Functions[s.Func].Results
}

// adopt takes in the steps by which a good value once came about.
func (g *Generator) adopt(t *Type, o origin) worker.Value {
	for _, step := range o.program {
		if !slices.ContainsFunc(g.program, func(own worker.Step) bool { return own.ID == step.ID }) {
			g.program = append(g.program, step)
		}
	}
	return worker.Value{Form: t.passes[o.Type], N: uint64(o.slot)}
}

func (g *Generator) literal(t *Type, depth int) (v worker.Value) {
	switch {
	case t.Kind == reflect.Bool:
		v.N = g.Uint64N(2)
	case t.isInteger():
		v.N = g.integer(t)
	case t.isFloat():
		v.N = g.float(t)
	case t.isText():
		v.S = g.text()
		if t.isBytes() && g.Chance(seldom) {
			v.N = g.Uint64N(1 << g.IntN(8))
		}
	case t.yielded() != nil:
		for range g.IntN(6) {
			for _, item := range t.yielded() {
				v.Items = append(v.Items, g.value(item, depth+1))
			}
		}
	case t.Kind == reflect.Func:
		v.N = g.callbackSeed(t)
		v.Items = g.answers(t, v.N, depth)
	case t.Kind == reflect.Chan:
		v.Items = g.elements(t, depth+1)
		if t.Dir == reflect.SendDir || t.Dir == reflect.BothDir && g.Chance(evenly) {
			v.N, v.Items = 400, nil
		}
	case t.Kind == reflect.Interface:
		return g.dynamic(depth)
	case t.Kind == reflect.Pointer:
		v.Items = []worker.Value{g.literal(t.elem, depth+1)}
	case t.Kind == reflect.Struct:
		for _, f := range t.fields {
			item := worker.Value{Form: worker.Zero}
			if g.Chance(often-seldom*depth) && !(f.embedded && t.Local) || t.Local && f.Kind == reflect.Func {
				item = g.value(f.Type, depth+1)
			}
			v.Items = append(v.Items, item)
		}
	case t.Kind != reflect.Array && g.Chance(rarely):
		v.Form = worker.Zero
	default:
		v.Items = g.elements(t, depth)
	}
	return v
}

func (g *Generator) integer(t *Type) uint64 {
	n := g.number()
	if t.Kind == reflect.Int32 && g.Chance(sometimes) || t.Kind == reflect.Uint8 && g.Chance(sometimes) { // it may be a character
		r, _ := utf8.DecodeRuneInString(g.word())
		n = uint64(r)
	}
	if len(t.constants) > 2 && t.Path != "" && g.Chance(evenly) { // they may be flags
		n = uint64(Pick(g.Dice, t.constants).Number | favouring(g.Dice, t.constants).Number)
	}
	if len(g.runs) > 0 && g.Chance(evenly) {
		n = Pick(g.Dice, g.runs)
	}
	n = fit(t, n)
	g.echoes = append(g.echoes, n)
	return n
}

func (g *Generator) callbackSeed(t *Type) uint64 {
	compares := len(t.Params) == 2 && t.Params[0] == t.Params[1] && len(t.out) == 1 && (t.out[0].key == "bool" || t.out[0].key == "int")
	// A method that takes such a callback is more likely to go through keys and values.
	if compares && (t.out[0].key == "int" || !g.inMethod || strings.Contains(g.calling, "Sort")) {
		return worker.OrderSeed
	}
	return Pick(g.Dice, []uint64{0, 0, 1, 3, 7})
}

// answers are for the results that a callback cannot take from its arguments. A number is small, since it is often a length or an index.
func (g *Generator) answers(t *Type, seed uint64, depth int) (items []worker.Value) {
	for _, result := range t.out {
		isCount := result.key == "int" && len(t.Params) > 0 && t.Params[0].isBytes()
		switch {
		case seed == worker.OrderSeed || isCount || result.Kind == reflect.Bool || result.key == "error" || slices.Contains(t.Params, result):
			items = append(items, worker.Value{Form: worker.Zero})
		case result.isInteger() && !result.isEnum():
			items = append(items, worker.Value{N: g.Uint64N(6)})
		default:
			items = append(items, g.value(result, depth+2))
		}
	}
	return items
}

// dynamic is what an empty interface holds: some data, or a place for a decoder to put some.
func (g *Generator) dynamic(depth int) worker.Value {
	if g.Chance(rarely) {
		return worker.Value{Form: worker.Zero}
	}
	t := Pick(g.Dice, g.api.dynamic)
	switch {
	case depth > 3:
		t = Pick(g.Dice, g.api.dynamic[:3])
	case depth == 0 && g.lastDynamic != nil && len(g.program) > 0 && g.Chance(evenly): // what was encoded is decoded
		t = g.lastDynamic
	case g.Chance(structShare):
		for tries := 0; tries < 20 && (t.Kind != reflect.Struct || t.Name != ""); tries++ {
			t = Pick(g.Dice, g.api.dynamic)
		}
	case len(g.api.ownDynamic) > 0 && g.Chance(seldom):
		t = Pick(g.Dice, g.api.ownDynamic)
	}
	if !t.makeable {
		t = g.api.dynamic[0]
	}
	if depth == 0 {
		g.lastDynamic = t
	}
	if depth == 0 && t.identity != nil && g.Chance(decoderPlaceShare) {
		place := worker.Value{Form: worker.Zero}
		if g.Chance(sometimes) {
			place = g.literal(t, 1)
		} else if g.Chance(evenly) {
			t = g.api.types[Pick(g.Dice, []string{"interface {}", "map[string]interface {}"})]
		}
		return worker.Value{Form: worker.Address, N: uint64(g.add(worker.Step{Func: t.identity.Index, Args: []worker.Value{place}}))}
	}
	if len(g.program) > 0 && g.Chance(seldom) {
		if s := Pick(g.Dice, g.program); len(g.api.resultsOf(s)) > 0 && g.api.resultsOf(s)[0].looksAlike() {
			return worker.Value{Form: worker.Same, N: uint64(s.ID)}
		}
	}
	return worker.Value{N: uint64(t.index), Items: []worker.Value{g.renew(t, depth+1)}}
}

func (g *Generator) elements(t *Type, depth int) (items []worker.Value) {
	count := g.IntN(1 + 16>>g.IntN(4)>>min(depth, 4))
	long := depth < 2 && t.elem.isScalar() && t.elem.literal && !t.elem.isEnum() && g.Chance(seldom)
	if long && t.Kind == reflect.Slice && t.elem.isInteger() && g.Chance(sometimes) {
		return slices.Repeat([]worker.Value{{N: fit(t.elem, g.runValue(math.MaxUint64))}}, g.runLength())
	}
	if long {
		count = g.length(300)
	}
	if t.Kind == reflect.Array {
		count = min(t.Len, Pick(g.Dice, []int{256, 256, g.IntN(t.Len + 1)}))
	}
	// A long list is of one value, or of rising ones, more often than of unrelated ones.
	patterned := t.Kind != reflect.Map && t.elem.isScalar() && g.Chance(sometimes) || long && t.Kind != reflect.Map && g.Chance(often)
	stride := Pick(g.Dice, []uint64{0, 0, 1, 1, 2, math.MaxUint64})
	for i := range count {
		if t.Kind == reflect.Map {
			items = append(items, g.value(t.mapKey, depth+3))
		}
		if i == 0 || !patterned || g.Chance(rarely) {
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
func (a *API) typeOfItem(t *Type, v worker.Value, i int) *Type {
	switch {
	case t.Kind == reflect.Struct:
		return t.fields[i].Type
	case t.Kind == reflect.Interface:
		return a.typeList[v.N]
	case t.yielded() != nil:
		return t.yielded()[i%len(t.yielded())]
	case t.Kind == reflect.Func:
		return t.out[i]
	case t.Kind == reflect.Map && i%2 == 0:
		return t.mapKey
	}
	return t.elem
}
