package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

// IsPattern reports whether an argument names packages.
func IsPattern(arg string) bool { return strings.Contains(arg, "...") || isFolder(arg) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A query is a pattern as seen from a folder. Starting in the pattern's own
// folder finds its module, wherever petri was started.
type query struct{ dir, pattern string }

func queryOf(arg string) (query, error) {
	dir, pattern := arg, "."
	if fixed, _, wild := strings.Cut(arg, "..."); wild {
		dir, _ = filepath.Split(fixed)
		pattern = "./" + filepath.ToSlash(arg[len(dir):])
	}
	if !isFolder(dir) { // an import path
		dir, pattern = ".", arg
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return query{dir, pattern}, err
}

// inModules returns the query or, above any module, one for each module below.
func (q query) inModules(ctx context.Context, s *build.Source) []query {
	if q.pattern != "./..." {
		return []query{q}
	}
	module, err := s.Go(ctx, q.dir, "env", "GOMOD")
	if err != nil || module != os.DevNull {
		return []query{q}
	}
	var queries []query
	filepath.WalkDir(q.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == q.dir {
			return nil
		}
		if goPassesOver(entry.Name()) {
			return fs.SkipDir
		}
		_, err = os.Stat(filepath.Join(path, "go.mod"))
		if err != nil {
			return nil
		}
		queries = append(queries, query{path, q.pattern})
		return fs.SkipDir
	})
	if queries == nil {
		return []query{q} // for go's own complaint
	}
	return queries
}

// list returns a side's packages that are wanted. If optional is set, a
// pattern need not match.
func list(ctx context.Context, s *build.Source, queries []query, optional bool, wants func(*build.Package) bool) (packages []*build.Package, err error) {
	known := map[string]bool{}
	for _, q := range queries {
		original := q.dir
		q.dir = s.Path(q.dir)
		if !isFolder(q.dir) && optional {
			continue
		}
		if !isFolder(q.dir) {
			return nil, fmt.Errorf("%s has no folder %s", s.Name, original)
		}
		for _, q := range q.inModules(ctx, s) {
			matched, err := s.List(ctx, q.dir, q.pattern)
			if err != nil && optional && strings.Contains(err.Error(), "go.mod file not found") {
				continue
			}
			if err != nil {
				return nil, err
			}
			for _, p := range matched {
				switch {
				case known[p.ImportPath]:
				case wants(p):
					packages = append(packages, p)
				case p.Error != nil && !optional:
					return nil, errors.New(p.Error.Err)
				}
				known[p.ImportPath] = true
			}
		}
	}
	return packages, nil
}

func (p *Project) wants(pkg *build.Package) bool {
	if p.Runs != nil {
		return pkg.Name == "main"
	}
	if p.EveryPackage {
		return len(pkg.GoFiles)+len(pkg.CgoFiles)+len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0
	}
	return hasBenchmarks(pkg)
}

var benchmarkFunc = regexp.MustCompile(`(?m)^\s*func\s+(Benchmark\w*)`)

// FunctionNames are those of the top-level benchmarks in the folders that some patterns name. They come from
// a glance at the files, which is quick enough to complete a command.
func FunctionNames(patterns []string) (names []string) {
	const mostFiles = 20_000
	seen := 0
	for _, pattern := range patterns {
		q, _ := queryOf(pattern)
		filepath.WalkDir(q.dir, func(path string, entry fs.DirEntry, err error) error {
			seen++
			switch {
			case err != nil || seen > mostFiles:
				return fs.SkipAll
			case entry.IsDir() && path != q.dir && (q.pattern == "." || goPassesOver(entry.Name())):
				return fs.SkipDir
			case strings.HasSuffix(path, "_test.go") && entry.Type().IsRegular():
				source, _ := os.ReadFile(path)
				for _, match := range benchmarkFunc.FindAllSubmatch(source, -1) {
					names = append(names, ownName(string(match[1])))
				}
			}
			return nil
		})
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func goPassesOver(folder string) bool {
	return folder[0] == '.' || folder[0] == '_' || folder == "testdata" || folder == "vendor"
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
	rowName     = regexp.MustCompile(`^[\w.~/-]*\w/\S*-\d+$`)
	coresSuffix = regexp.MustCompile(`(/with=[^/]*)?(-\d+)?$`)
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
func (p *Project) pattern(pkg *Package) string {
	name, qualified := "", false
	for _, set := range p.packages {
		if rest, ok := strings.CutPrefix(p.Bench, set.path+"."); ok && (!qualified || len(rest) < len(name)) {
			name = rest
			qualified = true
		}
	}
	if qualified && p.Bench != pkg.Twin+"."+name {
		return ""
	}
	name = strings.TrimPrefix(cmp.Or(name, p.Bench), "Benchmark")
	if coresSuffix.ReplaceAllString(name, "") == "" && name != "" {
		name = bare
	}
	var choices []string
	if !qualified && compileLevels(p.Bench) == nil {
		choices = append(choices, p.Bench)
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

// Folder is the benchmark's as the user would name it from theirs.
func (b *Benchmark) Folder() string {
	here, _ := queryOf(".")
	folder, err := filepath.Rel(b.Side.Path(here.dir), b.Pkg.Dir)
	if err != nil {
		return b.Pkg.Dir
	}
	if folder = filepath.ToSlash(folder); !strings.HasPrefix(folder, ".") {
		return "./" + folder
	}
	return folder
}
