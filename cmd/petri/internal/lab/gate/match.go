package gate

import (
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// A pair is one benchmark on both sides. A side that lacks it is nil.
type pair struct {
	name     string
	old, new *record.Row
}

// match pairs the rows of two runs. A name is qualified by what tells it from
// others within a run, and never by what differs only between the runs.
func match(older, newer *record.Run) (pairs []pair) {
	varying := record.VaryingKeys(older, newer)
	byPackage := severalPackages(older) || severalPackages(newer)
	places := map[string]int{}
	place := func(row *record.Row) *pair {
		name := row.Name + row.Qualifier(varying[row.Name])
		if byPackage {
			name = row.Package + "." + name
		}
		if _, known := places[name]; !known {
			places[name] = len(pairs)
			pairs = append(pairs, pair{name: name})
		}
		return &pairs[places[name]]
	}
	for _, row := range older.Rows {
		if row.Role != record.Control {
			place(row).old = row
		}
	}
	for _, row := range newer.Rows {
		if row.Role != record.Control {
			place(row).new = row
		}
	}
	return pairs
}

func severalPackages(run *record.Run) bool {
	return slices.ContainsFunc(run.Rows, func(row *record.Row) bool { return row.Package != run.Rows[0].Package })
}

// mismatches warns of what makes two runs unfit to compare.
func mismatches(older, newer Side) (warnings []string) {
	check := func(what, before, after string) {
		if before != after && before != "" && after != "" {
			warnings = append(warnings, fmt.Sprintf("%s differs: %s in %s, %s in %s", what, before, older.Name, after,
				newer.Name))
		}
	}
	a, b := older.Setup, newer.Setup
	check("cpu", a.CPU, b.CPU)
	check("the processor's generation", a.Generation, b.Generation)
	check("goos", a.OS, b.OS)
	check("goarch", a.Arch, b.Arch)
	check("the Go version", a.GoVersion, b.GoVersion)
	for _, before := range older.Inputs {
		for _, after := range newer.Inputs {
			if before.Suite == after.Suite && before.Name == after.Name {
				what := fmt.Sprintf("the SHA-256 of %s input %s", before.Suite, before.Name)
				check(what, fmt.Sprintf("%.12s", before.SHA256), fmt.Sprintf("%.12s", after.SHA256))
			}
		}
	}
	return warnings
}
