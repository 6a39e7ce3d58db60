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
	// trail holds every touched node.
	trail frame
}

func tracePeriod(w *walker, rule *transitions, length int64) period {
	ahead := newPreview(w, rule)
	met := make([]State, length)
	trail := frame{corner: ahead.ant.at}
	for i := range met {
		trail = trail.union(frame{ahead.ant.at, 1, 1})
		met[i] = ahead.burst()
	}
	return period{ahead, met, ahead.ant.at.plus(w.grid.carrier().at.times(-1)), trail}
}

// touches saves the look-up on most of a long lane.
func (p *period) touches(at Point) bool {
	if p.trail.clearance(at) < 0 {
		return false
	}
	_, touched := p.touched[at]
	return touched
}

// lane yields the nodes that later periods touch in place of from, each with
// the number of that period, starting with from itself and 0. It ends where the
// lane of another touched node takes over, or where all ahead is clean.
func (p period) lane(from Point) iter.Seq2[Point, int64] {
	return func(yield func(Point, int64) bool) {
		last := max(p.trail.lastVisit(from, p.drift), p.base.loaded.lastVisit(from, p.drift),
			p.base.problem.Map.frame().lastVisit(from, p.drift))
		for at, n := from, int64(0); yield(at, n) && n < last; n++ {
			at = at.plus(p.drift)
			if p.touches(at) {
				return
			}
		}
	}
}

// A prover keeps the node at which its last proof failed. An ant may follow a long
// map for many proofs, and each would search all the way to the same flaw.
type prover struct{ flaw Point }

// repeatsForEver is the proof. Call the road all nodes that a period and its
// shifted copies touch. If after one period the carrier faces the same way, and
// the road ahead of it is the road it had before, shifted by the drift, then
// the next period reads what this one read and ends in the same situation again.
// Beyond the grid and the map every node is clean, so the check is finite.
func (v *prover) repeatsForEver(p period) bool {
	if p.ant.heading != p.base.grid.carrier().heading || p.flawed(v.flaw) && p.onRoad(v.flaw) {
		return false
	}
	for from := range p.touched {
		for at := range p.lane(from) {
			if p.flawed(at) {
				v.flaw = at
				return false
			}
		}
	}
	return true
}

// flawed reports whether the next period would find another state in place of this node's.
func (p *period) flawed(at Point) bool {
	next := at.plus(p.drift)
	if p.touches(next) {
		return p.touched[next] != p.base.state(at)
	}
	return p.base.state(next) != p.base.state(at)
}

func (p period) onRoad(at Point) bool {
	for from := range p.touched {
		if (frame{at, 1, 1}).lastVisit(from, p.drift) >= 0 {
			return true
		}
	}
	return false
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
				if n < repeats && p.base.state(at) != 0 {
					paved[at] = true
				}
				if p.touches(at.plus(p.drift)) {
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
