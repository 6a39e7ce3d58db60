package search

import (
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// costs know what makes programs slow on the old side, so that slow functions get equal time and not equal calls.
type costs struct {
	prog.Dice
	api *prog.API
	// timed is set unless they go by deaths alone.
	timed bool
	// usual is for each function with modest arguments, and large for each of its parameters with a large one.
	usual []cost
	large [][]cost
	// uses counts the steps of each function, and troubles those in programs that met the wall or did not repeat themselves.
	uses, troubles []int
}

type cost struct {
	uses int
	sum  time.Duration
}

func (c *cost) add(d time.Duration) {
	c.uses++
	c.sum += d
}

// accepts thins out what costs more than a fair share, in proportion.
func (c cost) accepts(d prog.Dice, fair time.Duration) bool {
	mean := c.sum / time.Duration(c.uses+2)
	return mean <= fair || d.Int64N(int64(mean)) < int64(fair)
}

func newCosts(a *prog.API, d prog.Dice, timed bool) costs {
	c := costs{Dice: d, api: a, timed: timed, usual: make([]cost, len(a.Functions))}
	c.uses, c.troubles = make([]int, len(a.Functions)), make([]int, len(a.Functions))
	for _, f := range a.Functions {
		c.large = append(c.large, make([]cost, len(f.Params)+1)) // the last is for a step that is repeated
	}
	return c
}

func (c costs) eachLarge(s worker.Step, use func(*cost)) (found bool) {
	f := c.api.Functions[s.Func]
	for i, v := range s.Args {
		if c.api.IsLarge(f.Params[i], v) {
			use(&c.large[s.Func][i])
			found = true
		}
	}
	if s.Times > 50 {
		use(&c.large[s.Func][len(f.Params)])
		found = true
	}
	return found
}

// note charges a large argument with all the time from its step on: a cheap call may make
// the value on which a later one is slow. A death costs a new worker too, and is charged several
// times over, since nothing is compared in it.
func (c costs) note(p worker.Program, r host.Run, limit time.Duration) {
	took := func(i int) time.Duration {
		switch {
		case r.Death == host.Alive && i < len(r.Steps) && c.timed:
			return r.Steps[i].Took
		case r.Death == host.Alive && i < len(r.Steps):
			return time.Microsecond
		case r.Death == host.Walled && i == r.At:
			return time.Millisecond
		case r.Death != host.Alive && i == r.At:
			return 4 * (limit + 10*time.Millisecond)
		}
		return 0
	}
	var rest time.Duration
	for i := range p {
		rest += took(i)
	}
	excused := false
	for i, s := range p {
		c.uses[s.Func]++
		excused = c.eachLarge(s, func(large *cost) { large.add(rest) }) || excused
		if !excused && took(i) > 0 {
			c.usual[s.Func].add(took(i))
		}
		rest -= took(i)
	}
}

func (c costs) affords(p worker.Program) bool {
	const fair = 100 * time.Microsecond
	accepted := true
	for _, s := range p {
		accepted = accepted && c.usual[s.Func].accepts(c.Dice, fair)
		c.eachLarge(s, func(large *cost) { accepted = accepted && large.accepts(c.Dice, 2*fair) })
	}
	return accepted
}

// noteTrouble charges every step, since the cause is often an option and not the call that fails.
// The cause is then in trouble nearly every time, and the others seldom once it is avoided.
func (c costs) noteTrouble(p worker.Program) {
	for _, s := range p {
		c.troubles[s.Func]++
	}
}

// isTroublesome thins out a function in proportion, from a rate of trouble that can be borne.
func (c costs) isTroublesome(s worker.Step) bool {
	const bearable, benefitOfDoubt = 0.03, 10
	rate := float64(c.troubles[s.Func]) / float64(c.uses[s.Func]+benefitOfDoubt)
	return c.api.Functions[s.Func].Role != worker.Identity && rate > bearable && c.Float64() > bearable/rate
}
