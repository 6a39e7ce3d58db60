package cost

import (
	"context"
	"math"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A weight is what one program took on each side.
type weight struct {
	program  worker.Program
	old, new time.Duration
	// greed is the most that one call's allocations or bytes have been multiplied by, and greedy is that call's function.
	greed  float64
	greedy *prog.Function
	// blamed has lost the most time, of the functions that entered the change.
	blamed *prog.Function
	// scaling, if it is set, has made the program at some size.
	scaling prog.Scaling
	size    int
	// rise is the factor by which the ratio has grown since the size before.
	rise float64
}

// overhead is about that of a call by reflection, which would otherwise make the quickest calls seem to differ most.
const overhead = 300 * time.Nanosecond

func (w weight) ratio() float64 { return float64(w.new+overhead) / float64(w.old+overhead) }

// score is the ratio, but for a loss that is too small for each call to matter.
func (w weight) score() float64 {
	lossOfEach := float64(w.new-w.old) / float64(Repeats(w.program)) / float64(time.Microsecond)
	if w.new > w.old && lossOfEach < 1 {
		return 1 + (w.ratio()-1)*(0.25+0.75*lossOfEach)
	}
	return w.ratio()
}

// steepness is greatest for a loss that is ample, and still growing.
func (w weight) steepness() float64 { return w.rise * min(w.score(), ample) }

// Repeats is the most times that a program makes one call.
func Repeats(p worker.Program) int {
	most := 1
	for _, step := range p {
		most = max(most, step.Times)
	}
	return most
}

// These limit one program. The new side's is what a race can afford.
const oldLimit, newLimit = 10 * time.Millisecond, 150 * time.Millisecond

// weigh takes the least of so many runs on each side. It is not ok for a program whose results differ,
// that does not enter the change, or in which the call that would be blamed fails on the old side.
func (c *Climb) weigh(ctx context.Context, p worker.Program, runs int) (w weight, ok bool) {
	if len(p) == 0 || !c.API.RespectsTokens(p) || c.Doubts(p) {
		return w, false
	}
	programs := slices.Repeat([]worker.Program{p}, runs)
	olds, err := c.Old.Run(ctx, worker.Request{Programs: programs[:1], Limit: oldLimit, Known: c.Ran[prog.Old]})
	if err != nil || !isSound(olds[0], p) {
		return w, false
	}
	news, err := c.New.Run(ctx, worker.Request{Programs: programs[:1], Limit: newLimit, Known: c.Ran[prog.New]})
	if err != nil || !isSound(news[0], p) {
		return w, false
	}
	if mismatch, _ := results.Compare(c.API, p, olds[0], news[0]); mismatch.Kind != "" && !mismatch.Kind.IsMinor() {
		return w, false
	}
	moreOlds, _ := c.Old.Run(ctx, worker.Request{Programs: programs[1:], Limit: oldLimit, Weigh: true})
	moreNews, _ := c.New.Run(ctx, worker.Request{Programs: programs[1:], Limit: newLimit, Weigh: true})
	w.program = p
	greatest, status := time.Duration(math.MinInt64), worker.Omitted
	for i, step := range p {
		f := c.API.Functions[step.Func]
		if !f.IsLibrary() || olds[0].Steps[i].Status == worker.Omitted {
			continue
		}
		old, new := least(olds[0], moreOlds, i), least(news[0], moreNews, i)
		w.old, w.new = w.old+old.InCall, w.new+new.InCall
		c.Calls++
		entered := olds[0].Steps[i].Warm || news[0].Steps[i].Warm
		if entered && new.InCall-old.InCall > greatest {
			greatest, w.blamed, status = new.InCall-old.InCall, f, olds[0].Steps[i].Status
		}
		// The call by reflection allocates too, so small counts are damped.
		greed := max(float64(new.Allocs+1)/float64(old.Allocs+1), float64(new.Bytes+128)/float64(old.Bytes+128))
		if entered && greed > w.greed && olds[0].Steps[i].Status == worker.Returned && !c.Skip(f) {
			w.greed, w.greedy = greed, f
		}
	}
	c.Ran[prog.Old] = append(c.Ran[prog.Old], olds[0].Ran...)
	c.Ran[prog.New] = append(c.Ran[prog.New], news[0].Ran...)
	return w, w.blamed != nil && status == worker.Returned && !c.Skip(w.blamed)
}

func isSound(r host.Run, p worker.Program) bool {
	panics := func(o worker.Outcome) bool { return o.Status >= worker.Panicked }
	return r.Death == host.Alive && len(r.Steps) == len(p) && !slices.ContainsFunc(r.Steps, panics)
}

// least has the least of each cost of a step. The first run may fill caches, and is not asked what it allocates.
func least(first host.Run, more []host.Run, step int) worker.Outcome {
	o := worker.Outcome{InCall: first.Steps[step].InCall}
	for i, r := range more {
		if step >= len(r.Steps) {
			continue
		}
		again := r.Steps[step]
		if i == 0 {
			o.Allocs, o.Bytes = again.Allocs, again.Bytes
		}
		o.InCall, o.Allocs, o.Bytes = min(o.InCall, again.InCall), min(o.Allocs, again.Allocs), min(o.Bytes, again.Bytes)
	}
	return o
}
