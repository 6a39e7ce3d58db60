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

func (flatEngine) Name() string     { return "flat" }
func (flatEngine) Idea() string     { return "a byte per node in one growing array" }
func (flatEngine) BuildsOn() string { return mapEngine{}.Name() }

func (e flatEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (flatEngine) newGrid(p Problem) (grid, error) {
	g := &flatGrid{limit: p.memoryLimit()}
	g.rule.compile(p.Rule)
	return g, g.resize(squareFrame(likelyReach(p)))
}

type flatGrid struct {
	rule       transitions
	frame      frame
	nodes      []State
	ant        carrier
	infections int64
	limit      int64
}

func (g *flatGrid) advance(limit int64) int64 {
	return advanceInside(g.frame, &g.ant, limit, g.burst)
}

func (g *flatGrid) burst(bursts int64) {
	nodes, strides := g.nodes, g.frame.strides()
	i, heading, infections := g.frame.index(g.ant.at), uint(g.ant.heading), g.infections
	for range bursts {
		t := &g.rule[nodes[i]]
		nodes[i] = t.next
		infections += int64(t.infections)
		heading = (heading + uint(t.turn)) % 4
		i += strides[heading]
	}
	g.ant, g.infections = carrier{g.frame.point(i), Heading(heading)}, infections
}

func (g *flatGrid) grow() error { return g.resize(g.frame.grown(g.ant.at)) }

func (g *flatGrid) resize(to frame) error {
	if g.frame.cells()+to.cells() > g.limit { // both exist during the copy
		return errMemory(flatEngine{}.Name(), g.limit)
	}
	g.frame, g.nodes = to, reframe(g.nodes, g.frame, to)
	return nil
}

func (g *flatGrid) carrier() carrier { return g.ant }
func (g *flatGrid) bounds() frame    { return g.frame }

func (g *flatGrid) state(p Point) State      { return g.nodes[g.frame.index(p)] }
func (g *flatGrid) set(p Point, state State) { g.nodes[g.frame.index(p)] = state }

func (g *flatGrid) result() Result {
	r := Result{Infections: g.infections, Position: g.ant.at, Heading: g.ant.heading}
	for _, state := range g.nodes {
		r.Marked += int64(min(state, 1))
	}
	r.Nodes = func(yield func(Point, State) bool) {
		for i, state := range g.nodes {
			if state != 0 && !yield(g.frame.point(int64(i)), state) {
				return
			}
		}
	}
	return r
}
