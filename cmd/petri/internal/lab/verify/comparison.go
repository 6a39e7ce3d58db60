package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/extras"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/races"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A comparison is the search of one package, from its source to its findings.
type comparison struct {
	*session
	project.Twin
	sides [2]*side
	// named are the old and the new function of a pair, or nil.
	named  []string
	edit   *change.Edit
	plan   search.Search
	tables [2]*host.Table
	// spent is the CPU time of its workers.
	budget time.Duration
	spent  atomic.Int64
}

// errPair is a mistake in the command.
var errPair = errors.New("--pair")

func onBothSides(work func(side int) error) error {
	var old error
	var done sync.WaitGroup
	done.Go(func() { old = work(prog.Old) })
	new := work(prog.New)
	done.Wait()
	return cmp.Or(new, old) // the new side's complaint is the one that the user can mend
}

// run adds all that it finds to the session.
func (c *comparison) run(ctx context.Context) (err error) {
	if err = cmp.Or(whyNoAPI(c.Twin), c.walls.err); err != nil {
		return err
	}
	c.Packages = human.Union(c.Packages, c.Path)
	c.Progress(race.Progress{Phase: "building the workers", Detail: c.Path})
	if err = c.prepare(ctx); err != nil {
		return err
	}
	var result search.Result
	if c.plan.Targets != nil || c.plan.Data != nil {
		c.Progress(race.Progress{Phase: "searching for differences", Detail: c.Path})
		before := c.plan.Spent()
		result, err = c.plan.Run(ctx)
		c.searched += (c.plan.Spent() - before) / time.Duration(c.Cores)
	}
	found := c.findings(result)
	fails := slices.ContainsFunc(found, func(f oracle.Finding) bool { return !f.Minor && !c.accepts(f) })
	if c.Races && result.Corpus != nil && !fails { // a wrong result is mended first
		c.Progress(race.Progress{Phase: "looking for data races", Detail: c.Path})
		found = append(found, c.findRaces(ctx, result.Corpus)...)
	}
	if c.Climb > 0 && result.Corpus != nil {
		c.climb(ctx, result)
	}
	c.Capped = c.Capped || result.Capped
	c.Programs += result.Programs
	c.Calls += result.Calls
	c.Progress(race.Progress{Phase: "running the tests that were written", Detail: c.Path})
	c.prove(ctx, found)
	c.noteEvidence(result)
	return err
}

// whyNoAPI is nil for a package that both sides' workers can import.
func whyNoAPI(t project.Twin) error {
	return cmp.Or(whyNoImport(t.Old, "new"), whyNoImport(t.New, "old"))
}

func whyNoImport(pkg *project.Package, otherSide string) error {
	switch {
	case pkg == nil:
		return fmt.Errorf("only the %s side has it", otherSide)
	case pkg.Name == "main":
		return errors.New("it is a program, which has no functions to call")
	case len(pkg.GoFiles)+len(pkg.CgoFiles) == 0:
		return errors.New("it has only tests")
	case !pkg.Editable() || pkg.ModulePath() == "":
		return errors.New("it is not in a module that can be edited")
	case !pkg.Go.AtLeast("go1.21"):
		return errors.New("a search needs go1.21 or later, and this is " + pkg.Go.Version)
	}
	return nil
}

// prepare builds the two workers, and finds what they have in common.
func (c *comparison) prepare(ctx context.Context) error {
	c.sides = [2]*side{readSide(c.Old, change.Old, false), readSide(c.New, change.New, false)}
	if c.named != nil { // a pair has one side
		c.sides[prog.Old].which = change.New
	}
	c.edit = c.change.EditOf(c.Old.WithoutTests(), c.New.WithoutTests())
	c.plan = search.Search{
		Seeds: c.sides[prog.New].seeds(), Seed: c.Request.Seed, Searchers: c.Cores, Budget: c.budget, MostPrograms: c.MostPrograms,
		Spent:    func() time.Duration { return time.Duration(c.spent.Load()) + worker.CPUTime() },
		Wanted:   func(label string) bool { return c.Func == nil || c.Func.MatchString(label) },
		Accepted: func(label string) bool { return c.Policy.AcceptsDifference(c.Path, label) },
	}
	tables := &c.tables
	for i, s := range c.sides {
		tables[i] = host.NewTable(s.declarations(), c.named, c.isChanged)
		tables[i].Extras = slices.Concat(c.finder(i).Errors(), extras.Switched(s.syntax()))
		tables[i].Counted, tables[i].Sizes = s.countForWorker(c.change.Parts(), c.plan.Seeds)
	}
	c.plan.Seeds.Finish()
	for _, name := range c.named {
		if !tables[prog.New].Has(name) {
			return fmt.Errorf("%w: %s has no function %s", errPair, c.Path, name)
		}
	}
	launchers, apis, err := c.launch(ctx)
	if err != nil {
		return err
	}
	if !c.proved && !c.Unconfined {
		if err = launchers[prog.New].ProveWall(ctx); err != nil {
			c.walls.err = refusal(err)
			return c.walls.err
		}
		c.proved = true
	}
	api := prog.NewAPI(apis, c.sides[prog.New].declarations())
	// Only a worker can say which types are lacking, so those take a second build. Without them, the first will do.
	if c.addExtras(api) {
		if better, apis, err := c.launch(ctx); err == nil {
			launchers, api = better, prog.NewAPI(apis, c.sides[prog.New].declarations())
		}
	}
	for _, f := range slices.Concat(slices.Concat(c.sides[prog.Old].packages...), slices.Concat(c.sides[prog.New].packages...)) {
		api.Parallel = api.Parallel || goesParallel.Match(f.Text)
		api.Prints = api.Prints || prints.Match(f.Text)
	}
	api.Sealed = c.named != nil
	for _, name := range tables[prog.New].Refused {
		api.Skipped[name] = "no types were found that its type parameters take"
	}
	c.plan.API = api
	setters := c.sides[prog.New].settersOfGuards()
	for _, f := range api.Functions {
		f.Favoured = f.IsOwn() && setters[prog.PlainName(f.Label)]
	}
	for i, weights := range weightsOf(c.sides, c.change) {
		launchers[i].Setup = api.Setup(i, weights)
		c.plan.Workers[i] = launchers[i].NewRunner
		for _, b := range c.sides[i].blocks {
			c.plan.Heat[i] = append(c.plan.Heat[i], b.heat)
		}
	}
	return c.chooseTargets()
}

// Several processors and the standard output cost time, so they are only for code that mentions them.
var (
	goesParallel = regexp.MustCompile(`(?m)^\s*go [\w(]|GOMAXPROCS\(|\.Go\(func`)
	prints       = regexp.MustCompile(`os\.Stdout|fmt\.Print`)
)

func (c *comparison) finder(side int) extras.Finder {
	return extras.Finder{Subject: c.sides[side].Subject, Side: side, Folders: c.sides[side].Package.Folders()}
}

// addExtras reports whether it has found a way to make anything that is lacking.
func (c *comparison) addExtras(api *prog.API) (found bool) {
	lacking := api.Lacking(c.leadsToChange)
	for i, table := range c.tables {
		more, borrowed := c.finder(i).FromTests(c.sides[prog.New].Subject, lacking)
		more = append(more, c.finder(i).For(api, lacking, c.plan.Seeds)...)
		table.Borrowed = borrowed
		table.Extras = append(table.Extras, more...)
		found = found || len(more) > 0
	}
	return found
}

func (s *side) syntax() (own []*ast.File) {
	for _, file := range s.packages[0] {
		own = append(own, file.File.File)
	}
	return own
}

// launch builds the two workers, and asks each for its API.
func (c *comparison) launch(ctx context.Context) (launchers [2]host.Launcher, apis [2]worker.API, err error) {
	var binaries [2]string
	err = onBothSides(func(i int) (err error) {
		if c.named == nil || i == prog.New {
			binaries[i], err = c.build(ctx, i, c.tables[i])
		}
		return err
	})
	for i := 0; i < len(c.sides) && err == nil; i++ {
		launchers[i] = c.launcher(i, cmp.Or(binaries[i], binaries[prog.New]), c.walls.worker)
		if apis[i], err = launchers[i].Describe(ctx); err != nil {
			err = fmt.Errorf("it does not start in %s: %w", c.sides[i].Source.Name, err)
		}
	}
	return launchers, apis, err
}

func (c *comparison) build(ctx context.Context, side int, table *host.Table, flags ...string) (string, error) {
	binary, err := c.sides[side].BuildWorker(ctx, table, flags...)
	if err != nil {
		return "", fmt.Errorf("it does not build in %s: %w", c.sides[side].Source.Name, err)
	}
	return binary, nil
}

func (c *comparison) launcher(side int, binary string, env []string) host.Launcher {
	if c.named != nil && side == prog.New {
		env = append(slices.Clip(env), c.tables[side].StandIn(c.named[prog.Old], c.named[prog.New]))
	}
	return host.Launcher{Command: c.sides[side].Command(binary, env...), Scratch: c.Scratch.Dir, Spent: &c.spent}
}

// findRaces lists them as unchecked where the detector cannot be built or run.
func (c *comparison) findRaces(ctx context.Context, corpus []worker.Program) []oracle.Finding {
	const mostPairs = 150 // of a search that is ended by a count
	var until time.Duration
	d := races.Detector{API: c.plan.API, Printers: c.printers()}
	d.Start = func(ctx context.Context, side int) (host.Runner, error) {
		table := *c.tables[side]
		table.Counted, table.Sizes = nil, nil
		binary, err := c.build(ctx, side, &table, "-race")
		l := c.launcher(side, binary, c.walls.test)
		l.Setup = c.plan.API.Setup(side, nil)
		until = cmp.Or(until, c.plan.Spent()+max(c.budget/4, time.Second))
		return l.NewRunner(), err
	}
	d.IsOver = func(pairs int) bool {
		return c.MostPrograms > 0 && pairs >= mostPairs || c.MostPrograms == 0 && pairs > 0 && c.plan.Spent() > until
	}
	found, pairs, err := d.Run(ctx, corpus)
	c.RacePairs += pairs
	if err != nil {
		u := record.Unchecked{Name: "races in " + c.New.Name, Question: record.Results, Reason: "the race detector cannot be used: " + gist(err)}
		u.File, u.Line = c.placeOf("")
		c.unraced = append(c.unraced, u)
	}
	return slices.DeleteFunc(found, func(f oracle.Finding) bool { return !c.plan.Wanted(f.Function) })
}

func (s *side) declarations() (own []ast.Decl) {
	for _, file := range s.packages[0] {
		own = append(own, file.Decls...)
	}
	return own
}

func (s *side) seeds() *prog.Seeds {
	seeds := prog.NewSeeds()
	for _, name := range slices.Concat(s.Package.TestGoFiles, s.Package.XTestGoFiles) {
		for _, file := range s.parse([]string{filepath.Join(s.Package.Dir, name)}) {
			for _, d := range file.Decls {
				seeds.AddCode(d, true)
			}
		}
	}
	for _, file := range slices.Concat(s.packages...) {
		seeds.AddCode(file.File.File, false)
	}
	seeds.AddTestdata(filepath.Join(s.Package.Dir, "testdata"))
	return seeds
}

// leadsToChange goes by names alone, and a method by its type's.
func (c *comparison) leadsToChange(label string) bool {
	top, _, _ := strings.Cut(prog.PlainName(label), ".")
	return c.named != nil || c.edit.Touches(top)
}

// isChanged reports whether a function's own declaration is.
func (c *comparison) isChanged(label string) bool {
	return partOf(c.change.Parts(), prog.PlainName(label), c.New.Side.Relative(c.New.Dir)) != nil
}

func (c *comparison) chooseTargets() error {
	plan := &c.plan
	var paired []*prog.Type
	for _, f := range plan.API.Functions {
		for i := 0; i < len(f.Results) && c.isPaired(f); i++ {
			paired = append(paired, f.Results[i].Base())
		}
	}
	for _, f := range plan.API.Functions {
		isData := (f.Role == worker.Constant || f.Role == worker.Variable) && f.Import == nil
		switch {
		case isData && c.named == nil && plan.Wanted(f.Label) && (c.isChanged(f.Label) || f.Role == worker.Variable && c.leadsToChange(f.Label)):
			plan.Data = append(plan.Data, f)
			continue
		case !f.IsOwn() || !f.Callable || !plan.Wanted(f.Label):
			continue
		case c.named != nil && !c.isPaired(f) && !slices.Contains(paired, f.Receiver()):
			continue
		case f.SetsOnlyGlobals() && !c.leadsToChange(f.Label):
			continue // the workers would drift apart, for nothing
		}
		plan.Targets = append(plan.Targets, f)
		if c.isChanged(f.Label) {
			plan.Likely = append(plan.Likely, f, f, f)
		}
		if c.leadsToChange(f.Label) {
			plan.Likely = append(plan.Likely, f)
		}
	}
	if c.named != nil && !slices.ContainsFunc(plan.Targets, c.isPaired) {
		reason := cmp.Or(plan.API.Skipped[c.named[prog.New]], "they have nothing in common that can be called")
		return fmt.Errorf("%w: %s cannot be held to %s: %s", errPair, c.named[prog.New], c.named[prog.Old], reason)
	}
	return nil
}

func (c *comparison) isPaired(f *prog.Function) bool {
	return c.named != nil && f.Role == worker.Function && prog.PlainName(f.Key) == c.named[prog.Old]
}

// noteEvidence says what the search has compared, and why not the rest.
func (c *comparison) noteEvidence(result search.Result) {
	for i, s := range c.sides {
		for block := range result.Checked[i] {
			c.credit(s.blocks[block].statements)
			c.calls.Ran(s.blocks[block].statements...)
			c.met = c.met || s.blocks[block].heat != search.Cold
		}
	}
	c.met = c.met || len(result.Differences) > 0
	c.blocked = c.blocked || result.Calls == 0 && c.plan.Targets != nil
	skipped := c.plan.API.Skipped
	// Names lead nearly everywhere. A function that has often been called, and never got there, is taken not to.
	const often = 50
	called, aside := map[string]bool{}, map[string]bool{}
	for i, t := range result.Tallies {
		f := c.plan.API.Functions[i]
		aside[f.Label] = t.Compared >= often && t.Warm == 0 && t.Walled == [2]int{}
		if name := prog.PlainName(f.Label); f.IsOwn() && !called[name] && t.Compared > 0 {
			called[name] = true
			c.Functions++
			if c.isChanged(name) {
				c.ChangedCalled = append(c.ChangedCalled, name)
			}
		}
	}
	for i, t := range result.Tallies {
		switch f := c.plan.API.Functions[i]; {
		case t.Compared > 0 && t.Unsteady == 0 && slices.Contains(c.plan.Data, f) && f.Results[0].IsPlain():
			c.account.Compared(c.New.Package, f.Name)
		case !f.IsOwn() || result.Differences[f] != nil:
		case t.Walled[prog.Old] > 0:
			skipped[f.Label] = "it meets the wall: it reaches for a file, the network or another process"
		case t.Walled[prog.New] > 2: // a few may come of chance
			skipped[f.Label] = "it meets the wall on the new side only: it now reaches for a file, the network or another process"
		case t.Unsteady > 0:
			skipped[f.Label] = results.ErrUnsteady.Error()
		case t.Died[prog.Old] > t.Compared/10:
			skipped[f.Label] = "it often hangs or crashes on the old side too"
		case t.Died[prog.New] > t.Compared/10:
			skipped[f.Label] = "it often takes too long on the new side, though petri could not show that it hangs"
		case t.Distrusted:
			skipped[f.Label] = "its values make the old side fault, so it seems to have preconditions"
		case t.Compared == 0 && c.isChanged(f.Label) && token.IsExported(f.Label) && slices.Contains(c.plan.Targets, f):
			skipped[f.Label] = "no program got as far as calling it"
		}
	}
	for _, field := range result.Hidden {
		skipped[field] = "the old side does not repeat this, so all but it was compared"
	}
	for _, label := range slices.Sorted(maps.Keys(skipped)) {
		if c.plan.Wanted(label) && (c.named == nil || slices.Contains(c.named, label)) {
			leads := c.leadsToChange(label) && !aside[label]
			c.Skipped = append(c.Skipped, record.SkippedFunction{Package: c.Path, Function: label, Reason: skipped[label], LeadsToChange: leads})
			c.account.Excuse(c.New.Package, prog.PlainName(label), skipped[label])
			c.blocked = c.blocked || leads && skipped[label] != prog.OnlyNew
		}
	}
}
