package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A comparison is the search of one package, from its source to its findings.
type comparison struct {
	*Request
	gotest.Twin
	sides [2]*side
	// names are what to call the sides.
	names [2]string
	// named are the old and the new function of a pair, or nil.
	named []string
	walls walls
	hunt
}

// walls are the settings under which workers and written tests confine themselves.
type walls struct{ worker, test []string }

// whyNoAPI is "" for a package that a worker can import.
func whyNoAPI(t gotest.Twin) string {
	for i, pkg := range t.Packages {
		switch {
		case pkg == nil:
			return "only the " + []string{"new", "old"}[i] + " side has it"
		case pkg.Name == "main":
			return "it is a program, which has no functions to call"
		case len(pkg.GoFiles)+len(pkg.CgoFiles) == 0:
			return "it has only tests"
		case !pkg.Editable() || pkg.ModulePath() == "":
			return "it is not in a module that can be edited"
		case !pkg.Go.AtLeast("go1.21"):
			return "a search needs go1.21 or later, and this is " + pkg.Go.Version
		}
	}
	return ""
}

// prepare builds the two workers, and finds what they have in common.
func (c *comparison) prepare(ctx context.Context) (err error) {
	for i := range c.sides {
		c.sides[i], err = readSide(c.Sources[i], c.Packages[i].WithoutTests())
		if err != nil {
			return err
		}
	}
	c.seeds = c.gatherSeeds()
	c.aim = takeAim(c.sides, c.named, c.seeds.near)
	c.seeds.finish()
	var tables [2]*table
	for i, s := range c.sides {
		tables[i] = newTable(s.packages[0], c.named)
	}
	for _, name := range c.named {
		if !slices.ContainsFunc(tables[newSide].entries, func(e entry) bool { return e.list == "funcs" && e.name == name }) {
			return fmt.Errorf("--pair: %s has no function %s", c.Path, name)
		}
	}
	apis, err := c.launch(ctx, tables)
	if err != nil {
		return err
	}
	c.api = newAPI(apis, tables[oldSide].zeroUsable)
	c.api.sealed = c.named != nil
	c.api.findTokens(c.sides[newSide].packages[0])
	for _, name := range tables[newSide].refused {
		c.api.skipped[name] = "no types were found that its type parameters take"
	}
	for i := range c.launchers {
		c.launchers[i].setup, _ = json.Marshal(c.api.setup(i, c.aim.weights(i))) // plain data cannot fail
	}
	return c.chooseTargets()
}

func (c *comparison) launch(ctx context.Context, tables [2]*table) (apis [2]worker.API, err error) {
	var binaries [2]string
	err = onBothSides(func(i int) (err error) {
		if c.named == nil || i == newSide { // a pair has one side
			binaries[i], err = c.sides[i].buildWorker(ctx, c.aim.sides[i], tables[i])
		}
		return err
	})
	if err != nil {
		return apis, err
	}
	err = onBothSides(func(i int) (err error) {
		env := c.walls.worker
		if c.named != nil && i == newSide {
			env = append(slices.Clip(env), worker.PairsVariable+"="+pairsOf(tables[i], c.named))
		}
		c.launchers[i] = launcher{command: c.sides[i].command(cmp.Or(binaries[i], binaries[newSide]), env...), scratch: c.Scratch.Dir}
		apis[i], err = c.launchers[i].describe(ctx)
		if err != nil {
			return fmt.Errorf("%s does not start in %s: %w", c.Path, c.sides[i].Name, err)
		}
		return nil
	})
	return apis, err
}

// pairsOf has each instance of the old function give way to the same of the new.
func pairsOf(t *table, named []string) string {
	pairs := map[string]string{}
	for _, old := range t.entries {
		for _, new := range t.entries {
			if old.name == named[oldSide] && new.name == named[newSide] && old.tried == new.tried {
				pairs[old.instance()] = new.instance()
			}
		}
	}
	encoded, _ := json.Marshal(pairs)
	return string(encoded)
}

func (c *comparison) gatherSeeds() *seeds {
	all := newSeeds()
	s := c.sides[newSide]
	for _, name := range slices.Concat(s.pkg.TestGoFiles, s.pkg.XTestGoFiles) {
		if file, err := s.readFile(filepath.Join(s.pkg.Dir, name)); err == nil {
			for _, d := range file.syntax.Decls {
				all.addCode(d, true)
			}
		}
	}
	for _, file := range s.files() {
		for _, d := range file.syntax.Decls {
			all.addCode(d, false)
		}
	}
	all.addTestdata(filepath.Join(s.pkg.Dir, "testdata"))
	return all
}

// leadsToChange goes by names alone.
func (c *comparison) leadsToChange() func(name string) bool {
	edit := build.EditBetween(c.sides[oldSide].code, c.sides[newSide].code)
	known := map[string]bool{}
	return func(name string) bool {
		top, _, _ := strings.Cut(plainName(name), ".") // a method goes by its type
		if _, ok := known[top]; !ok {
			known[top] = edit.Touches(top)
		}
		return known[top]
	}
}

func (c *comparison) chooseTargets() error {
	c.wanted = func(name string) bool { return c.Func == nil || c.Func.MatchString(name) }
	c.accepted = func(name string) bool { return c.Policy.AcceptsDifference(c.Path, name) }
	c.isTarget = map[*function]bool{}
	leads := c.leadsToChange()
	var paired []*goType
	for _, f := range c.api.functions {
		if c.isPaired(f) {
			for _, t := range f.results {
				paired = append(paired, t.base())
			}
		}
	}
	for _, f := range c.api.functions {
		public := f.Role == worker.Function || f.Role == worker.Method && f.receiver().Own
		switch {
		case !public || !f.callable || !c.wanted(f.name):
			continue
		case c.named != nil && !c.isPaired(f) && !slices.Contains(paired, f.receiver()):
			continue
		case f.setsOnlyGlobals() && !leads(f.name):
			continue // the workers would drift apart, for nothing
		}
		c.targets = append(c.targets, f)
		c.isTarget[f] = true
		if c.aim.changed[plainName(f.name)] {
			c.likely = append(c.likely, f, f, f)
		}
		if leads(f.name) {
			c.likely = append(c.likely, f)
		}
	}
	if c.named != nil && !slices.ContainsFunc(c.targets, c.isPaired) {
		reason := cmp.Or(c.api.skipped[c.named[newSide]], "they have nothing in common that can be called")
		return fmt.Errorf("--pair: %s cannot be held to %s: %s", c.named[newSide], c.named[oldSide], reason)
	}
	return nil
}

func (c *comparison) isPaired(f *function) bool {
	return c.named != nil && f.Role == worker.Function && plainName(f.key) == c.named[oldSide]
}

func (f *function) setsOnlyGlobals() bool {
	canShow := func(t *goType) bool { return !t.isScalar() && t.Kind != reflect.Struct && t.Kind != reflect.Interface }
	return f.Role == worker.Function && len(f.results) == 0 && !f.fails && !slices.ContainsFunc(f.in, canShow)
}

// search adds all that it finds to a result.
func (c *comparison) search(ctx context.Context, v *record.Verification) error {
	total := newTally()
	var err error
	if c.targets != nil {
		c.budget = c.Budget
		c.mostPrograms = c.MostPrograms
		total, err = c.run(ctx, c.Seed, c.Cores)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	v.Programs += total.programs
	v.Calls += total.calls
	c.Progress(race.Progress{Phase: "running the tests that were written", Detail: c.Path})
	err = c.report(ctx, v)
	c.noteSilence(total, v)
	return cmp.Or(ctx.Err(), err)
}

// report writes the tests that are proofs.
func (c *comparison) report(ctx context.Context, v *record.Verification) error {
	var tests, proofs []*writtenTest
	for _, f := range c.likeliestFirst() {
		test := c.writeTest(f)
		// The two sides are built in different folders, which is no change of theirs.
		if strings.Contains(test.shown.old, c.sides[oldSide].pkg.Dir) || strings.Contains(test.shown.new, c.sides[newSide].pkg.Dir) {
			continue
		}
		tests = append(tests, test)
		if !f.kind.isMinor() {
			proofs = append(proofs, test)
		}
	}
	var flaws []string
	if proofs != nil {
		flaws = c.runTests(ctx, proofs)
	}
	for i, test := range tests {
		d := record.Difference{
			Package: c.Path, Function: test.blamed.name, Kind: string(test.kind), Call: test.shown.display(test.finding),
			Minor: test.kind.isMinor(), Accepted: c.accepted(test.blamed.name),
		}
		d.Old, d.New = excerpts(test.shown.old, test.shown.new)
		d.File, d.Line = c.placeOf(d.Function)
		if !d.Minor && flaws[i] != "" {
			c.api.skipped[d.Function] = "it seemed to differ, but the test that was written of that " + human.FirstLine(flaws[i])
			continue
		}
		if !d.Minor {
			var err error
			d.Test, err = c.save(test)
			if err != nil {
				return err
			}
		}
		v.Differences = append(v.Differences, d)
	}
	return nil
}

// placeOf is where the new side declares a function, or else its first changed line.
func (c *comparison) placeOf(function string) (file string, line int) {
	for _, f := range c.sides[newSide].files() {
		for _, d := range f.syntax.Decls {
			if declaredName(d) == plainName(function) {
				return f.name, f.line(d.Pos())
			}
		}
	}
	for _, l := range c.aim.unreached(nil) {
		return l.File, l.Line
	}
	return "", 0
}

// noteSilence says what the search has not looked at.
func (c *comparison) noteSilence(total tally, v *record.Verification) {
	for _, f := range c.api.functions {
		reason := ""
		switch mostly := total.compared[f] / 10; {
		case !f.isLibrary() || c.findings[f] != nil:
		case total.walled[f] > 0:
			reason = "it meets the wall: it reaches for a file, the network or another process"
		case total.unstable[f] > 0:
			reason = "the old side does not always repeat itself"
		case total.died[f] > mostly:
			reason = "it often hangs or crashes on the old side too"
		case c.isTarget[f] && total.compared[f] == 0 && c.aim.changed[plainName(f.name)] && token.IsExported(f.name):
			reason = "no program got as far as calling it"
		}
		if reason != "" {
			c.api.skipped[f.name] = reason
		}
	}
	leads := c.leadsToChange()
	blocked := false
	for _, name := range slices.Sorted(maps.Keys(c.api.skipped)) {
		if reason := c.api.skipped[name]; c.wanted(name) && (c.named == nil || slices.Contains(c.named, name)) {
			changed := c.named != nil || leads(name)
			v.Skipped = append(v.Skipped, record.SkippedFunction{Package: c.Path, Function: name, Reason: reason, LeadsToChange: changed})
			blocked = blocked || changed && reason != onlyNew
		}
	}
	v.NoteReach(c.aim.unreached(total.reached), c.aim.unreached(nil))
	// A change that no call ran has been compared if none could: it may be dead code, or a constant.
	v.Compared = v.Compared || total.entered || total.calls > 0 && !blocked
}
