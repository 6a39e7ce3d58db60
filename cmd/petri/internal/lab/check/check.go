// Package check asks all questions of one change: is it wrong, racy or slower?
//
// It is thin. It lays the sides out once, shares a budget among the stages that bench and verify
// have, and adds the race of the benchmarks that petri writes itself; see slowdowns.go.
package check

import (
	"cmp"
	"context"
	"path"
	"runtime"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/why"
	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify"
)

// A Request says what to check. Without Against or any pattern, it takes the whole of the current branch.
type Request struct {
	experiment.Experiment
	Packages gotest.Options
	// Whole is the time for all of it, but for builds and the project's own tests.
	Whole time.Duration
	// Why also looks for the cause of a slowdown, in what is left of the total unless there is a WhyBudget.
	Why       bool
	WhyBudget time.Duration
	// Unconfined is as in verify.
	Unconfined bool
}

// The shares of the total, in percent. A stage that is done sooner leaves its time to the rows and to why.
const searchShare, climbShare, weighShare, raceShare = 30, 10, 15, 15

// Rows are chosen to fill rowsShare. Those that are still open at rowsLimit stop, unless they show a loss.
const rowsShare, rowsLimit = 40, 60

// leastLimit lets a few rows be found and decided on a busy machine, however small the budget.
const leastLimit = 20 * time.Second

// rowTime is about what a quick row takes of the budget.
const rowTime = 2 * time.Second

// A checker makes one check. It is the subject of a gate.
type checker struct {
	*Request
	rows *gotest.Subject
	// found is saved with the gate, and nominees have yet to be raced.
	found    *record.Check
	nominees []gotest.Written
	began    time.Time
}

// Run returns a result whenever there is one, also beside an error.
func (r Request) Run(ctx context.Context) (*experiment.Result, error) {
	err := r.scope(ctx)
	if err != nil {
		return nil, err
	}
	s := &checker{Request: &r, found: &record.Check{Slowdowns: []record.Slowdown{}}}
	x := r.Experiment
	x.Total = max(s.share(rowsLimit), leastLimit)
	return x.Run(ctx, s)
}

func (s *checker) share(percent int) time.Duration { return s.Whole * time.Duration(percent) / 100 }

// Enter compares results first, since a wrong answer has no speed. It then chooses the rows, and weighs the tests.
func (s *checker) Enter(ctx context.Context, e race.Entry) error {
	p, err := project.Open(ctx, s.Packages.Options, e.Scratch, e.Out)
	if err != nil {
		return err
	}
	// The range may accept more.
	rules := e.Policy.Policy
	rules.Accept = slices.Concat(rules.Accept, p.Range.Accepted)
	parts := len(p.Change.Parts())
	search := &verify.Request{
		Budget: s.longestSearch(parts), Least: s.searchTime(parts), Climb: min(s.share(climbShare), s.searchTime(parts)),
		Cores: runtime.GOMAXPROCS(0), Seed: s.Seed,
		Tests: true, Races: true, Timeout: s.Packages.Limit, Unconfined: s.Unconfined, Out: e.Out, Scratch: e.Scratch, Progress: s.Packages.Progress,
	}
	search.Policy, _ = policy.New(rules) // the range has checked its patterns
	s.found.Parts = parts
	e.Newest().Check = s.found
	e.Newest().Verification, err = search.Run(ctx, p)
	if err != nil {
		return err
	}
	if v := e.Newest().Verification; v.Accuses() && s.Announce != nil {
		s.Announce(findings.Headline(v))
	}

	s.rows = &gotest.Subject{Suite: gotest.On(p, s.Packages, e.Scratch), Key: record.DefaultKey, MostRows: s.mostRows(p)}
	s.rows.FindLimit = max(s.Whole/3, leastLimit)
	s.rows.RowsLimit = max(s.share(rowsShare), 2*rowTime)
	s.rows.Counting = e.Policy.MayGate(record.Work)
	err = s.rows.Enter(ctx, e)
	if err != nil {
		return err
	}
	s.found.Untimed = s.rows.Untimed
	s.nominees = search.Costs.Written
	s.found.Calls = search.Costs.Calls
	s.rows.Credit(search.Costs.Statements)
	s.weighTests(ctx, p, e)
	s.began = time.Now()
	return ctx.Err()
}

// searchTime is what a search gets even if it does not advance. It is shorter for a small change.
func (s *checker) searchTime(parts int) time.Duration {
	const least, each = 3 * time.Second, time.Second
	return min(s.share(searchShare), least+each*time.Duration(parts))
}

// longestSearch is what it gets if it keeps advancing.
func (s *checker) longestSearch(parts int) time.Duration {
	const leastShare, eachShare = 10, 5
	return max(s.searchTime(parts), s.share(min(searchShare, leastShare+eachShare*parts)))
}

// mostRows are fewer for a small change too. Rows that run the same few statements mostly share one verdict.
func (s *checker) mostRows(p *project.Project) int {
	const least, each = 2, 2
	minutes := max(1, int(s.Whole/time.Minute))
	return min(int(max(least, s.share(rowsShare)/rowTime)), minutes*(least+each*len(p.Change.Parts())))
}

// weighTests takes the packages that hold a part first, and those that only import one for as long as time lasts.
func (s *checker) weighTests(ctx context.Context, p *project.Project, e race.Entry) {
	const mostNominees, leastGrowth = 6, 1.25
	twins := slices.DeleteFunc(p.Twins(p.Old, p.New), func(t project.Twin) bool {
		return t.Old == nil || t.New == nil || len(p.Change.Parts()) == 0 || !p.Change.Reaches(t.Old.Package, t.New.Package)
	})
	distance := func(t project.Twin) int {
		if slices.ContainsFunc(p.Change.Parts(), func(part *change.Part) bool { return path.Dir(part.File) == p.New.Relative(t.New.Dir) }) {
			return 0
		}
		return len(t.New.Parts)
	}
	slices.SortStableFunc(twins, func(a, b project.Twin) int { return distance(a) - distance(b) })
	start := time.Now()
	for i, t := range twins {
		if i > 0 && distance(t) > 0 && time.Since(start) > s.share(weighShare) || ctx.Err() != nil {
			return
		}
		weighing, err := s.rows.Weigh(ctx, t, s.share(weighShare))
		if err != nil {
			e.Newest().Warn("the tests of %s were not weighed: %s", t.Path, child.Quote("", "%s", err.Error()))
		}
		s.found.Tests += len(weighing.Tests)
		grown := slices.DeleteFunc(weighing.Tests, func(t gotest.Test) bool { return t.Growth() < leastGrowth })
		slices.SortStableFunc(grown, func(a, b gotest.Test) int { return cmp.Compare(b.Growth(), a.Growth()) })
		if len(grown) > 0 {
			s.nominees = append(s.nominees, weighing.Write(grown[:min(len(grown), mostNominees)]))
		}
	}
}

// Conclude follows the race of the project's own rows.
func (s *checker) Conclude(ctx context.Context, e race.Entry, c gate.Comparison) {
	s.rows.Settle(c)
	explainSlowdowns := s.findSlowdowns(ctx, e)
	if !s.Why {
		return
	}
	left := max(s.share(100-searchShare-climbShare-weighShare)-time.Since(s.began), s.share(raceShare))
	if c.Regressions > 0 {
		why.Search{Subject: s.rows, Budget: cmp.Or(s.WhyBudget, left), MostRows: 1}.Explain(ctx, e, c)
		left = s.share(raceShare)
	}
	explainSlowdowns(cmp.Or(s.WhyBudget, left))
}
