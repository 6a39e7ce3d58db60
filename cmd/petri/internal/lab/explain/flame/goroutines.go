package flame

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// joinGoroutines makes one tower of a function's work. Another goroutine's stack
// starts afresh, usually in a closure; it is moved to where the work's own
// stacks, or those of a busier goroutine, reach the same function.
func joinGoroutines(placed, others []Stack) []Stack {
	byRoot, costs := map[string][]Stack{}, map[string]float64{}
	for _, s := range others {
		root := s.Frames[0].Function
		byRoot[root] = append(byRoot[root], s)
		costs[root] += s.Cost
	}
	costs["runtime.main"] = math.Inf(1) // it starts the others
	roots := slices.SortedFunc(maps.Keys(byRoot), func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[b], costs[a]), cmp.Compare(a, b))
	})
	callers := ways{}
	callers.learn(placed)
	for _, root := range roots {
		first := len(placed)
		for _, s := range byRoot[root] {
			placed = append(placed, graft(s, callers))
		}
		callers.learn(placed[first:])
	}
	return placed
}

// ways give each of the user's functions its callers in the costliest stack that has it.
type ways map[string]Stack

func (w ways) learn(stacks []Stack) {
	for _, s := range stacks {
		for i, f := range s.Frames {
			if f.Kind == Own && s.Cost > w[f.Function].Cost {
				w[f.Function] = Stack{Frames: s.Frames[:i], Cost: s.Cost}
			}
		}
	}
}

var anonymous = lazy.Compile(`\.(func|gowrap)\d+(\.\d+)*$`)

func graft(s Stack, callers ways) Stack {
	for i, f := range s.Frames {
		if way, known := callers[f.Function]; known {
			s.Frames = slices.Concat(way.Frames, s.Frames[i:])
			break
		}
		if f.Kind == Own && !anonymous.MatchString(f.Function) {
			break // a function of its own, which deserves its tower
		}
	}
	return s
}
