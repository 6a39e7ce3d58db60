// Package race schedules samples so that drift in the machine favours nobody,
// and so that time goes where the doubt is.
//
// A round is one sample of each arm of a group. A block is a group's rounds on
// one layout of the code, and is one observation. For each layout the race links
// every program once, runs the duets on all cores, and then runs what needs the
// machine to itself. After that, each group drops the arms whose contrasts are settled.
package race

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Options say how long a race goes on, and how it takes its samples.
type Options struct {
	// Rounds fixes their number. If it is 0, a group stops when it is settled, or
	// when its samples have taken Budget.
	Rounds int
	Budget time.Duration
	// Total, if it is not 0, is the time after which only the groups that show a loss go on.
	Total time.Duration
	// Precision, if it is not 0, is how close to its estimate a change's interval has to come, as a fraction.
	Precision float64
	// SampleTime is as in a record.Setup, and so is Fitted.
	SampleTime time.Duration
	Fitted     bool
	Seed       uint64
	// Limit is the longest that a process may take, or 0.
	Limit time.Duration
	// OneLayout does not link again, which only times need.
	OneLayout bool
	// Duets is nil if there are only pairs.
	Duets    *Duets
	Progress func(Progress)
	// Announce, if it is set, hears of a row that has changed while others are still racing.
	Announce func(news string)
	// Now is the clock by which links are weighed against rounds.
	Now func() time.Time
}

// A Race fills the rows of some groups with samples.
type Race struct {
	Entry
	// Way is record.Pairs, which gives way to any Duets where they are faithful, or record.Counts.
	Way    record.Sampling
	Groups []*Group
	// Save is called now and then, and at any end. The rows then hold whole rounds only.
	Save func() error

	random         *rand.Rand
	began, savedAt time.Time
	layouts        int
	// suspect is the last group to have gone ahead of the others, and suspects counts those.
	suspect  *Group
	suspects int
	// clashes counts, for each program, the groups that failed in a duet.
	clashes map[Program]int
}

// Measures reports whether the samples of a race's Way have a unit.
func Measures(way record.Sampling, unit string) bool {
	return (way == record.Counts) == (unit == record.Work)
}

// usableCores follows a CPU quota. It is read before any duet raises GOMAXPROCS.
var usableCores = runtime.GOMAXPROCS(0)

func (r *Race) warn(format string, args ...any) { r.Newest().Warn(format, args...) }

// fixedBlocks is the most layouts among which a fixed number of rounds is shared.
const fixedBlocks = 24

// Start runs the race. The urgent groups have the machine to themselves until they end.
func (r *Race) Start(ctx context.Context) (err error) {
	for _, g := range r.Groups {
		g.arms = r.Arms(r.Way, g.Rows...)
	}
	r.begin()
	r.began = r.Now()
	r.Groups = slices.DeleteFunc(r.Groups, func(g *Group) bool { return g.arms == nil })
	for _, wave := range r.waves() {
		for i := 0; i < len(wave) && err == nil; i++ {
			r.Progress(Progress{Phase: "sizing the samples", Done: i, Total: len(wave), Detail: shortTitle(wave[i].arms[0].Row)})
			err = r.prepare(ctx, wave[i])
		}
		for err == nil && (len(r.live()) > 0 || r.resume()) {
			err = r.layout(ctx)
		}
	}
	return cmp.Or(r.save(), err)
}

func (r *Race) begin() {
	r.random = rand.New(rand.NewPCG(r.Seed, 0))
	r.clashes = map[Program]int{}
	for _, g := range r.Groups {
		g.race = r
		g.duets = duetSampler{Group: g}
		g.duets.reset()
		g.random = rand.New(rand.NewPCG(r.random.Uint64(), 0))
		for _, a := range g.arms {
			a.earlier = *a.Row
		}
	}
}

func (r *Race) prepare(ctx context.Context, g *Group) error {
	g.running = slices.Clone(g.arms)
	for _, a := range g.arms {
		err := r.prepareArm(ctx, g, a)
		if failure, failed := errors.AsType[*record.Failure](err); failed {
			g.fail(a, failure)
		} else if err != nil {
			g.running = nil
			return err
		}
	}
	if g.SameWork {
		g.shareWork()
	}
	if r.Fitted {
		g.startLongCheck()
	}
	g.prepared = true
	if len(g.running) > 1 && r.outlastsBudget(g.running) {
		r.warn("%s takes %s for one sample, so it gets only the fewest rounds that can settle it; a larger --budget allows more",
			g.running[0].Row.Title(), human.Time(float64(g.running[0].sampleTime())))
	}
	return nil
}

func (r *Race) prepareArm(ctx context.Context, g *Group, a *Arm) error {
	if a.Prepare != nil {
		err := a.Prepare(ctx)
		if err != nil {
			return err
		}
	}
	if first := g.arms[0]; a != first && first.Row.Ran() && !g.touched() { // the same code has the same pace
		a.pace, a.runs, a.Kind, a.Row.Cold = first.pace, first.runs, first.Kind, first.Row.Cold
		return nil
	}
	return r.size(ctx, a, g.firstLength(a))
}

func (r *Race) live() []*Group {
	return slices.DeleteFunc(slices.Clone(r.Groups), func(g *Group) bool { return len(g.running) == 0 })
}

// layout gives every group that is due one block.
func (r *Race) layout(ctx context.Context) error {
	groups := r.due()
	r.random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	start := r.Now()
	err := r.shuffleCode(ctx, groups)
	if err == nil {
		err = r.sample(ctx, groups, r.Now().Sub(start))
	}
	if err != nil {
		return err
	}
	for _, g := range groups {
		g.review()
		if r.Total > 0 && r.Now().Sub(r.began) > r.Total {
			g.abandon()
		}
	}
	for _, g := range groups {
		if len(g.running) == 0 && r.ended() < len(r.Groups) {
			r.announce(g)
		}
	}
	return r.saveNowAndThen()
}

func (r *Race) announce(g *Group) {
	if r.Announce == nil || g.gate() == nil || g.announced {
		return
	}
	g.publish()
	if news := g.gate().News(); news != "" {
		r.Announce(news)
		g.announced = true
	}
}

// shuffleCode gives every running program a new layout. All get the same seed,
// so that code which has not changed mostly lands alike.
func (r *Race) shuffleCode(ctx context.Context, groups []*Group) error {
	seed := 1 + r.random.Uint32N(1<<31-1)
	var links errgroup.Group
	links.SetLimit(usableCores)
	seen := map[Program]bool{nil: true}
	for _, g := range groups {
		for _, a := range g.running {
			if !seen[a.Program] && !r.OneLayout {
				seen[a.Program] = true
				links.Go(func() error { return a.Program.Shuffle(ctx, seed) })
			}
		}
	}
	if len(seen) > 1 {
		r.layouts++
	}
	return links.Wait()
}

// addControl needs a round to know the fastest arm by, and starts that block again.
func (r *Race) addControl(g *Group) {
	hasOne := slices.ContainsFunc(g.arms, func(a *Arm) bool { return a.Row.Role == record.Control })
	if hasOne || g.SameWork || g.blocks() != 1 {
		return
	}
	if control := g.control(); control != nil {
		g.arms = append(g.arms, control)
		g.running = append(g.running, control)
		g.rewind(0)
		r.Newest().Add(control.Row)
	}
}

func (r *Race) save() error {
	for _, g := range r.Groups {
		g.publish()
	}
	r.savedAt = r.Now()
	return r.Save()
}

func (r *Race) saveNowAndThen() error {
	const interval = 2 * time.Second
	if r.Now().Sub(r.savedAt) < interval {
		return nil
	}
	return r.save()
}
