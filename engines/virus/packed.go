// The packed engine trades time for space.
//
// A node takes only the bits that the rule needs, rounded up to a power of two
// so that none straddles a word. Under LNRU, 32 nodes share a word:
//
//	bit  63 62 ...  5  4  3  2  1  0
//	     [31 ] ... [ 2 ] [ 1 ] [ 0 ]  node
//
// The grid is up to eight times smaller than flat's, so it reaches the memory
// limit later. Each burst pays for that with a shift and a mask, and by waiting
// for the word that the burst before it has just written.

package virus

import (
	"context"
	"math/bits"
)

type packedEngine struct{}

func (packedEngine) Name() string     { return "packed" }
func (packedEngine) Idea() string     { return "1 to 8 bits per node, packed into words" }
func (packedEngine) BuildsOn() string { return flatEngine{}.Name() }

func (e packedEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (packedEngine) newGrid(p Problem) (grid, error) {
	g := &packedGrid{limit: p.memoryLimit(), nodeBits: 1}
	for 1<<g.nodeBits < len(p.Rule) {
		g.nodeBits *= 2
	}
	g.rule.compile(p.Rule)
	// Rows of whole words stay whole as they double, so growth copies words.
	f, perWord := squareFrame(likelyReach(p)), 64/g.nodeBits
	f.width = (f.width + perWord - 1) / perWord * perWord
	return g, g.resize(f)
}

type packedGrid struct {
	rule               transitions
	frame              frame
	words              []uint64
	nodeBits           int64
	ant                carrier
	infections, marked int64
	limit              int64
}

func (g *packedGrid) bit(p Point) uint64 { return uint64(g.frame.index(p) * g.nodeBits) }
func (g *packedGrid) mask() uint64       { return 1<<g.nodeBits - 1 }

func (g *packedGrid) advance(limit int64) int64 {
	return advanceInside(g.frame, &g.ant, limit, g.burst)
}

func (g *packedGrid) burst(bursts int64) {
	words, strides, mask := g.words, g.frame.strides(), g.mask()
	for heading := range strides {
		strides[heading] *= g.nodeBits
	}
	bit, heading := g.bit(g.ant.at), uint(g.ant.heading)
	for range bursts {
		word := &words[bit/64]
		state := State(*word >> (bit % 64) & mask)
		t := &g.rule[state]
		*word ^= uint64(state^t.next) << (bit % 64)
		g.infections += int64(t.infections)
		g.marked += int64(t.marks)
		heading = (heading + uint(t.turn)) % 4
		bit += uint64(strides[heading])
	}
	g.ant = carrier{g.frame.point(int64(bit >> bits.TrailingZeros64(uint64(g.nodeBits)))), Heading(heading)}
}

func (g *packedGrid) grow() error { return g.resize(g.frame.grown(g.ant.at)) }

func (g *packedGrid) resize(to frame) error {
	from, perWord := g.frame, 64/g.nodeBits
	if (from.cells()+to.cells())/perWord*8 > g.limit { // both exist during the copy
		return errMemory(packedEngine{}.Name(), g.limit)
	}
	words := make([]uint64, to.cells()/perWord)
	for i := int64(0); i < from.cells(); i += from.width {
		copy(words[to.index(from.point(i))/perWord:], g.words[i/perWord:(i+from.width)/perWord])
	}
	g.frame, g.words = to, words
	return nil
}

func (g *packedGrid) carrier() carrier { return g.ant }
func (g *packedGrid) bounds() frame    { return g.frame }

func (g *packedGrid) state(p Point) State {
	bit := g.bit(p)
	return State(g.words[bit/64] >> (bit % 64) & g.mask())
}

func (g *packedGrid) set(p Point, state State) {
	old, bit := g.state(p), g.bit(p)
	g.words[bit/64] ^= uint64(old^state) << (bit % 64)
	g.marked += int64(min(state, 1)) - int64(min(old, 1))
}

func (g *packedGrid) result() Result {
	nodes := func(yield func(Point, State) bool) {
		for i, word := range g.words {
			for node := int64(i) * (64 / g.nodeBits); word != 0; node, word = node+1, word>>g.nodeBits {
				if state := State(word & g.mask()); state != 0 && !yield(g.frame.point(node), state) {
					return
				}
			}
		}
	}
	return Result{Infections: g.infections, Marked: g.marked, Position: g.ant.at, Heading: g.ant.heading, Nodes: nodes}
}
