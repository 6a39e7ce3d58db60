// The flat engine replaces hashing with arithmetic.
//
// The grid is one array with a byte per node, row after row, so a move adds a
// constant to an index:
//
//	           i - width
//	    i - 1      i      i + 1
//	           i + width
//
// The rule becomes a table, which leaves the loop without a branch to
// mispredict. When the carrier nears an edge, the array doubles on that side.

package virus

import "context"

type flatEngine struct{}

func (flatEngine) Name() string { return "flat" }
func (flatEngine) Idea() string { return "a byte per node in one growing array" }

func (e flatEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (flatEngine) start(p Problem) (walker, error) {
	w := &flatWalker{limit: p.memoryLimit()}
	w.rule.compile(p.Rule)
	if err := w.resize(startFrame(p.Map, likelyReach(p))); err != nil {
		return nil, err
	}
	for at, state := range p.Map.Nodes(p.Rule) {
		w.nodes[w.frame.index(at)] = state
	}
	return w, nil
}

type flatWalker struct {
	rule       transitions
	frame      frame
	nodes      []State
	ant        carrier
	infections int64
	limit      int64
}

func (w *flatWalker) advance(limit int64) int64 {
	return advanceInside(w.frame, &w.ant, limit, w.burst)
}

func (w *flatWalker) burst(bursts int64) {
	nodes, strides := w.nodes, w.frame.strides()
	i, heading, infections := w.frame.index(w.ant.at), uint(w.ant.heading), w.infections
	for range bursts {
		t := &w.rule[nodes[i]]
		nodes[i] = t.next
		infections += int64(t.infections)
		heading = (heading + uint(t.turn)) % 4
		i += strides[heading]
	}
	w.ant, w.infections = carrier{w.frame.point(i), Heading(heading)}, infections
}

func (w *flatWalker) grow() error { return w.resize(w.frame.grown(w.ant.at, margin)) }

func (w *flatWalker) resize(to frame) error {
	from := w.frame
	if from.cells()+to.cells() > w.limit { // both exist during the copy
		return errMemory(flatEngine{}.Name(), w.limit)
	}
	nodes := make([]State, to.cells())
	for i := int64(0); i < from.cells(); i += from.width {
		copy(nodes[to.index(from.point(i)):], w.nodes[i:i+from.width])
	}
	w.frame, w.nodes = to, nodes
	return nil
}

func (w *flatWalker) carrier() carrier { return w.ant }
func (w *flatWalker) bounds() frame    { return w.frame }

func (w *flatWalker) state(p Point) State {
	if w.frame.clearance(p) < 0 {
		return 0
	}
	return w.nodes[w.frame.index(p)]
}

func (w *flatWalker) result() Result {
	r := Result{Infections: w.infections, Position: w.ant.at, Heading: w.ant.heading}
	for _, state := range w.nodes {
		r.Marked += int64(min(state, 1))
	}
	r.Nodes = func(yield func(Point, State) bool) {
		for i, state := range w.nodes {
			if state != 0 && !yield(w.frame.point(int64(i)), state) {
				return
			}
		}
	}
	return r
}
