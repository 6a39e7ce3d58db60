// Package race schedules samples so that drift in the machine favours nobody,
// and so that time goes where the doubt is.
//
// A round takes one sample of each contestant in a heat, back to back. A block
// is some rounds on one layout of the code. Heats take turns within a block,
// and after it each drops the contestants whose verdict is sure.
package race

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Race fills its fields with samples.
type Race struct {
	// Base is nil without a revision to race against. With one, both setups
	// share a Gate. The tree's setup has the seed and the sample time.
	Tree, Base *Field
	// Rounds fixes their number. If it is 0, a heat stops when it is decided,
	// or after Budget.
	Rounds int
	Budget time.Duration
	// Built is how long the first builds took. The heats share it, like later links.
	Built time.Duration

	// Save keeps the fields as they stand. They hold only whole rounds.
	Save     func() error
	Progress func(Progress)
	Now      func() time.Time

	heats   []*heat
	random  *rand.Rand
	savedAt time.Time
	// inBlocks is false if each round counts alone.
	inBlocks bool
}

// fixedBlocks is the most layouts among which a fixed number of rounds is shared.
const fixedBlocks = 24

// Start runs the race. Even after an error, it has saved the finished rounds.
func (r *Race) Start(ctx context.Context) error {
	r.prepare()
	if r.Base != nil && r.Rounds > 0 {
		tests := r.Tree.Setup.Gate.Tests
		if needed := stats.SamplesNeeded(tests); r.Rounds < needed && tests > 0 {
			return fmt.Errorf("too few samples: a test of %s needs --rounds %d or more", human.Count(tests, "row"), needed)
		}
	}
	err := r.run(ctx)
	if err != nil && r.Tree.Setup.Rounds == 0 {
		return err
	}
	return cmp.Or(r.Save(), err)
}

func (r *Race) fields() []*Field {
	if r.Base == nil {
		return []*Field{r.Tree}
	}
	return []*Field{r.Tree, r.Base}
}

func (r *Race) prepare() {
	r.random = rand.New(rand.NewPCG(r.Tree.Setup.Seed, 0))
	layouts := slices.ContainsFunc(r.Tree.Contestants, func(c *Contestant) bool { return c.Program != nil })
	r.inBlocks = layouts || r.Rounds == 0
	for _, f := range r.fields() {
		f.Setup.Layouts = layouts
		if r.Rounds == 0 {
			f.Setup.Budget = r.Budget
		}
	}
	if r.Base == nil {
		r.heats = ladderHeats(r.Tree)
	} else {
		r.heats = gateHeats(r.Tree, r.Base)
	}
}

func (r *Race) run(ctx context.Context) error {
	for i, h := range r.heats {
		r.Progress(Progress{"sizing the samples", i, len(r.heats), h.rows[0].Title()})
		h.spent = min(r.Built/time.Duration(len(r.heats)), r.Budget/10) // an empty build cache must not cost the samples
		err := r.size(ctx, h)
		if err != nil {
			return err
		}
		h.overhead = h.spent
	}
	for block := 0; len(r.live()) > 0; block++ {
		err := r.shuffleCode(ctx)
		if err == nil {
			err = r.block(ctx, block)
		}
		if err != nil {
			return err
		}
		for _, h := range r.live() {
			if r.Rounds == 0 {
				h.review(block+1, r.Budget)
			} else if h.rounds == r.Rounds {
				h.running = nil
			}
		}
	}
	return nil
}

func (r *Race) live() []*heat {
	return slices.DeleteFunc(slices.Clone(r.heats), func(h *heat) bool { return len(h.running) == 0 })
}

// shuffleCode gives every running program a new layout. Both revisions get the
// same seed, so that code which has not changed mostly lands alike.
func (r *Race) shuffleCode(ctx context.Context) error {
	seed := 1 + r.random.Uint32N(1<<31-1)
	var links errgroup.Group
	links.SetLimit(runtime.NumCPU())
	seen := map[Program]bool{nil: true}
	start, heats := r.Now(), r.live()
	for _, h := range heats {
		for _, c := range h.running {
			if !seen[c.Program] {
				seen[c.Program] = true
				links.Go(func() error { return c.Program.Shuffle(ctx, seed) })
			}
		}
	}
	err := links.Wait()
	share := r.Now().Sub(start) / time.Duration(len(heats))
	for _, h := range heats {
		h.spent += share
		h.overhead += share
	}
	return err
}

// block lets the heats take rounds in turn, until each has had its share.
func (r *Race) block(ctx context.Context, block int) error {
	heats, start := r.live(), map[*heat]time.Duration{}
	for _, h := range heats {
		start[h] = h.spent
	}
	hadEnough := func(h *heat) bool {
		if r.Rounds == 0 {
			return h.spent-start[h] >= h.blockTime(block, r.Budget)
		}
		return h.rounds >= r.Rounds*(block+1)/min(r.Rounds, fixedBlocks)
	}
	for len(heats) > 0 {
		r.random.Shuffle(len(heats), func(i, j int) { heats[i], heats[j] = heats[j], heats[i] })
		for _, h := range heats {
			r.Progress(r.progress(h))
			err := r.round(ctx, h, block)
			if err != nil {
				return err
			}
		}
		err := r.saveNowAndThen()
		if err != nil {
			return err
		}
		heats = slices.DeleteFunc(heats, func(h *heat) bool { return len(h.running) == 0 || hadEnough(h) })
	}
	return nil
}

// round takes one sample of each contestant, and keeps them only if it finishes.
// Every second round runs in reverse, so that going first is shared evenly.
func (r *Race) round(ctx context.Context, h *heat, block int) error {
	if h.rounds%2 == 0 {
		r.random.Shuffle(len(h.running), func(i, j int) { h.running[i], h.running[j] = h.running[j], h.running[i] })
	} else {
		slices.Reverse(h.running)
	}
	err := r.sampleAll(ctx, h, h.running, block)
	if err != nil {
		return err
	}
	h.rounds++
	for _, f := range r.fields() {
		f.Setup.Rounds = max(f.Setup.Rounds, h.rounds)
	}
	if h.rounds > 1 || r.Base != nil {
		return nil
	}
	control := h.control()
	if control == nil {
		return nil
	}
	r.Tree.Rows, h.running = append(r.Tree.Rows, control.Row), append(h.running, control)
	return r.sampleAll(ctx, h, []*Contestant{control}, block)
}

func (r *Race) sampleAll(ctx context.Context, h *heat, contestants []*Contestant, block int) error {
	taken := map[*record.Row]record.Sample{}
	for _, c := range contestants {
		sample, _, err := r.take(ctx, h, c, c.runs)
		if err == nil {
			taken[c.Row] = sample
		} else if c.Row.Failure == nil {
			return err
		}
	}
	for row, sample := range taken {
		row.Samples = append(row.Samples, sample)
		if r.inBlocks && len(row.Blocks) == block {
			row.Blocks = append(row.Blocks, 0)
		}
		if r.inBlocks {
			row.Blocks[block]++
		}
	}
	h.dropFailed()
	return nil
}

// take charges a sample to the heat, and puts a failure on the row.
func (r *Race) take(ctx context.Context, h *heat, c *Contestant, runs int) (record.Sample, time.Duration, error) {
	start := r.Now()
	sample, err := c.Take(ctx, runs)
	wall := r.Now().Sub(start)
	h.spent += wall
	if failure, ok := errors.AsType[*record.Failure](err); ok {
		// Earlier times go too: a contestant that can fail has no speed.
		c.Row.Failure, c.Row.Samples, c.Row.Blocks = failure, nil, nil
	}
	return sample, wall, err
}

func (r *Race) saveNowAndThen() error {
	const interval = 2 * time.Second
	if r.Now().Sub(r.savedAt) < interval {
		return nil
	}
	r.savedAt = r.Now()
	return r.Save()
}

func (r *Race) progress(current *heat) Progress {
	if r.Rounds > 0 {
		return Progress{"rounds", current.rounds, r.Rounds, current.rows[0].Title()}
	}
	rows, open, left := 0, 0, time.Duration(0)
	for _, h := range r.heats {
		count := len(h.rows)
		if r.Base != nil {
			count = 1
		}
		rows, open = rows+count, open+min(count, len(h.running))
		if len(h.running) > 0 {
			left += max(h.left(r.Budget), time.Second)
		}
	}
	return Progress{"rows decided", rows - open, rows, fmt.Sprintf("up to %s left", left.Round(time.Second))}
}
