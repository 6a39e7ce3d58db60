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

func (packedEngine) Name() string { return "packed" }
func (packedEngine) Idea() string { return "1 to 8 bits per node, packed into words" }

func (e packedEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (packedEngine) start(p Problem) (walker, error) {
	w := &packedWalker{limit: p.memoryLimit(), nodeBits: 1}
	for 1<<w.nodeBits < len(p.Rule) {
		w.nodeBits *= 2
	}
	w.rule.compile(p.Rule)
	// Rows of whole words stay whole as they double, so growth copies words.
	f, perWord := startFrame(p.Map, likelyReach(p)), 64/w.nodeBits
	f.width = (f.width + perWord - 1) / perWord * perWord
	if err := w.resize(f); err != nil {
		return nil, err
	}
	for at, state := range p.Map.Nodes(p.Rule) {
		bit := w.bit(at)
		w.words[bit/64] |= uint64(state) << (bit % 64)
		w.marked++
	}
	return w, nil
}

type packedWalker struct {
	rule               transitions
	frame              frame
	words              []uint64
	nodeBits           int64
	ant                carrier
	infections, marked int64
	limit              int64
}

func (w *packedWalker) bit(p Point) uint64 { return uint64(w.frame.index(p) * w.nodeBits) }
func (w *packedWalker) mask() uint64       { return 1<<w.nodeBits - 1 }

func (w *packedWalker) advance(limit int64) int64 {
	return advanceInside(w.frame, &w.ant, limit, w.burst)
}

func (w *packedWalker) burst(bursts int64) {
	words, strides, mask := w.words, w.frame.strides(), w.mask()
	for heading := range strides {
		strides[heading] *= w.nodeBits
	}
	bit, heading := w.bit(w.ant.at), uint(w.ant.heading)
	for range bursts {
		word := &words[bit/64]
		state := State(*word >> (bit % 64) & mask)
		t := &w.rule[state]
		*word ^= uint64(state^t.next) << (bit % 64)
		w.infections += int64(t.infections)
		w.marked += int64(t.marks)
		heading = (heading + uint(t.turn)) % 4
		bit += uint64(strides[heading])
	}
	w.ant = carrier{w.frame.point(int64(bit >> bits.TrailingZeros64(uint64(w.nodeBits)))), Heading(heading)}
}

func (w *packedWalker) grow() error { return w.resize(w.frame.grown(w.ant.at, margin)) }

func (w *packedWalker) resize(to frame) error {
	from, perWord := w.frame, 64/w.nodeBits
	if (from.cells()+to.cells())/perWord*8 > w.limit { // both exist during the copy
		return errMemory(packedEngine{}.Name(), w.limit)
	}
	words := make([]uint64, to.cells()/perWord)
	for i := int64(0); i < from.cells(); i += from.width {
		copy(words[to.index(from.point(i))/perWord:], w.words[i/perWord:(i+from.width)/perWord])
	}
	w.frame, w.words = to, words
	return nil
}

func (w *packedWalker) carrier() carrier { return w.ant }
func (w *packedWalker) bounds() frame    { return w.frame }

func (w *packedWalker) state(p Point) State {
	if w.frame.clearance(p) < 0 {
		return 0
	}
	bit := w.bit(p)
	return State(w.words[bit/64] >> (bit % 64) & w.mask())
}

func (w *packedWalker) result() Result {
	nodes := func(yield func(Point, State) bool) {
		for i, word := range w.words {
			for node := int64(i) * (64 / w.nodeBits); word != 0; node, word = node+1, word>>w.nodeBits {
				if state := State(word & w.mask()); state != 0 && !yield(w.frame.point(node), state) {
					return
				}
			}
		}
	}
	return Result{Infections: w.infections, Marked: w.marked, Position: w.ant.at, Heading: w.ant.heading, Nodes: nodes}
}
