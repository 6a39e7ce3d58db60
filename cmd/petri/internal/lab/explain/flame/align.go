package flame

import (
	"maps"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/linediff"
)

// align rewrites two profiles so that the code that they share meets in a graph.
func align(new, old *Profile) {
	alignLines(new, old)
	alignCallers(new, old)
}

// alignLines gives a line that was moved or edited its new place on both sides.
// The user's lines follow the diff. Others, and those that have changed their
// file, are known by their function and their identity in it.
func alignLines(new, old *Profile) {
	if old.aligned {
		return
	}
	old.aligned = true
	type key struct{ function, identity string }
	byIdentity := map[key]*Frame{}
	byPlace := map[string][]*Frame{}
	for _, f := range new.code.frames {
		byIdentity[key{f.Function, f.identity}] = f
		byPlace[f.long()] = append(byPlace[f.long()], f)
	}
	diffs := map[string]*linediff.Map{}
	for _, f := range old.code.frames {
		if f.Kind == Own && f.Text != "" && diffs[f.Path] == nil && old.code.Dir != new.code.Dir {
			diffs[f.Path] = linediff.Match(old.code.shown(f.Path), new.code.shown(f.Path))
		}
		twin := byIdentity[key{f.Function, f.identity}]
		switch diff := diffs[f.Path]; {
		case diff != nil && diff.New(f.Line) > 0:
			f.Line = diff.New(f.Line)
			if diff.Changed(f.Line) {
				f.was = f.Text
			}
			f.Text = diff.Text(f.Line)
			there := byPlace[f.long()]
			for _, twin := range there {
				twin.was = f.was
			}
			if there != nil && !slices.ContainsFunc(there, func(other *Frame) bool { return other.Function != there[0].Function }) { // it may have been renamed
				f.Function = there[0].Function
			}
		case twin != nil:
			f.Place = twin.Place
		default:
			f.gone = diff != nil || byPlace[f.long()] != nil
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
	shared := func(f *Frame) bool { return f.Kind == Own && functions[0][f.Function] && functions[1][f.Function] }

	ways := map[gap]*[2]map[string]bool{}
	for side, p := range sides {
		for _, s := range p.Stacks {
			crossGaps(s, shared, func(g gap, way []*Frame) []*Frame {
				if ways[g] == nil {
					ways[g] = &[2]map[string]bool{{}, {}}
				}
				ways[g][side][wayName(way)] = true
				return way
			})
		}
	}
	joined := map[gap][]*Frame{}
	for g, both := range ways {
		ours, theirs := slices.Sorted(maps.Keys(both[0])), slices.Sorted(maps.Keys(both[1]))
		if ours != nil && theirs != nil && !slices.ContainsFunc(ours, func(way string) bool { return both[1][way] }) {
			joined[g] = []*Frame{{Function: ours[0] + " vs " + theirs[0]}}
		}
	}
	for _, p := range sides {
		for i, s := range p.Stacks {
			p.Stacks[i].Frames = crossGaps(s, shared, func(g gap, way []*Frame) []*Frame {
				if joined[g] != nil {
					return joined[g]
				}
				return way
			})
		}
	}
}

// crossGaps returns the stack with each gap's frames replaced.
func crossGaps(s Stack, shared func(*Frame) bool, replace func(gap, []*Frame) []*Frame) (frames []*Frame) {
	from, start := "", 0
	for i, f := range s.Frames {
		if shared(f) {
			frames = append(append(frames, replace(gap{from, f.Function}, s.Frames[start:i])...), f)
			from, start = f.Function, i+1
		}
	}
	return append(frames, s.Frames[start:]...)
}

func wayName(way []*Frame) string {
	if len(way) == 0 {
		return "a direct call"
	}
	var names []string
	for _, f := range way {
		names = append(names, f.Function)
	}
	return strings.Join(names, " > ")
}
