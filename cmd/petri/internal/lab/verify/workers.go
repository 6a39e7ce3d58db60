package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/extras"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/races"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// startWorkers proves the wall before any call is made, and finds what the two sides have in common.
func (c *comparison) startWorkers(ctx context.Context) ([2]host.Launcher, *prog.API, error) {
	launchers, apis, err := c.launch(ctx)
	if err != nil {
		return launchers, nil, err
	}
	if !c.proved && !c.Unconfined {
		if err = launchers[prog.New].ProveWall(ctx); err != nil {
			c.walls.err = refusal(err)
			return launchers, nil, c.walls.err
		}
		c.proved = true
	}
	api := prog.NewAPI(apis, c.sides[prog.New].declarations())
	// Only a worker can say which types are lacking, so those take a second build. Without them, the first will do.
	if c.addExtras(api) {
		if better, apis, err := c.launch(ctx); err == nil {
			first := api
			launchers, api = better, prog.NewAPI(apis, c.sides[prog.New].declarations())
			api.KeepTo(first)
		}
	}
	for _, f := range slices.Concat(slices.Concat(c.sides[prog.Old].packages...), slices.Concat(c.sides[prog.New].packages...)) {
		api.Parallel = api.Parallel || goesParallel.Match(f.Text)
		api.Prints = api.Prints || prints.Match(f.Text)
	}
	api.Sealed = c.named != nil
	for _, name := range c.tables[prog.New].Refused {
		api.Skipped[name] = "no types were found that its type parameters take"
	}
	return launchers, api, nil
}

// Several processors and the standard output cost time, so they are only for code that mentions them.
var (
	goesParallel = lazy.Compile(`(?m)^\s*go [\w(]|GOMAXPROCS\(|\.Go\(func`)
	prints       = lazy.Compile(`os\.Stdout|fmt\.Print`)
)

func (c *comparison) finder(side int) extras.Finder {
	return extras.Finder{Subject: c.sides[side].Subject, Side: side, Folders: c.sides[side].Package.Folders()}
}

// addExtras reports whether it has found a way to make anything that is lacking.
func (c *comparison) addExtras(api *prog.API) (found bool) {
	lacking := api.Lacking(c.leadsToChange)
	for i, table := range c.tables {
		more, borrowed := c.finder(i).FromTests(c.sides[prog.New].Subject, lacking)
		more = append(more, c.finder(i).For(c.New.Dir, api, lacking, c.plan.Seeds)...)
		table.Borrowed = borrowed
		table.Extras = append(table.Extras, more...)
		found = found || len(more) > 0
	}
	return found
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
		until = cmp.Or(until, c.plan.Spent()+max(c.plan.Least/4, time.Second))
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
