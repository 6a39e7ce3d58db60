package change

import (
	"maps"
	"slices"
)

// Across compares two ways of building one tree. Its files are those that only one of them compiles.
func Across(old, new Tree) *Change {
	c := Between(old, new, nil)
	times := map[string]int{}
	for _, t := range []*tree{c.old, c.new} {
		for _, name := range slices.Concat(slices.Collect(maps.Values(t.compiled))...) {
			times[name]++
		}
	}
	maps.DeleteFunc(times, func(_ string, times int) bool { return times > 1 })
	c.Files = slices.Sorted(maps.Keys(times))
	return c
}

// Whole takes some functions of a tree's listed packages as if all of their statements were new.
func Whole(t Tree, functions []string) *Change {
	c := Between(t, t, nil)
	var parts []*Part
	for _, pkg := range t.Listed {
		for _, d := range declarationsOf(c.new.parse(c.new.filesOf(pkg)...)) {
			if slices.Contains(functions, d.title) {
				parts = append(parts, partOf(pair{new: d}))
			}
		}
	}
	c.parts = func() []*Part { return parts }
	return c
}
