package count

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
)

// Profile gives each line its statements. Counts have no callers, so each stack is
// one function. The folders are by import path.
func (c Count) Profile(folders map[string]string) *profile.Profile {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "work", Unit: "statements"}}}
	functions := map[[2]string]*profile.Function{}
	sites := slices.SortedFunc(maps.Keys(c.Times), func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for _, site := range sites {
		path := filepath.ToSlash(filepath.Join(folders[site.Package], site.File))
		key := [2]string{path, site.Function}
		if functions[key] == nil {
			functions[key] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: site.Package + "." + site.Function, Filename: path}
			p.Function = append(p.Function, functions[key])
		}
		place := &profile.Location{ID: uint64(len(p.Location) + 1)}
		place.Line = []profile.Line{{Function: functions[key], Line: int64(site.Line)}}
		p.Location = append(p.Location, place)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{place}, Value: []int64{c.Times[site]}})
	}
	return p
}
