package record

import (
	"maps"
	"slices"
	"strings"
)

// A Series is one benchmark in each of some runs. A run that lacks it has nil.
type Series struct {
	// ID is that of the last run that has it, and Name is what results call it.
	ID   ID
	Name string
	Rows []*Row
}

// Working lists the places at which the benchmark ran.
func (s Series) Working() (places []int) {
	for i, row := range s.Rows {
		if row.Ran() {
			places = append(places, i)
		}
	}
	return places
}

// Ends are the first row that ran and the last. They are the same unless two did.
func (s Series) Ends() (old, new *Row) {
	places := s.Working()
	if places == nil {
		return nil, nil
	}
	return s.Rows[places[0]], s.Rows[places[len(places)-1]]
}

// SameRace reports whether some runs were all recorded together.
func SameRace(runs ...*Run) bool {
	return !slices.ContainsFunc(runs, func(r *Run) bool {
		return r.Setup.Gate == nil || r.Setup.Gate.Race != runs[0].Setup.Gate.Race
	})
}

// Match lines up the rows of some runs by their IDs. What differs only between the
// runs, as the package of a renamed module may, parts no rows.
func Match(runs ...*Run) (all []Series) {
	type key struct {
		ID
		qualifier string
	}
	varying := varyingKeys(runs...)
	byPackage := packagesMatter(runs)
	places := map[key]int{}
	for i, run := range runs {
		for _, row := range run.Rows {
			if row.Role == Control {
				continue
			}
			k := key{row.ID, row.qualifier(varying[row.Name])}
			if !byPackage {
				k.Package = ""
			}
			if _, known := places[k]; !known {
				places[k] = len(all)
				all = append(all, Series{Name: row.Name + k.qualifier, Rows: make([]*Row, len(runs))})
				if byPackage {
					all[places[k]].Name = row.Package + "." + row.Name + k.qualifier
				}
			}
			all[places[k]].ID = row.ID
			all[places[k]].Rows[i] = row
		}
	}
	return all
}

func packagesMatter(runs []*Run) bool {
	several := func(rows []*Row) bool {
		return slices.ContainsFunc(rows, func(row *Row) bool { return row.Package != rows[0].Package })
	}
	var all []*Row
	for _, run := range runs {
		if several(run.Rows) {
			return true
		}
		all = append(all, run.Rows...)
	}
	// The runs of one race name their packages alike, and each may lack some.
	return SameRace(runs...) && (runs[len(runs)-1].Setup.Packages > 1 || several(all))
}

// varyingKeys returns, for each name, the configuration keys under several of
// whose values it occurs in one of the runs.
func varyingKeys(runs ...*Run) map[string][]string {
	varying := map[string][]string{}
	for _, run := range runs {
		first := map[string]*Row{}
		for _, row := range run.Rows {
			twin := first[row.Name]
			if twin == nil || row.Role == Control {
				first[row.Name] = row
				continue
			}
			keys := slices.Concat(slices.Collect(maps.Keys(row.Config)), slices.Collect(maps.Keys(twin.Config)))
			keys = slices.DeleteFunc(keys, func(key string) bool { return row.Config[key] == twin.Config[key] })
			varying[row.Name] = slices.Compact(slices.Sorted(slices.Values(append(keys, varying[row.Name]...))))
		}
	}
	return varying
}

// qualifier tells the row from others of its name, by the values of some keys.
func (r *Row) qualifier(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	var settings []string
	for _, key := range keys {
		settings = append(settings, key+": "+r.Config[key])
	}
	return " (" + strings.Join(settings, ", ") + ")"
}
