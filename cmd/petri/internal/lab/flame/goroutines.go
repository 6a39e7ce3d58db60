package flame

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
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
	for _, root := range roots {
		callers := usualCallers(placed)
		for _, s := range byRoot[root] {
			placed = append(placed, graft(s, callers))
		}
	}
	return placed
}

// usualCallers gives each of the user's functions its costliest way in.
func usualCallers(stacks []Stack) map[string][]Frame {
	callers, costs, best := map[string][]Frame{}, map[string]float64{}, map[string]float64{}
	for _, s := range stacks {
		way := ""
		for i, f := range s.Frames {
			way += ";" + f.Function
			if f.Kind != Own {
				continue
			}
			costs[way] += s.Cost
			if costs[way] > best[f.Function] {
				best[f.Function], callers[f.Function] = costs[way], s.Frames[:i]
			}
		}
	}
	return callers
}

var anonymous = regexp.MustCompile(`\.(func|gowrap)\d+(\.\d+)*$`)

func graft(s Stack, callers map[string][]Frame) Stack {
	for i, f := range s.Frames {
		if way, known := callers[f.Function]; known {
			return Stack{slices.Concat(way, s.Frames[i:]), s.Cost}
		}
		if f.Kind == Own && !anonymous.MatchString(f.Function) {
			break // a function of its own, which deserves its tower
		}
	}
	return s
}
