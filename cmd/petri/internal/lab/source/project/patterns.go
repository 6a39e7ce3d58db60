package project

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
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
	return query{revision.Spelling(context.Background(), dir), pattern}, err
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
		if build.PassesOver(entry.Name()) {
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

// list returns the packages of a side that some queries match. If optional is set, a pattern need not match.
func list(ctx context.Context, s *build.Source, queries []query, optional bool) (packages []*build.Package, err error) {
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
			switch {
			case err == nil || optional && strings.Contains(err.Error(), "go.mod file not found"):
			case strings.Contains(err.Error(), "cannot find main module"): // go would name a folder of petri's own
				return nil, fmt.Errorf("%s has no go.mod in %s or above it, and petri needs a module on both sides", s.Name, original)
			default:
				return nil, err
			}
			for _, p := range matched {
				if !slices.ContainsFunc(packages, func(known *build.Package) bool { return known.ImportPath == p.ImportPath }) {
					packages = append(packages, p)
				}
			}
		}
	}
	return packages, nil
}

// TestFiles lists those in the folders that some patterns name. It is quick enough to complete a command.
func TestFiles(patterns []string) (paths []string) {
	const mostFiles = 20_000
	seen := 0
	for _, pattern := range patterns {
		q, _ := queryOf(pattern)
		filepath.WalkDir(q.dir, func(path string, entry fs.DirEntry, err error) error {
			seen++
			switch {
			case err != nil || seen > mostFiles:
				return fs.SkipAll
			case entry.IsDir() && path != q.dir && (q.pattern == "." || build.PassesOver(entry.Name())):
				return fs.SkipDir
			case strings.HasSuffix(path, "_test.go") && entry.Type().IsRegular():
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

// Folder is the package's as the user would name it from theirs.
func (pkg *Package) Folder() string {
	here, _ := queryOf(".")
	folder, err := filepath.Rel(here.dir, pkg.Side.Original(pkg.Dir))
	if err != nil {
		return pkg.Side.Original(pkg.Dir)
	}
	if folder = filepath.ToSlash(folder); !strings.HasPrefix(folder, ".") {
		return "./" + folder
	}
	return folder
}

// FolderOf is the one from which a pattern is seen.
func FolderOf(pattern string) string {
	q, _ := queryOf(pattern)
	return q.dir
}
