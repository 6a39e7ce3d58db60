package gotest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

var benchmarkFunc = lazy.Compile(`(?m)^\s*func\s+(Benchmark\w*)`)

// FunctionNames are those of the top-level benchmarks in the folders that some patterns name, by a glance at the files.
func FunctionNames(patterns []string) (names []string) {
	for _, path := range project.TestFiles(patterns) {
		source, _ := os.ReadFile(path)
		for _, match := range benchmarkFunc.FindAllSubmatch(source, -1) {
			names = append(names, ownName(string(match[1])))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// hasBenchmarks saves building the tests of a package that has none.
func hasBenchmarks(p *build.Package) bool {
	return slices.ContainsFunc(slices.Concat(p.TestGoFiles, p.XTestGoFiles), func(name string) bool {
		source, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || benchmarkFunc.Match(source)
	})
}

// A pasted name may have its package before it, and has the number of CPUs after it.
var (
	rowName     = lazy.Compile(`^[\w.~/-]*\w/\S*-\d+$`)
	coresSuffix = lazy.Compile(`(/with=[^/]*)?(-\d+)?$`)
)

// CheckBench accepts a pattern as go test does, and the name of a row.
func CheckBench(bench string) error {
	err := compileLevels(bench)
	if rowName.MatchString(bench) {
		return nil
	}
	return err
}

func compileLevels(bench string) error {
	_, err := regexp.Compile(strings.ReplaceAll(bench, "/", "|")) // each level is a pattern
	return err
}

// pattern is the -bench for a package, or "" if the user named a row of another.
func (s *Suite) pattern(pkg *project.Package) string {
	name, qualified := "", false
	for _, path := range s.Paths {
		if rest, ok := record.CutPackage(s.Bench, path); ok && (!qualified || len(rest) < len(name)) {
			name = rest
			qualified = true
		}
	}
	if rest, own := record.CutPackage(s.Bench, pkg.Twin); qualified && (!own || rest != name) {
		return ""
	}
	name = strings.TrimPrefix(cmp.Or(name, s.Bench), "Benchmark")
	if coresSuffix.ReplaceAllString(name, "") == "" && name != "" {
		name = bare
	}
	var choices []string
	if !qualified && compileLevels(s.Bench) == nil {
		choices = append(choices, s.Bench)
	}
	for _, literal := range slices.Compact([]string{name, coresSuffix.ReplaceAllString(name, "")}) {
		if literal != "" && (choices == nil || literal != name || regexp.QuoteMeta(name) != name && strings.Contains(name, "/")) {
			choices = append(choices, exactly(literal))
		}
	}
	return strings.Join(choices, "|")
}

// mayMatch reports whether a pattern could choose some of a function's benchmarks.
func mayMatch(pattern, function string) bool {
	top, _, _ := strings.Cut(pattern, "/")
	matches, err := regexp.MatchString(top, goName(function))
	return pattern != "" && (matches || err != nil)
}
