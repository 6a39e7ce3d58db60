package verify

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Shrinking drops steps and simplifies values for as long as the same function still differs
// in the same way. It tries the largest cuts first.

// shrink returns nil if what it came to is not confirmed.
func (c *court) shrink(f *finding) *finding {
	// A worker that keeps running is far quicker, but may remember what the program no longer does.
	for _, fresh := range []bool{false, true} {
		s := shrinker{api: c.api, program: f.program, until: time.Now().Add(1500 * time.Millisecond)}
		s.holds = func(p worker.Program) bool {
			_, m := c.try(p, c.quick, fresh)
			return m.isLike(f.mismatch) && c.api.respectsTokens(p)
		}
		if !s.holds(f.program) {
			continue
		}
		if small := c.confirm(s.shrink(), f.mismatch); small != nil {
			return small
		}
	}
	return nil
}

type shrinker struct {
	api     *api
	program worker.Program
	holds   func(worker.Program) bool
	until   time.Time
}

func (s *shrinker) accept(p worker.Program) bool {
	if len(p) == 0 || time.Now().After(s.until) || !s.holds(p) {
		return false
	}
	s.program = p
	return true
}

func (s *shrinker) shrink() worker.Program {
	for smaller := true; smaller && time.Now().Before(s.until); {
		smaller = false
		for size := max(len(s.program)/2, 1); size > 0; size /= 2 {
			for end := len(s.program); end >= size; end = min(end-size, len(s.program)) {
				smaller = s.accept(slices.Concat(s.program[:end-size], s.program[end:])) || smaller
			}
		}
		for i := range s.program {
			smaller = s.shrinkStep(i) || smaller
		}
	}
	return s.program
}

func (s *shrinker) shrinkStep(i int) (smaller bool) {
	with := func(step worker.Step) bool {
		return s.accept(slices.Concat(s.program[:i], worker.Program{step}, s.program[i+1:]))
	}
	for cut := s.program[i].Times - 1; cut > 0; cut /= 2 {
		if step := s.program[i]; step.Times-cut >= 1 {
			step.Times -= cut
			smaller = with(step) || smaller
		}
	}
	for a, t := range s.api.functions[s.program[i].Func].in {
		try := func(v worker.Value) bool {
			step := s.program[i]
			step.Args = slices.Concat(step.Args[:a], []worker.Value{v}, step.Args[a+1:])
			return with(step)
		}
		if v := s.program[i].Args[a]; v.IsReference() {
			smaller = s.referEarlier(i, t, v, try) || smaller
		} else {
			smaller = s.shrinkValue(t, v, try) || smaller
		}
	}
	return smaller
}

// referEarlier frees the steps between a value and one that would do as well.
func (s *shrinker) referEarlier(before int, t *goType, v worker.Value, try func(worker.Value) bool) bool {
	for _, step := range s.program[:before] {
		for i, result := range s.api.resultsOf(step) {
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

// shrinkValue offers try simpler values, each time from the last that it took.
func (s *shrinker) shrinkValue(t *goType, v worker.Value, try func(worker.Value) bool) (smaller bool) {
	offer := func(simpler worker.Value) bool {
		if !try(simpler) {
			return false
		}
		v = simpler
		smaller = true
		return true
	}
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
		shrinkList(strings.SplitAfter(v.S, "\n"), 1, func(lines []string) bool { return offer(worker.Value{N: v.N, S: strings.Join(lines, "")}) })
		for depth := 1 << 10; depth > 0; depth /= 2 { // brackets go only in pairs
			if inner := withoutBrackets(v.S, depth); inner != v.S {
				offer(worker.Value{N: v.N, S: inner})
			}
		}
		shrinkList([]byte(v.S), 1, func(text []byte) bool { return offer(worker.Value{N: v.N, S: string(text)}) })
	case t.Kind == reflect.Slice && offer(worker.Value{Form: worker.Zero}):
	case t.Kind == reflect.Slice || t.Kind == reflect.Array:
		shrinkList(v.Items, 1, func(items []worker.Value) bool { return offer(worker.Value{Items: items}) })
	case t.Kind == reflect.Map:
		shrinkList(v.Items, 2, func(items []worker.Value) bool { return offer(worker.Value{Items: items}) })
	}
	for i := 0; i < len(v.Items) && time.Now().Before(s.until); i++ {
		withItem := func(item worker.Value) bool {
			return offer(worker.Value{N: v.N, Items: slices.Concat(v.Items[:i], []worker.Value{item}, v.Items[i+1:])})
		}
		if t.Kind != reflect.Struct || v.Items[i].Form == worker.Zero || !withItem(worker.Value{Form: worker.Zero}) {
			s.shrinkValue(s.api.typeOfItem(t, v, i), v.Items[i], withItem)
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

func divide(t *goType, n uint64, by int64) uint64 {
	if t.isSigned() {
		return uint64(int64(n) / by)
	}
	return n / uint64(by)
}

// shrinkList cuts out stretches of halving length, in whole groups of so many items.
func shrinkList[T any](list []T, group int, try func([]T) bool) {
	const mostTries = 400 // of one length: a long list that needs all its items would take for ever
	for size := len(list) / group; size > 0 && len(list)/group/size <= mostTries; size /= 2 {
		for end := len(list); end >= size*group; end = min(end-size*group, len(list)) {
			if shorter := slices.Concat(list[:end-size*group], list[end:]); try(shorter) {
				list = shorter
			}
		}
	}
}
