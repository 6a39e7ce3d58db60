package gate

import (
	"fmt"
	"maps"
	"slices"
)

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
	for _, unit := range slices.Sorted(maps.Keys(newer.Traits)) {
		check("which way "+unit+" is better", older.Traits[unit].Better, newer.Traits[unit].Better)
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
