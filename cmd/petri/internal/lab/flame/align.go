package flame

import (
	"slices"
	"strings"
)

// align rewrites two profiles so that the code that they share meets in a graph.
func align(new, old *Profile) {
	alignLines(new, old)
	alignCallers(new, old)
}

// alignLines gives a line that only moved its new number on both sides.
func alignLines(new, old *Profile) {
	type key struct{ function, identity string }
	places, taken := map[key]Place{}, map[string]bool{}
	for _, s := range new.Stacks {
		for _, f := range s.Frames {
			places[key{f.Function, f.identity}], taken[f.short()] = f.Place, true
		}
	}
	for _, s := range old.Stacks {
		for i, f := range s.Frames {
			if place, known := places[key{f.Function, f.identity}]; known {
				s.Frames[i].Place = place
			} else if taken[f.short()] {
				s.Frames[i].gone = true
			}
		}
	}
}

// A gap is the way from one shared function of the user's to the next.
type gap struct{ from, to string }

// alignCallers joins towers that part only on the way to shared code, as two
// engines do at their own Run. If the sides have no way across a gap in common,
// their ways become one frame.
func alignCallers(new, old *Profile) {
	sides := [2]*Profile{new, old}
	functions := [2]map[string]bool{{}, {}}
	for side, p := range sides {
		for _, s := range p.Stacks {
			for _, f := range s.Frames {
				functions[side][f.Function] = true
			}
		}
	}
	shared := func(f Frame) bool { return f.Kind == Own && functions[0][f.Function] && functions[1][f.Function] }

	ways := map[gap]*[2][]string{}
	for side, p := range sides {
		for _, s := range p.Stacks {
			crossGaps(s, shared, func(g gap, way []Frame) []Frame {
				if ways[g] == nil {
					ways[g] = &[2][]string{}
				}
				if name := wayName(way); !slices.Contains(ways[g][side], name) {
					ways[g][side] = append(ways[g][side], name)
				}
				return way
			})
		}
	}
	for _, p := range sides {
		for i, s := range p.Stacks {
			p.Stacks[i].Frames = crossGaps(s, shared, func(g gap, way []Frame) []Frame {
				ours, theirs := ways[g][0], ways[g][1]
				if ours == nil || theirs == nil ||
					slices.ContainsFunc(ours, func(w string) bool { return slices.Contains(theirs, w) }) {
					return way
				}
				return []Frame{{Function: slices.Min(ours) + " vs " + slices.Min(theirs)}}
			})
		}
	}
}

// crossGaps returns the stack with each gap's frames replaced.
func crossGaps(s Stack, shared func(Frame) bool, replace func(gap, []Frame) []Frame) (frames []Frame) {
	from, start := "", 0
	for i, f := range s.Frames {
		if shared(f) {
			frames = append(append(frames, replace(gap{from, f.Function}, s.Frames[start:i])...), f)
			from, start = f.Function, i+1
		}
	}
	return append(frames, s.Frames[start:]...)
}

func wayName(way []Frame) string {
	if len(way) == 0 {
		return "a direct call"
	}
	var names []string
	for _, f := range way {
		names = append(names, f.Function)
	}
	return strings.Join(names, " > ")
}
