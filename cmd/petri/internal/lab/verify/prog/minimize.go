package prog

import (
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Minimize drops steps and simplifies values for as long as something still holds of the program. It tries the largest cuts
// first. A caller that has had enough lets nothing hold any more.
func (a *API) Minimize(p worker.Program, holds func(worker.Program) bool) worker.Program {
	m := minimizer{a, p, holds}
	for smaller := true; smaller; {
		smaller = false
		for size := max(len(m.program)/2, 1); size > 0; size /= 2 {
			for end := len(m.program); end >= size; end = min(end-size, len(m.program)) {
				smaller = m.accept(slices.Concat(m.program[:end-size], m.program[end:])) || smaller
			}
		}
		for i := range m.program {
			smaller = m.minimizeStep(i) || smaller
		}
	}
	return m.program
}

type minimizer struct {
	api     *API
	program worker.Program
	holds   func(worker.Program) bool
}

func (m *minimizer) accept(p worker.Program) bool {
	if len(p) == 0 || !m.api.RespectsTokens(p) || !m.holds(p) {
		return false
	}
	m.program = p
	return true
}

func (m *minimizer) minimizeStep(i int) (smaller bool) {
	with := func(step worker.Step) bool {
		return m.accept(slices.Concat(m.program[:i], worker.Program{step}, m.program[i+1:]))
	}
	for cut := m.program[i].Times - 1; cut > 0; cut /= 2 {
		if step := m.program[i]; step.Times-cut >= 1 {
			step.Times -= cut
			smaller = with(step) || smaller
		}
	}
	for a, t := range m.api.Functions[m.program[i].Func].Params {
		try := func(v worker.Value) bool {
			step := m.program[i]
			step.Args = slices.Concat(step.Args[:a], []worker.Value{v}, step.Args[a+1:])
			return with(step)
		}
		if v := m.program[i].Args[a]; v.IsReference() {
			smaller = m.referEarlier(i, t, v, try) || smaller
		} else {
			smaller = m.minimizeValue(t, v, try) || smaller
		}
	}
	return smaller
}

// referEarlier frees the steps between a value and one that would do as well.
func (m *minimizer) referEarlier(before int, t *Type, v worker.Value, try func(worker.Value) bool) bool {
	for _, step := range m.program[:before] {
		for i, result := range m.api.resultsOf(step) {
			slot := uint64(step.ID) + uint64(i)
			if slot == v.N {
				return false
			}
			if form, ok := t.passes[result]; ok && try(worker.Value{Form: form, N: slot}) {
				return true
			}
		}
	}
	return false
}

// minimizeValue offers try simpler values, each time from the last that it took.
func (m *minimizer) minimizeValue(t *Type, v worker.Value, try func(worker.Value) bool) (smaller bool) {
	offer := func(simpler worker.Value) bool {
		if !try(simpler) {
			return false
		}
		v = simpler
		smaller = true
		return true
	}
	offerItems := func(items []worker.Value) bool { return offer(worker.Value{N: v.N, Items: items}) }
	switch {
	case v.Form != worker.Literal:
	case t.isInteger():
		for _, n := range []uint64{0, 1, 2} {
			if n < v.N && offer(worker.Value{N: n}) {
				break
			}
		}
		for _, by := range []int64{1 << 16, 10, 2} {
			for divide(t, v.N, by) != 0 && offer(worker.Value{N: divide(t, v.N, by)}) {
			}
		}
	case t.isFloat():
		if v.N != 0 {
			offer(worker.Value{})
		}
	case t.isText():
		if v.N != 0 {
			offer(worker.Value{S: v.S})
		}
		minimizeList(strings.SplitAfter(v.S, "\n"), 1, func(lines []string) bool { return offer(worker.Value{N: v.N, S: strings.Join(lines, "")}) })
		for depth := 1 << 10; depth > 0; depth /= 2 { // brackets go only in pairs
			if inner := withoutBrackets(v.S, depth); inner != v.S {
				offer(worker.Value{N: v.N, S: inner})
			}
		}
		minimizeList([]byte(v.S), 1, func(text []byte) bool { return offer(worker.Value{N: v.N, S: string(text)}) })
	case t.Kind == reflect.Slice && offer(worker.Value{Form: worker.Zero}):
	case t.Kind == reflect.Slice || t.Kind == reflect.Array || t.Kind == reflect.Chan:
		minimizeList(v.Items, 1, offerItems)
	case t.Kind == reflect.Map:
		minimizeList(v.Items, 2, offerItems)
	case t.yielded() != nil:
		minimizeList(v.Items, len(t.yielded()), offerItems)
	}
	for i := 0; i < len(v.Items); i++ {
		withItem := func(item worker.Value) bool {
			return offer(worker.Value{N: v.N, Items: slices.Concat(v.Items[:i], []worker.Value{item}, v.Items[i+1:])})
		}
		if t.Kind != reflect.Struct || v.Items[i].Form == worker.Zero || !withItem(worker.Value{Form: worker.Zero}) {
			m.minimizeValue(m.api.typeOfItem(t, v, i), v.Items[i], withItem)
		}
	}
	return smaller
}

func withoutBrackets(text string, depth int) string {
	for _, b := range brackets {
		opening, closing := strings.Repeat(b[0], depth), strings.Repeat(b[1], depth)
		if strings.Contains(text, opening) && strings.Contains(text, closing) {
			return strings.Replace(strings.Replace(text, opening, "", 1), closing, "", 1)
		}
	}
	return text
}

func divide(t *Type, n uint64, by int64) uint64 {
	if t.isSigned() {
		return uint64(int64(n) / by)
	}
	return n / uint64(by)
}

// minimizeList cuts out stretches of halving length, in whole groups of so many items.
func minimizeList[T any](list []T, group int, try func([]T) bool) {
	const mostTries = 400 // of one length: a long list that needs all its items would take for ever
	for size := len(list) / group; size > 0 && len(list)/group/size <= mostTries; size /= 2 {
		for end := len(list); end >= size*group; end = min(end-size*group, len(list)) {
			if shorter := slices.Concat(list[:end-size*group], list[end:]); try(shorter) {
				list = shorter
			}
		}
	}
}
