package virus

import "iter"

// A preview walks ahead of a walker without changing it.
type preview struct {
	base               *walker
	rule               *transitions
	touched            map[Point]State
	ant                carrier
	infections, marked int64
}

func newPreview(w *walker, rule *transitions) *preview {
	return &preview{base: w, rule: rule, touched: map[Point]State{}, ant: w.grid.carrier()}
}

func (p *preview) state(at Point) State {
	if state, ok := p.touched[at]; ok {
		return state
	}
	return p.base.state(at)
}

// burst runs one burst and returns the state that it found.
func (p *preview) burst() State {
	state := p.state(p.ant.at)
	t := p.rule[state]
	p.touched[p.ant.at] = t.next
	p.infections += int64(t.infections)
	p.marked += int64(t.marks)
	p.ant.move(t.turn)
	return state
}

// guessPeriod returns the shortest period of the next bursts, or 0 if they do
// not repeat at least twice within the window.
func guessPeriod(w *walker, rule *transitions, window int64) int64 {
	ahead := newPreview(w, rule)
	seen := make([]byte, window)
	for i := range seen {
		state := ahead.burst()
		seen[i] = byte(state)<<2 | byte(ahead.ant.heading)
	}
	// The Knuth-Morris-Pratt failure function: border[i] is the length of the
	// longest proper prefix of seen[:i+1] that is also its suffix.
	border := make([]int32, window)
	for i := 1; i < len(seen); i++ {
		k := border[i-1]
		for k > 0 && seen[i] != seen[k] {
			k = border[k-1]
		}
		if seen[i] == seen[k] {
			k++
		}
		border[i] = k
	}
	if length := window - int64(border[window-1]); 2*length <= window {
		return length
	}
	return 0
}

// A period is a preview of exactly one repeat.
type period struct {
	*preview
	// met is the state that each of its bursts found.
	met   []State
	drift Point
	// horizon is as far along the drift as any marked or touched node lies,
	// on the axis on which the drift is longer.
	horizon int64
}

// progress measures how far along the drift a node lies.
func (p period) progress(at Point) int64 {
	switch d := p.drift; {
	case d.X >= max(d.Y, -d.Y):
		return at.X
	case -d.X >= max(d.Y, -d.Y):
		return -at.X
	case d.Y > 0:
		return at.Y
	}
	return -at.Y
}

func tracePeriod(w *walker, rule *transitions, length int64) period {
	ahead := newPreview(w, rule)
	met := make([]State, length)
	for i := range met {
		met[i] = ahead.burst()
	}
	p := period{preview: ahead, met: met, drift: ahead.ant.at.plus(w.grid.carrier().at.times(-1))}
	f := w.bounds()
	p.horizon = max(p.progress(f.corner), p.progress(f.end()))
	for at := range p.touched {
		p.horizon = max(p.horizon, p.progress(at))
	}
	return p
}

// lane yields the nodes that later periods touch in place of from, each with
// the number of that period, starting with from itself and 0. It ends at the
// horizon, or where the lane of another touched node takes over.
func (p period) lane(from Point) iter.Seq2[Point, int64] {
	return func(yield func(Point, int64) bool) {
		for at, n := from, int64(0); yield(at, n); n++ {
			at = at.plus(p.drift)
			if _, taken := p.touched[at]; taken || p.progress(at) > p.horizon {
				return
			}
		}
	}
}

// repeatsForEver is the proof. Call the road all nodes that this period and its
// shifted copies touch. If after one period the carrier faces the same way, and
// the road ahead of it is the road it had before, shifted by the drift, then
// the next period reads what this one read and ends in the same situation again.
// Beyond the horizon every node is clean, so the check is finite.
func (p period) repeatsForEver() bool {
	if p.ant.heading != p.base.grid.carrier().heading {
		return false
	}
	for from := range p.touched {
		for at := range p.lane(from) {
			if p.state(at.plus(p.drift)) != p.base.state(at) {
				return false
			}
		}
	}
	return true
}

// jump returns the result after so many repeats of a proven period.
func (p period) jump(start, stepped, repeats int64) Result {
	r := p.base.result()
	r.Infections += repeats * p.infections
	r.Marked += repeats * p.marked
	r.Position = r.Position.plus(p.drift.times(repeats))
	r.Highway = &Highway{Stepped: stepped, Period: int64(len(p.met)), Drift: p.drift, Start: start}
	if p.drift != (Point{}) {
		r.Nodes = p.pave(r.Nodes, repeats)
	}
	return r
}

// pave yields the nodes after the jump: those before it that the road missed,
// then each node of the road as the last period to touch it left it.
func (p period) pave(before iter.Seq2[Point, State], repeats int64) iter.Seq2[Point, State] {
	return func(yield func(Point, State) bool) {
		paved := map[Point]bool{}
		revisit := map[Point]int64{} // in how many periods a node is touched again
		for from := range p.touched {
			for at, n := range p.lane(from) {
				paved[at] = n < repeats
				if _, ok := p.touched[at.plus(p.drift)]; ok {
					revisit[at.plus(p.drift)] = n + 1
				}
			}
		}
		for at, state := range before {
			if !paved[at] && !yield(at, state) {
				return
			}
		}
		for n := range repeats {
			for at, state := range p.touched {
				wait, revisited := revisit[at]
				final := !revisited || n+wait >= repeats
				if final && state != 0 && !yield(at.plus(p.drift.times(n)), state) {
					return
				}
			}
		}
	}
}
