package verify

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A comparison is the search of one package, from its source to its findings.
type comparison struct {
	*Request
	gotest.Twin
	sides [2]*side
	// named are the old and the new function of a pair, or nil.
	named []string
	walls walls
	aim   *aim
	plan  search.Search
}

func onBothSides(work func(side int) error) error {
	var both errgroup.Group
	both.Go(func() error { return work(prog.Old) })
	both.Go(func() error { return work(prog.New) })
	return both.Wait()
}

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
	c.plan = search.Search{
		Seeds: c.sides[prog.New].seeds(), Seed: c.Seed, Searchers: c.Cores, Budget: c.Budget, MostPrograms: c.MostPrograms,
		Wanted:   func(label string) bool { return c.Func == nil || c.Func.MatchString(label) },
		Accepted: func(label string) bool { return c.Policy.AcceptsDifference(c.Path, label) },
	}
	c.aim = takeAim(c.sides, c.named, c.plan.Seeds)
	c.plan.Seeds.Finish()
	var tables [2]*host.Table
	for i, s := range c.sides {
		tables[i] = host.NewTable(s.declarations(), c.named)
	}
	for _, name := range c.named {
		if !tables[prog.New].Has(name) {
			return fmt.Errorf("--pair: %s has no function %s", c.Path, name)
		}
	}
	launchers, apis, err := c.launch(ctx, tables)
	if err != nil {
		return err
	}
	api := prog.NewAPI(apis, c.sides[prog.New].declarations())
	api.Sealed = c.named != nil
	for _, name := range tables[prog.New].Refused {
		api.Skipped[name] = "no types were found that its type parameters take"
	}
	c.plan.API = api
	for i, l := range launchers {
		l.Setup = api.Setup(i, c.aim.weights(i))
		c.plan.Workers[i] = l.NewRunner
		for _, b := range c.aim.sides[i].blocks {
			c.plan.Heat[i] = append(c.plan.Heat[i], b.heat)
		}
	}
	return c.chooseTargets()
}

func (c *comparison) launch(ctx context.Context, tables [2]*host.Table) (launchers [2]host.Launcher, apis [2]worker.API, err error) {
	var binaries [2]string
	err = onBothSides(func(i int) (err error) {
		if c.named == nil || i == prog.New { // a pair has one side
			binaries[i], err = c.sides[i].BuildWorker(ctx, tables[i], c.aim.sides[i].files, c.aim.sides[i].sizes)
		}
		if err != nil {
			return fmt.Errorf("cannot build %s in %s:\n%w", c.Path, c.Sources[i].Name, err)
		}
		return nil
	})
	for i := 0; i < len(c.sides) && err == nil; i++ {
		env := c.walls.worker
		if c.named != nil && i == prog.New {
			env = append(slices.Clip(env), tables[i].StandIn(c.named[prog.Old], c.named[prog.New]))
		}
		launchers[i] = host.Launcher{Command: c.sides[i].Command(cmp.Or(binaries[i], binaries[prog.New]), env...), Scratch: c.Scratch.Dir}
		if apis[i], err = launchers[i].Describe(ctx); err != nil {
			err = fmt.Errorf("%s does not start in %s: %w", c.Path, c.Sources[i].Name, err)
		}
	}
	return launchers, apis, err
}

func (s *side) declarations() (own []ast.Decl) {
	for _, file := range s.packages[0] {
		own = append(own, file.syntax.Decls...)
	}
	return own
}

func (s *side) seeds() *prog.Seeds {
	seeds := prog.NewSeeds()
	for _, name := range slices.Concat(s.Package.TestGoFiles, s.Package.XTestGoFiles) {
		if file, err := s.readFile(filepath.Join(s.Package.Dir, name)); err == nil {
			for _, d := range file.syntax.Decls {
				seeds.AddCode(d, true)
			}
		}
	}
	for _, file := range s.files() {
		seeds.AddCode(file.syntax, false)
	}
	seeds.AddTestdata(filepath.Join(s.Package.Dir, "testdata"))
	return seeds
}

// leadsToChange goes by names alone.
func (c *comparison) leadsToChange() func(name string) bool {
	edit := build.EditBetween(c.sides[prog.Old].code, c.sides[prog.New].code)
	known := map[string]bool{}
	return func(name string) bool {
		top, _, _ := strings.Cut(prog.PlainName(name), ".") // a method goes by its type
		if _, ok := known[top]; !ok {
			known[top] = edit.Touches(top)
		}
		return known[top]
	}
}

func (c *comparison) chooseTargets() error {
	leads, plan := c.leadsToChange(), &c.plan
	var paired []*prog.Type
	for _, f := range plan.API.Functions {
		for i := 0; i < len(f.Results) && c.isPaired(f); i++ {
			paired = append(paired, f.Results[i].Base())
		}
	}
	for _, f := range plan.API.Functions {
		public := f.Role == worker.Function || f.Role == worker.Method && f.Receiver().Own
		switch {
		case !public || !f.Callable || !plan.Wanted(f.Label):
			continue
		case c.named != nil && !c.isPaired(f) && !slices.Contains(paired, f.Receiver()):
			continue
		case f.SetsOnlyGlobals() && !leads(f.Label):
			continue // the workers would drift apart, for nothing
		}
		plan.Targets = append(plan.Targets, f)
		if c.aim.changed[prog.PlainName(f.Label)] {
			plan.Likely = append(plan.Likely, f, f, f)
		}
		if leads(f.Label) {
			plan.Likely = append(plan.Likely, f)
		}
	}
	if c.named != nil && !slices.ContainsFunc(plan.Targets, c.isPaired) {
		reason := cmp.Or(plan.API.Skipped[c.named[prog.New]], "they have nothing in common that can be called")
		return fmt.Errorf("--pair: %s cannot be held to %s: %s", c.named[prog.New], c.named[prog.Old], reason)
	}
	return nil
}

func (c *comparison) isPaired(f *prog.Function) bool {
	return c.named != nil && f.Role == worker.Function && prog.PlainName(f.Key) == c.named[prog.Old]
}

// search adds all that it finds to a result.
func (c *comparison) search(ctx context.Context, v *record.Verification) (err error) {
	var result search.Result
	if c.plan.Targets != nil {
		result, err = c.plan.Run(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	v.Programs += result.Programs
	v.Calls += result.Calls
	c.Progress(race.Progress{Phase: "running the tests that were written", Detail: c.Path})
	v.Differences = append(v.Differences, c.prove(ctx, c.findings(result))...)
	c.noteSkipped(result, v)
	return ctx.Err()
}

// noteSkipped says what the search has not looked at.
func (c *comparison) noteSkipped(result search.Result, v *record.Verification) {
	skipped := c.plan.API.Skipped
	for i, t := range result.Tallies {
		switch f := c.plan.API.Functions[i]; {
		case !f.IsLibrary() || result.Differences[f] != nil:
		case t.Walled > 0:
			skipped[f.Label] = "it meets the wall: it reaches for a file, the network or another process"
		case t.Unsteady > 0:
			skipped[f.Label] = "the old side does not always repeat itself"
		case t.Died > t.Compared/10:
			skipped[f.Label] = "it often hangs or crashes on the old side too"
		case t.Distrusted:
			skipped[f.Label] = "its values make the old side fault, so it seems to have preconditions"
		case t.Compared == 0 && c.aim.changed[prog.PlainName(f.Label)] && token.IsExported(f.Label) && slices.Contains(c.plan.Targets, f):
			skipped[f.Label] = "no program got as far as calling it"
		}
	}
	leads := c.leadsToChange()
	blocked := false
	for _, name := range slices.Sorted(maps.Keys(skipped)) {
		if c.plan.Wanted(name) && (c.named == nil || slices.Contains(c.named, name)) {
			changed := c.named != nil || leads(name)
			v.Skipped = append(v.Skipped, record.SkippedFunction{Package: c.Path, Function: name, Reason: skipped[name], LeadsToChange: changed})
			blocked = blocked || changed && skipped[name] != prog.OnlyNew
		}
	}
	v.NoteReach(c.aim.unreached(result.Checked), c.aim.unreached(nil))
	entered := slices.ContainsFunc(slices.Collect(maps.Keys(result.Checked)), func(i uint32) bool { return c.plan.Heat[prog.New][i] != search.Cold })
	// A change that no call ran has been compared if none could: it may be dead code, or a constant.
	v.Compared = v.Compared || entered || len(result.Differences) > 0 || result.Calls > 0 && !blocked
}
