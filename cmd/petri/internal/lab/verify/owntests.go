package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	pathpkg "path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/cover"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
)

// wholePackage stands for a failure that belongs to no test, as of a build or of TestMain.
const wholePackage = "(package)"

// A suite is what became of a package's tests on one side.
type suite struct {
	// passed has each test that ended, by its full name. said is what the failed ones printed.
	passed map[string]bool
	said   map[string]*child.Tail
}

// runSuite runs go test. A test that ends the process hides those after it, so they are run again without it.
func runSuite(ctx context.Context, source *build.Source, pkg *build.Package, args ...string) suite {
	s := suite{map[string]bool{}, map[string]*child.Tail{}}
	var skip []string
	for range 4 {
		own := args
		if skip != nil {
			own = append(slices.Clip(args), "-skip=^("+strings.Join(skip, "|")+")$")
		}
		fatal := s.run(ctx, source, pkg, own)
		if fatal == "" {
			break
		}
		skip = append(skip, regexp.QuoteMeta(fatal))
	}
	return s
}

// run returns the top-level test that ended the process, if one did.
func (s suite) run(ctx context.Context, source *build.Source, pkg *build.Package, args []string) (fatal string) {
	hear := func(name, text string) {
		if s.said[name] == nil {
			s.said[name] = &child.Tail{}
		}
		s.said[name].Write([]byte(text))
	}
	finished, failures, last := false, 0, ""
	events := &child.Lines{Read: func(line string) {
		var e struct{ Action, Test, Output string }
		if json.Unmarshal([]byte(line), &e) != nil {
			e.Output = line + "\n"
		}
		finished = finished || e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n")
		switch {
		case e.Test == "" || e.Action == "output":
			if !routineOutput.MatchString(e.Output) {
				hear(cmp.Or(e.Test, wholePackage), e.Output)
			}
		case e.Action == "run" || e.Action == "cont":
			s.passed[e.Test] = false // unless it ends otherwise
			last = e.Test
		case e.Action == "pass":
			s.passed[e.Test] = true
			delete(s.said, e.Test)
		case e.Action == "skip":
			delete(s.passed, e.Test)
		case e.Action == "fail":
			failures++
			last = e.Test
		}
	}}
	err := source.RunTests(ctx, pkg, events, append([]string{"-json", "-vet=off"}, args...)...)
	if err != nil && !finished && last != "" {
		fatal, _, _ = strings.Cut(last, "/")
		return fatal
	}
	s.passed[wholePackage] = err == nil || failures > 0
	return ""
}

var routineOutput = regexp.MustCompile(`^\s*(=== |--- |FAIL\b|PASS\b|ok\s|exit status)`)

// failing leaves out a test that fails only because one below it does.
func (s suite) failing() (names []string) {
	all := slices.Sorted(maps.Keys(s.passed))
	all = slices.DeleteFunc(all, func(name string) bool { return s.passed[name] })
	for _, name := range all {
		if !slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			names = append(names, name)
		}
	}
	return names
}

func (s suite) fails(name string) bool {
	passed, ended := s.passed[name]
	return ended && !passed
}

// ownTests runs the package's tests on the new side. Those that fail are run again there, and on the old side.
func ownTests(ctx context.Context, t gotest.Twin) (results []record.TestResult) {
	first := runSuite(ctx, t.Sources[prog.New], t.Packages[prog.New])
	failing := first.failing()
	if failing == nil {
		return nil
	}
	// A test may fail only after others, so all run again. It has to fail every time.
	steady := failing
	for range 2 {
		again := runSuite(ctx, t.Sources[prog.New], t.Packages[prog.New], "-count=1")
		steady = slices.DeleteFunc(slices.Clone(steady), func(name string) bool { return !again.fails(name) })
	}
	var old suite
	if t.Packages[prog.Old] != nil {
		old = runSuite(ctx, t.Sources[prog.Old], t.Packages[prog.Old], "-count=1")
	}
	for _, name := range failing {
		r := record.TestResult{Package: t.Path, Name: name, Outcome: record.NewlyFails}
		if said := first.said[name]; said != nil {
			r.Output, _ = child.Excerpt(said.String())
		}
		switch {
		case !slices.Contains(steady, name):
			r.Outcome = record.Flaky
		case old.fails(name) || old.fails(wholePackage):
			r.Outcome = record.AlwaysFails
		}
		results = append(results, r)
	}
	return results
}

// markTested notes which of some lines the package's tests run.
func markTested(ctx context.Context, t gotest.Twin, lines []record.Line, scratch string) {
	source, pkg := t.Sources[prog.New], t.Packages[prog.New]
	folders := map[string]string{}
	for path, dir := range pkg.Folders() {
		if slices.ContainsFunc(lines, func(l record.Line) bool { return pathpkg.Dir(l.File) == source.Relative(dir) }) {
			folders[path] = source.Relative(dir)
		}
	}
	profile := filepath.Join(scratch, "cover.txt")
	defer os.Remove(profile)
	// A test that fails has run its lines all the same.
	source.RunTests(ctx, pkg, io.Discard, "-vet=off", "-coverprofile="+profile, "-coverpkg="+strings.Join(slices.Sorted(maps.Keys(folders)), ","))
	files, _ := cover.ParseProfiles(profile)
	for _, file := range files {
		name := pathpkg.Join(folders[pathpkg.Dir(file.FileName)], pathpkg.Base(file.FileName))
		for i, l := range lines {
			ran := func(b cover.ProfileBlock) bool { return b.Count > 0 && b.StartLine <= l.Line && l.Line <= b.EndLine }
			lines[i].Tested = l.Tested || l.File == name && slices.ContainsFunc(file.Blocks, ran)
		}
	}
}
