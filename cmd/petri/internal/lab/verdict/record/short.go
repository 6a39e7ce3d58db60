package record

import (
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// People are shown a row under as little of its import path as tells the package from
// the others, as in parser.Map-2. Files and JSON have the whole path.

var majorVersion = lazy.Compile(`^v\d+$`)

// endings are an import path and its ever shorter ends. A bare "v2" names no package.
func endings(path string) (all []string) {
	for more := path != ""; more && !majorVersion.MatchString(path); _, path, more = strings.Cut(path, "/") {
		all = append(all, path)
	}
	return all
}

// Abbreviations shorten the names of some packages' rows, wherever they stand in a text.
func Abbreviations(packages []string) *strings.Replacer {
	packages = slices.Compact(slices.Sorted(slices.Values(packages)))
	owners := map[string]int{}
	for _, path := range packages {
		for _, ending := range endings(path) {
			owners[ending]++
		}
	}
	var pairs []string
	for _, path := range slices.Backward(packages) { // a replacer takes the first that matches
		short := path
		for _, ending := range endings(path) {
			if owners[ending] == 1 {
				short = ending
			}
		}
		if short != path {
			pairs = append(pairs, path+".", short+".")
		}
	}
	return strings.NewReplacer(pairs...)
}

// CutPackage takes a package, whole or abbreviated, off a name that was pasted from a result.
// An abbreviation needs the start of a benchmark's name after it, or json.* would be one.
func CutPackage(name, path string) (rest string, found bool) {
	for _, ending := range endings(path) {
		rest, found = strings.CutPrefix(name, ending+".")
		if found && (ending == path || rest != "" && (rest[0] == '_' || 'A' <= rest[0] && rest[0] <= 'Z')) {
			return rest, true
		}
	}
	return name, false
}
