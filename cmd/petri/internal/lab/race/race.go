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
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// Options say how long a race goes on, and how it takes its samples.
type Options struct {
	// Rounds fixes their number. If it is 0, a group stops when it is settled, or
	// when its samples have taken Budget.
	Rounds int
	Budget time.Duration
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
	// Now is the clock by which links are weighed against rounds.
	Now func() time.Time
}

// A Race fills the rows of some groups with samples.
type Race struct {
	Options
	Groups []*Group
	// AddControl hears of a row that the race has made.
	AddControl func(*record.Row)
	Warn       func(string)
	// Save is called now and then, and at any end. The rows then hold whole rounds only.
	Save func() error

	random  *rand.Rand
	savedAt time.Time
	// linking and sampling are how long those took on the last layout.
	linking, sampling time.Duration
	// clashes counts, for each program, the groups that failed in a duet.
	clashes map[Program]int
}

// fixedBlocks is the most layouts among which a fixed number of rounds is shared.
const fixedBlocks = 24

// Start runs the race.
func (r *Race) Start(ctx context.Context) error {
	r.random = rand.New(rand.NewPCG(r.Seed, 0))
	r.clashes = map[Program]int{}
	err := r.prepare(ctx)
	for err == nil && len(r.live()) > 0 {
		err = r.layout(ctx)
	}
	return cmp.Or(r.save(), err)
}

func (r *Race) prepare(ctx context.Context) error {
	for i, g := range r.Groups {
		r.Progress(Progress{"sizing the samples", i, len(r.Groups), g.Arms[0].Row.Title()})
		g.random = rand.New(rand.NewPCG(r.random.Uint64(), 0))
		g.running = slices.Clone(g.Arms)
		for _, a := range g.Arms {
			a.earlier = *a.Row
			err := r.size(ctx, a)
			if failure, failed := errors.AsType[*record.Failure](err); failed {
				g.fail(a, failure)
			} else if err != nil {
				return err
			}
		}
		if g.SameWork {
			g.shareWork()
		}
		if r.Fitted {
			g.startLongCheck()
		}
		g.alone.finding = pending
	}
	return nil
}

func (r *Race) live() []*Group {
	return slices.DeleteFunc(slices.Clone(r.Groups), func(g *Group) bool { return len(g.running) == 0 })
}

// layout gives every live group one block.
func (r *Race) layout(ctx context.Context) error {
	groups := r.live()
	r.random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	r.Progress(r.progress())
	start := r.Now()
	err := r.shuffleCode(ctx, groups)
	if err != nil {
		return err
	}
	r.linking = r.Now().Sub(start)

	var duets, others []*Group
	for _, g := range groups {
		r.chooseSampler(g)
		if g.inDuets {
			duets = append(duets, g)
		} else {
			others = append(others, g)
		}
	}
	err = r.sample(ctx, duets, others)
	if err != nil {
		return err
	}
	r.sampling = r.Now().Sub(start) - r.linking
	for _, g := range r.live() {
		r.review(g)
	}
	return r.saveNowAndThen()
}

// shuffleCode gives every running program a new layout. All get the same seed,
// so that code which has not changed mostly lands alike.
func (r *Race) shuffleCode(ctx context.Context, groups []*Group) error {
	seed := 1 + r.random.Uint32N(1<<31-1)
	var links errgroup.Group
	links.SetLimit(runtime.NumCPU())
	seen := map[Program]bool{nil: true}
	for _, g := range groups {
		for _, a := range g.running {
			if !seen[a.Program] && !r.OneLayout {
				seen[a.Program] = true
				links.Go(func() error { return a.Program.Shuffle(ctx, seed) })
			}
		}
	}
	return links.Wait()
}

// chooseSampler is asked for every block, since a ladder's arms become alike as
// its slow ones stop.
func (r *Race) chooseSampler(g *Group) {
	if r.Duets == nil || g.final {
		return
	}
	if len(g.running) == 1 {
		if g.inDuets && g.alone.finding == pending {
			g.leaveDuets("")
		}
		g.inDuets = false
		return
	}
	reason := r.whyNoDuet(g.running)
	if reason != "" && g.inDuets {
		g.leaveDuets(reason)
	}
	g.noDuet = reason
	g.inDuets = reason == ""
}

// sample gives each group its block. The groups take their rounds in turn.
func (r *Race) sample(ctx context.Context, duets, others []*Group) error {
	began := r.Now()
	err := r.each(duets, others, func(g *Group, s Sampler) error { return g.startBlock(ctx, s) })
	for _, g := range duets {
		if err == nil && g.inDuets && g.alone.finding == pending {
			err = g.checkAlone(ctx)
		}
	}
	for _, g := range slices.Concat(duets, others) {
		r.addControl(g)
	}
	for err == nil {
		// Once few groups are left, a layout costs more than their rounds do.
		cheap := r.Now().Sub(began) < r.linking/2
		duets = slices.DeleteFunc(duets, func(g *Group) bool { return !g.inDuets || !r.wantsMore(g, cheap) })
		others = slices.DeleteFunc(others, func(g *Group) bool { return !r.wantsMore(g, cheap) })
		if len(duets)+len(others) == 0 {
			break
		}
		err = cmp.Or(r.saveNowAndThen(), r.each(duets, others, func(g *Group, s Sampler) error { return g.extendBlock(ctx, s) }))
	}
	return err
}

// each does the duets' work on all cores, and then that of the others in turn.
func (r *Race) each(duets, others []*Group, work func(*Group, Sampler) error) error {
	errs := make([]error, len(duets))
	var cores errgroup.Group
	var clashing sync.Mutex
	// Two clashes are likely in TestMain, and then each try may hang.
	clashes := func(g *Group, more int) bool {
		clashing.Lock()
		defer clashing.Unlock()
		r.clashes[g.running[0].Program] += more
		return r.clashes[g.running[0].Program] > 1
	}
	for i, g := range duets {
		if i == 0 {
			cores.SetLimit(r.Duets.Cores)
		}
		cores.Go(func() error {
			errs[i] = errBeside
			if !clashes(g, 0) {
				errs[i] = work(g, r.Duets.Sampler)
			}
			if errors.Is(errs[i], errBeside) {
				clashes(g, 1)
			}
			return nil
		})
	}
	cores.Wait()
	for i, g := range duets {
		if errors.Is(errs[i], errBeside) {
			g.leaveDuets(exclusive)
		} else if errs[i] != nil {
			return errs[i]
		}
	}
	for _, g := range others {
		r.Progress(r.progress())
		err := work(g, pairs{})
		if err != nil {
			return err
		}
	}
	return nil
}

// wantsMore reports whether a group's block needs another round. One is enough,
// unless more are cheap, or the budget would outlast the plan's blocks.
func (r *Race) wantsMore(g *Group, cheap bool) bool {
	switch {
	case len(g.running) == 0 || g.blocks() == 0:
		return false
	case r.Rounds > 0:
		return g.taken < r.Rounds*g.blocks()/min(r.Rounds, fixedBlocks)
	case len(g.running) < 2 || g.blocks() <= g.Plan.First() || g.spent >= r.Budget || r.OneLayout:
		return false
	}
	share := (r.Budget - g.spentBefore) / time.Duration(max(1, g.Plan.Last()-g.blocks()+1))
	return cheap || g.lastRound > 0 && g.spent-g.spentBefore+g.lastRound <= share
}

// review weighs a group's checks, and then its results.
func (r *Race) review(g *Group) {
	if g.blocks() == 0 {
		return
	}
	if g.inDuets && g.alone.finding == pending && len(g.running) > 1 {
		g.alone.finding = g.weighRunsAlone()
		reason := g.whyUnfaithful(r.Duets.Coarse)
		switch {
		case reason == "":
		case r.Duets.Forced && reason != exclusive:
			g.alone.finding = agrees
			r.Warn(g.Arms[0].Row.Title() + " " + reason + ", so its duets may mislead; --sampler auto would use pairs")
		default:
			g.leaveDuets(reason)
			return
		}
	}
	if g.long.finding == pending && len(g.long.other) > 0 {
		var cold bool
		g.long.finding, cold = g.weighLongRuns()
		if g.long.finding == disagrees {
			g.lengthen(cold)
			return
		}
		if g.long.finding == agrees && g.tooNoisyForLongRuns() {
			r.Warn("pairs are too noisy here to rule out a slow path that is too rare for a short sample; " +
				"--sample-time 500ms would meet it")
		}
	}
	if r.Rounds == 0 {
		g.review(r.Budget)
	} else if g.taken >= r.Rounds {
		g.running = nil
	}
}

// addControl needs a round to know the fastest arm by, and starts that block again.
func (r *Race) addControl(g *Group) {
	hasOne := slices.ContainsFunc(g.Arms, func(a *Arm) bool { return a.Row.Role == record.Control })
	if hasOne || r.AddControl == nil || g.blocks() != 1 {
		return
	}
	if control := g.control(); control != nil {
		g.Arms = append(g.Arms, control)
		g.running = append(g.running, control)
		g.rewind(0)
		r.AddControl(control.Row)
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
