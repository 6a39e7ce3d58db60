package prog

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Scaling gives one program at any size. Most slowdowns need a large input to show, and many a
// regular one: a list of distinct words, brackets within brackets, a container that is filled.
type Scaling func(size int) worker.Program

// A site is a literal in a program, and the way to put another in its place.
type site struct {
	t     *Type
	value worker.Value
	with  func(worker.Value) worker.Program
}

func (a *API) sitesOf(p worker.Program) (sites []site) {
	var add func(s site)
	add = func(s site) {
		if s.t == nil || s.value.Form != worker.Literal {
			return
		}
		if s.t.isText() || s.t.isInteger() && !s.t.isEnum() || s.t.Kind == reflect.Slice && len(s.value.Items) > 0 {
			sites = append(sites, s)
		}
		for i, item := range s.value.Items[:min(len(s.value.Items), 8)] {
			add(site{a.typeOfItem(s.t, s.value, i), item, func(v worker.Value) worker.Program {
				outer := s.value
				outer.Items = replaced(outer.Items, i, v)
				return s.with(outer)
			}})
		}
	}
	for i, step := range p {
		for j, arg := range step.Args {
			add(site{a.Functions[step.Func].Params[j], arg, func(v worker.Value) worker.Program {
				changed := step
				changed.Args = replaced(step.Args, j, v)
				return replaced(p, i, changed)
			}})
		}
	}
	return sites
}

func replaced[List ~[]T, T any](list List, at int, item T) List {
	list = slices.Clone(list)
	list[at] = item
	return list
}

// The chances that a scaling only repeats a call, and that it does so beside a larger literal, as a loop over an iterator would.
const onlyRepeatChance, alsoRepeatChance = 15, 25

// Scale chooses one way for a program to grow.
func (g *Generator) Scale(p worker.Program) Scaling {
	sites := g.api.sitesOf(p)
	at := g.IntN(len(p))
	if g.Chance(50) {
		at = len(p) - 1
	}
	if sites == nil || g.Chance(onlyRepeatChance) {
		return func(size int) worker.Program { return repeated(p, at, size) }
	}
	s := Pick(g.Dice, sites)
	grow := g.growth(s)
	if g.api.Functions[p[at].Func].Receiver() != nil && g.Chance(alsoRepeatChance) {
		const callsForEach = 4
		return func(size int) worker.Program { return repeated(s.with(grow(size)), at, callsForEach*size) }
	}
	return func(size int) worker.Program { return s.with(grow(size)) }
}

// repeated makes a call so many times more, before it is made for its results.
func repeated(p worker.Program, at, times int) worker.Program {
	again := p[at]
	again.Times, again.Stride = max(times, 2), 1
	for _, step := range p {
		again.ID = max(again.ID, step.ID+worker.MostResults)
	}
	return slices.Insert(slices.Clone(p), at, again)
}

func (g *Generator) growth(s site) func(size int) worker.Value {
	switch {
	case s.t.isText():
		text := g.textGrowth(s.value.S)
		return func(size int) worker.Value { return worker.Value{S: text(size)} }
	case s.t.isInteger():
		largest := uint64(1)<<(min(bitsOf(s.t), 31)-1) - 1
		return func(size int) worker.Value { return worker.Value{N: min(uint64(size), largest)} }
	}
	distinct := g.Chance(70)
	return func(size int) worker.Value {
		items := make([]worker.Value, size)
		for i := range items {
			items[i] = s.value.Items[i%len(s.value.Items)]
			if distinct {
				items[i] = g.api.numbered(s.t.elem, items[i], i)
			}
		}
		return worker.Value{Items: items}
	}
}

func bitsOf(t *Type) int {
	switch t.Kind {
	case reflect.Int8, reflect.Uint8:
		return 8
	case reflect.Int16, reflect.Uint16:
		return 16
	}
	return 32
}

// numbered makes the nth of some distinct values.
func (a *API) numbered(t *Type, v worker.Value, n int) worker.Value {
	switch {
	case t == nil || v.Form != worker.Literal:
	case t.isText():
		v.S = numberedText(v.S, n)
	case t.isInteger() && !t.isEnum() && bitsOf(t) > 16:
		v.N = uint64(n)
	case len(v.Items) > 0:
		v.Items = replaced(v.Items, 0, a.numbered(a.typeOfItem(t, v, 0), v.Items[0], n))
	}
	return v
}

var (
	scaledWord = lazy.Compile(`\w+`)
	// pieces are where a text is likely to come apart: strings, escapes, words and single marks.
	pieces     = lazy.Compile(`(?s)"[^"\\]*"|\\.|\w+|.`)
	separators = []string{"", "", "", " ", ",", ", ", "\n", ";", "/", "."}
	// fillers stand in for a text that has nothing to repeat.
	fillers = []string{"a", "1", `\n`, "é", " "}
)

// numberedText puts a number after each word, or else at the end.
func numberedText(text string, n int) string {
	if !scaledWord.MatchString(text) {
		return text + strconv.Itoa(n)
	}
	return scaledWord.ReplaceAllString(text, "${0}"+strconv.Itoa(n))
}

// The chances that a text is nested, that all of it is repeated, and that the repeats are numbered.
const nestChance, wholeChance, numberChance = 15, 20, 50

// textGrowth repeats a stretch of a text, or two around its middle.
func (g *Generator) textGrowth(text string) func(size int) string {
	all := pieces.FindAllString(text, -1)
	cut := func(from, to int) string { return strings.Join(all[from:to], "") }
	if len(all) >= 2 && g.Chance(nestChance) {
		inner := 1 + g.IntN(len(all)-1)
		outer := g.IntN(inner)
		innerEnd := inner + g.IntN(len(all)-inner)
		outerEnd := innerEnd + 1 + g.IntN(min(len(all)-innerEnd, 3))
		return func(size int) string {
			return cut(0, outer) + strings.Repeat(cut(outer, inner), size) + cut(inner, innerEnd) +
				strings.Repeat(cut(innerEnd, outerEnd), size) + cut(outerEnd, len(all))
		}
	}
	from, to := 0, len(all)
	if len(all) > 0 && !g.Chance(wholeChance) {
		from = g.IntN(len(all))
		to = from + 1 + g.IntN(min(len(all)-from, 6))
	}
	before, unit, after := cut(0, from), cut(from, to), cut(from, len(all))
	if unit == "" || g.Chance(10) { // this may land inside a string
		at := g.IntN(len(text) + 1)
		before, unit, after = text[:at], Pick(g.Dice, fillers), text[at:]
	}
	unit += Pick(g.Dice, separators)
	if !g.Chance(numberChance) {
		return func(size int) string { return before + strings.Repeat(unit, size) + after }
	}
	return func(size int) string {
		grown := []string{before}
		for n := range size {
			grown = append(grown, numberedText(unit, n))
		}
		return strings.Join(grown, "") + after
	}
}
