package verify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/cost"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// Costs are what the climb for dear programs has found. It is made only if the request has a Climb.
type Costs struct {
	// Written are the nominees of each package, as benchmarks that confine themselves.
	Written []gotest.Written
	// Calls were weighed, and ran the Statements.
	Calls      int64
	Statements []change.Statement
}

// climb takes the package's share of the time for that.
func (c *comparison) climb(ctx context.Context, result search.Result) {
	c.Progress(race.Progress{Phase: "searching for slowdowns", Detail: c.Path})
	// It has one core, and on a busy machine goes on until it has had that for its share.
	share := c.part(c.Climb)
	start, until := time.Now(), c.plan.Spent()+share
	dice := prog.Dice{Rand: rand.New(rand.NewPCG(c.Request.Seed, uint64(c.Cores)))}
	climb := &cost.Climb{
		Generator: prog.NewGenerator(c.plan.API, c.plan.Seeds, dice), API: c.plan.API, Corpus: result.Corpus,
		Old: c.plan.Workers[prog.Old](), New: c.plan.Workers[prog.New](),
		Skip:      func(f *prog.Function) bool { return result.Tallies[f.Index].Distrusted || !c.plan.Wanted(f.Label) },
		IsChanged: func(f *prog.Function) bool { return c.isChanged(prog.PlainName(f.Label)) },
		IsOver: func() bool {
			return time.Since(start) > share && (c.plan.Spent() > until || time.Since(start) > 3*share)
		},
	}
	defer climb.Old.Stop()
	defer climb.New.Stop()
	for i, t := range result.Tallies {
		climb.Distrusted[c.plan.API.Functions[i]] = t.Distrusted
	}
	nominees := climb.Run(ctx)
	c.Costs.Calls += climb.Calls
	for side, blocks := range climb.Ran {
		for _, block := range blocks {
			c.Costs.Statements = append(c.Costs.Statements, c.sides[side].blocks[block].statements...)
		}
	}

	var written gotest.Written
	var files [2][][]byte
	for _, n := range nominees {
		w, texts := c.benchmarkOf(ctx, n, climb.Old)
		if slices.ContainsFunc(written.Workloads, func(other gotest.Workload) bool { return other.Name == w.Name }) {
			continue // one program has lost both time and memory
		}
		written.Workloads = append(written.Workloads, w)
		for side, text := range texts {
			files[side] = append(files[side], text)
		}
	}
	overlay := func(side int) project.Overlay {
		o := project.Overlay{Files: map[string][]byte{}, Wall: append([]string{"MALLOC_ARENA_MAX=1"}, c.walls.test...)}
		for path, text := range c.sides[side].TestFiles(files[side], c.tables[side].Borrowed) {
			o.Files[disk.Relative(c.sides[side].Package.Dir, path)] = text
		}
		return o
	}
	if nominees != nil {
		written.Old, written.New = c.Old.With(overlay(prog.Old)), c.New.With(overlay(prog.New))
		c.Costs.Written = append(c.Costs.Written, written)
	}
}

// benchmarkOf gives a nominee's file in each side's names.
func (c *comparison) benchmarkOf(ctx context.Context, n cost.Nominee, old host.Runner) (w gotest.Workload, files [2][]byte) {
	largest := n.Programs[len(n.Programs)-1]
	w = gotest.Workload{Source: record.FromSearch, Function: n.Function.Label, Changed: c.isChanged(prog.PlainName(n.Function.Label)), Calls: cost.Repeats(largest), Sizes: n.Sizes}
	names, programs := []string{gotest.Loss}, slices.Clone(n.Programs)
	if n.Sizes != nil {
		names = nil
		for _, size := range n.Sizes {
			names = append(names, fmt.Sprint("n=", size))
		}
	}
	if n.Gain != nil {
		names, programs = append(names, gotest.Gain), append(programs, n.Gain)
	}
	printers := c.printers()
	var bodies [2]strings.Builder
	for i, p := range programs {
		ran, _ := host.Ask(ctx, old, p, time.Second) // for the steps that it omits
		for side := range printers {
			call, loop := loopOf(&printers[side], p, ran.Steps)
			fmt.Fprintf(&bodies[side], "b.Run(%q, func(b *testing.B) {\nb.ReportAllocs()\n%s\n})\n", names[i], loop)
			if names[i] == gotest.Gain {
				w.Gain = human.Shorten(call, longestCall)
			} else {
				w.Call = human.Shorten(call, longestCall)
			}
		}
	}
	w.Name = gotest.Name(c.New.Dir, w.Function, c.Path+w.Call)
	comment := fmt.Sprintf("// petri check wrote this benchmark of %s, which costs more in %s than in %s.",
		w.Function, human.Printable(c.New.Side.Name), human.Printable(c.Old.Side.Name))
	for side := range files {
		test := oracle.Test{Printer: &printers[side], Body: strings.TrimSpace(bodies[side].String())}
		files[side] = test.Benchmark(w.Name, comment)
	}
	w.File = files[prog.New]
	return w, files
}

// longestCall fits on a line of a result file. The benchmark has all of it.
const longestCall = 2000

// loopOf gives a program as a user would write it, and in a benchmark's loop.
func loopOf(p *prog.Printer, program worker.Program, ran []worker.Outcome) (call, loop string) {
	p.Locals = nil
	call = prog.ForReading(strings.Join(p.Script(program, ran, prog.Focus{}).Lines, "\n"))
	// The compiler may drop a call whose result is not used.
	var focus prog.Focus
	if last := program[len(program)-1]; len(p.API.Functions[last.Func].Results) > 0 && last.Times <= 1 {
		focus.Slot = last.ID
	}
	p.Locals = nil
	script := p.Script(program, ran, focus)
	lines := slices.Concat(p.Locals, script.Lines)
	p.Locals = nil
	if script.Variable != "" {
		p.Use("runtime")
		lines = append(lines, "runtime.KeepAlive("+script.Variable+")")
	}
	return call, "for n := 0; n < b.N; n++ {\n" + strings.Join(lines, "\n") + "\n}"
}
