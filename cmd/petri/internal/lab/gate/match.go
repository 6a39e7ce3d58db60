package gate

import (
	"fmt"
	"maps"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// A Pair is one benchmark on both sides. A side that lacks it is nil.
type Pair struct {
	// Name is what results call it.
	Name     string
	Old, New *record.Row
}

// ID is that of either side.
func (p Pair) ID() record.ID {
	if p.New != nil {
		return p.New.ID
	}
	return p.Old.ID
}

// Match pairs the rows of two runs. A name is qualified by what tells it from
// others within a run, and never by what differs only between the runs.
func Match(older, newer *record.Run) (pairs []Pair) {
	varying := record.VaryingKeys(older, newer)
	// The two runs of a race name their packages alike, and either may lack some.
	byPackage := severalPackages(older.Rows) || severalPackages(newer.Rows) ||
		Paired(older, newer) && (newer.Setup.Packages > 1 || severalPackages(slices.Concat(older.Rows, newer.Rows)))
	places := map[string]int{}
	place := func(row *record.Row) *Pair {
		name := row.Name + row.Qualifier(varying[row.Name])
		if byPackage {
			name = row.Package + "." + name
		}
		if _, known := places[name]; !known {
			places[name] = len(pairs)
			pairs = append(pairs, Pair{Name: name})
		}
		return &pairs[places[name]]
	}
	for _, row := range older.Rows {
		if row.Role != record.Control {
			place(row).Old = row
		}
	}
	for _, row := range newer.Rows {
		if row.Role != record.Control {
			place(row).New = row
		}
	}
	return pairs
}

func severalPackages(rows []*record.Row) bool {
	return slices.ContainsFunc(rows, func(row *record.Row) bool { return row.Package != rows[0].Package })
}

// mismatches warns of what makes two runs unfit to compare.
func mismatches(older, newer Side) (warnings []string) {
	check := func(what, before, after string) {
		if before != after && before != "" && after != "" {
			warnings = append(warnings,
				fmt.Sprintf("%s differs: %s in %s, %s in %s", what, before, older.Name, after, newer.Name))
		}
	}
	a, b := older.Setup, newer.Setup
	check("cpu", a.CPU, b.CPU)
	check("the processor's generation", a.Generation, b.Generation)
	check("goos", a.OS, b.OS)
	check("goarch", a.Arch, b.Arch)
	check("the Go version", a.GoVersion, b.GoVersion)
	if a.Command != "" && b.Command != "" && !maps.Equal(a.Settings, b.Settings) {
		check("the environment", a.DescribeSettings("the defaults"), b.DescribeSettings("the defaults"))
	}
	digests := map[[2]string]string{}
	for _, in := range older.Inputs {
		digests[[2]string{in.Suite, in.Name}] = in.SHA256
	}
	for _, in := range newer.Inputs {
		what := fmt.Sprintf("the SHA-256 of %s input %s", in.Suite, in.Name)
		check(what, fmt.Sprintf("%.12s", digests[[2]string{in.Suite, in.Name}]), fmt.Sprintf("%.12s", in.SHA256))
	}
	return warnings
}
