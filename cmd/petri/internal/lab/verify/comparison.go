package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verify/extras"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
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
	// callers are the few exported functions that are nearest the change.
	callers map[string]bool
	// budget is its share for each core, and spent the CPU time of its workers.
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
	c.noteSkipped(result)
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

// prepare plans the search.
func (c *comparison) prepare(ctx context.Context) error {
	c.sides = [2]*side{readSide(c.Old, change.Old, false), readSide(c.New, change.New, false)}
	if c.named != nil { // a pair has one side
		c.sides[prog.Old].which = change.New
	}
	c.edit = c.change.EditOf(c.Old.WithoutTests(), c.New.WithoutTests())
	c.plan = search.Search{
		Seeds: c.sides[prog.New].seeds(), Seed: c.Request.Seed, Searchers: c.Cores, Budget: c.budget, Least: c.part(c.Least), MostPrograms: c.MostPrograms,
		Spent:    func() time.Duration { return time.Duration(c.spent.Load()) + worker.CPUTime() },
		Wanted:   func(label string) bool { return c.Func == nil || c.Func.MatchString(label) },
		Accepted: func(label string) bool { return c.Policy.AcceptsDifference(c.Path, label) },
	}
	tables := &c.tables
	for i, s := range c.sides {
		tables[i] = host.NewTable(s.declarations(), c.named, c.isChanged)
		tables[i].Extras = slices.Concat(c.finder(i).Errors(), extras.Switched(s.syntax()))
		tables[i].Counted, tables[i].Sizes = s.countForWorker(c.change, c.plan.Seeds)
	}
	edited, siblings := c.sides[prog.New].nearTests(c.change)
	c.plan.Seeds.AddNearTests(siblings)
	c.plan.Seeds.AddNearTests(edited)
	c.plan.Seeds.Finish()
	if slices.Contains(c.New.Imports, "reflect") {
		structs := extras.Structs(c.New.Dir, c.plan.Seeds.NearWords())
		for _, table := range tables {
			table.Extras = append(table.Extras, structs...)
		}
	}
	for _, name := range c.named {
		if !tables[prog.New].Has(name) {
			return fmt.Errorf("%w: %s has no function %s", errPair, c.Path, name)
		}
	}
	launchers, api, err := c.startWorkers(ctx)
	if err != nil {
		return err
	}
	c.plan.API = api
	setters := c.sides[prog.New].settersOfGuards()
	c.callers = c.sides[prog.New].callersOfChange(c.isChanged)
	// Among a few methods the callers are met anyway, and would crowd out the calls that fill a value.
	const manyMethods = 100
	for _, f := range api.Functions {
		isRare := f.Receiver() != nil && len(f.Receiver().Methods) > manyMethods
		f.Favoured = f.IsOwn() && (setters[prog.PlainName(f.Label)] || isRare && c.callers[prog.PlainName(f.Label)])
	}
	for _, f := range namesakes(api.Functions, c.sides) {
		f.Favoured = true
	}
	api.AllowNil(c.sides[prog.Old].declarations())
	for i, weights := range weightsOf(c.sides, c.change) {
		launchers[i].Setup = api.Setup(i, weights)
		c.plan.Workers[i] = launchers[i].NewRunner
		for _, b := range c.sides[i].blocks {
			c.plan.Heat[i] = append(c.plan.Heat[i], b.heat)
		}
	}
	err = c.chooseTargets()
	for _, f := range namedIn(slices.Concat(edited, siblings), c.plan.Targets) {
		f.Favoured = true
		c.plan.Nearest = append(c.plan.Nearest, f)
	}
	return err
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
		case !f.IsOwn() || f.Incidental || !f.Callable || !plan.Wanted(f.Label):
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
		if c.callers[prog.PlainName(f.Label)] {
			plan.Nearest = append(plan.Nearest, f)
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
