package why

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Search explains a gate's worst rows.
type Search struct {
	*gotest.Subject
	// Budget is the time of all its experiments together. The profiles come on top.
	Budget time.Duration
	// MostRows, if it is set, is how many get a search of their own, in place of three.
	MostRows int
	// EveryChange explains all the rows that changed, gains too.
	EveryChange bool
	// Written is set for benchmarks that petri has written. They may be confined, so they get no profiles.
	Written bool
}

// An inquiry is what the rows of one search share.
type inquiry struct {
	Search
	entry     race.Entry
	out       string
	rows      int
	decisions map[*project.Package]*[]build.Decision
	benches   map[*project.Package]*bench
	workbench *project.Workbench
}

// explaining is the work on one row.
type explaining struct {
	*inquiry
	row   gate.Row
	place int
	// sides are the new and the old, and times theirs.
	times    []float64
	sides    []*gotest.Benchmark
	evidence Evidence
	graph    *flame.Study

	bench  *bench
	trials map[string]trial
	raced  int
	cause  cause
}

// Explain takes the rows from the worst, and tries each cause that it finds on all the others.
func (s Search) Explain(ctx context.Context, e race.Entry, c gate.Comparison) {
	mostSearches := cmp.Or(s.MostRows, 3)
	changed := slices.DeleteFunc(c.ChangedFirst().Rows, func(row gate.Row) bool {
		return !row.Fails() && !(s.EveryChange && row.Lead().Gated)
	})
	q := &inquiry{Search: s, entry: e, out: e.Out, rows: len(changed), decisions: map[*project.Package]*[]build.Decision{}, benches: map[*project.Package]*bench{}}
	defer q.removeWorkbench()
	searches := 0
	for i, row := range changed {
		if row.Samples[1].Why != nil || searches == mostSearches && !s.EveryChange || ctx.Err() != nil {
			continue
		}
		searches++
		s.Progress(race.Progress{Phase: "finding out why", Done: i, Total: len(changed), Detail: row.Name})
		x := q.begin(row, i)
		row.Samples[1].Why = x.gather(ctx)
		q.spend(ctx, func(ctx context.Context) {
			x.cause = x.prove(ctx, row.Samples[1].Why)
			for j := i + 1; j < len(changed); j++ {
				if other := changed[j].Samples[1]; other.Why == nil {
					other.Why = q.begin(changed[j], j).follow(ctx, x)
				}
			}
		})
	}
}

// spend gives some work what is left of the budget.
func (q *inquiry) spend(ctx context.Context, work func(context.Context)) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, q.Budget)
	defer cancel()
	work(ctx)
	q.Budget -= time.Since(start)
}

func (q *inquiry) begin(row gate.Row, place int) *explaining {
	x := &explaining{inquiry: q, row: row, place: place, trials: map[string]trial{}}
	x.sides = []*gotest.Benchmark{q.Benchmark(row.Samples[1]), q.Benchmark(row.Samples[0])}
	x.evidence = Evidence{Unit: row.Lead().Unit, Lines: q.Change.Lines, Gain: row.Lead().Verdict == judge.Improvement}
	if row.New != nil && row.Change != nil { // the new side's own median has the machine's drift in it
		x.times = []float64{row.Old.Median * (1 + *row.Change/100), row.Old.Median}
		x.evidence.Loss = math.Abs(x.times[0] - x.times[1])
	}
	if !record.IsCount(x.evidence.Unit) && x.evidence.Loss > 0 {
		x.evidence.Unit = record.Time // which a rate, too, comes down to
	}
	pkg := x.sides[0].Pkg
	if q.benches[pkg] == nil {
		q.benches[pkg] = &bench{Patch: q.Change.PatchOf(x.sides[1].Pkg.Package, pkg.Package, q.Runs != nil), workbench: q.openWorkbench, closures: map[string][]*change.Hunk{}}
	}
	x.bench = q.benches[pkg]
	return x
}

// openWorkbench makes one when it is first needed, since a change of one part needs none.
func (q *inquiry) openWorkbench(ctx context.Context) (w *project.Workbench, err error) {
	if q.workbench != nil {
		return q.workbench, nil
	}
	w, err = q.NewWorkbench(ctx)
	if err == nil {
		q.workbench = w
	}
	return w, err
}

func (q *inquiry) removeWorkbench() {
	if q.workbench != nil {
		q.workbench.Remove()
	}
}

// command is the petri profile that shows the most of this regression.
func (x *explaining) command() string {
	if x.Runs != nil || x.Written {
		return ""
	}
	b := x.sides[0]
	words := []string{"petri", "profile", b.Pkg.Folder(), "--bench", b.Pattern(), "--against", x.Against}
	if mode := map[string]string{record.Work: "work", record.Allocs: "allocs", record.Bytes: "mem"}[x.evidence.Unit]; mode != "" {
		words = append(words, "--mode", mode)
	}
	if b.Cores != runtime.NumCPU() {
		words = append(words, "--cpu", fmt.Sprint(b.Cores))
	}
	if x.Tags != "" {
		words = append(words, "--tags", x.Tags)
	}
	if x.SameTests {
		words = append(words, "--same-tests")
	}
	if x.Arguments != nil {
		words = append(append(words, "--"), x.Arguments...)
	}
	return shellquote.Join(words...)
}
