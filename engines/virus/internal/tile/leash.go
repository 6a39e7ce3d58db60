package tile

import "math/bits"

// A Leash lets a loop run without coordinates. It is one word with the ant's place
// and three counters, to which a crossing adds once:
//
//	bit   63 .. 56    55 .. 48    47 .. 32    31 .. 0
//	      row         column      bursts      index, from the corner of a box
//
// Each counter starts so far below a power of two that one test spots any of them
// running out. A chaotic ant takes thousands of crossings to leave even a small
// box, where counting steps toward the nearest edge would stop it every hundred.
type Leash struct{ word, taut uint64 }

const (
	burstsShift, columnShift, rowShift = 32, 48, 56
	burstsEnd                          = 1 << 15
	largestReach                       = 1 << 6
)

// NewLeash stops the ant once it has run so many bursts, at least 1, and at the
// latest when it is so many tiles, at least 2, from its start on either axis.
func (t *Table) NewLeash(bursts, tiles int64) Leash {
	reach := uint64(1) << (bits.Len64(uint64(min(tiles-1, largestReach, MaxWidth/t.width))) - 1)
	outside := 1<<8 - 2*reach // a counter that falls below 0 sets these bits too
	return Leash{
		word: reach<<rowShift | reach<<columnShift | uint64(burstsEnd-min(bursts, burstsEnd))<<burstsShift |
			(reach+1)*uint64(t.width+1),
		taut: outside<<rowShift | outside<<columnShift | burstsEnd<<burstsShift,
	}
}

// box is the grid from the corner of the leash's box on.
func (l Leash) box(grid []Contents, ant Ant) []Contents { return grid[ant.Index-indexOf(l.word):] }

func indexOf(word uint64) int64 { return int64(uint32(word)) }

// end reads the word at which a loop stopped.
func (l Leash) end(ant Ant, word uint64, exit door) (_ Ant, bursts int64) {
	return Ant{ant.Index + indexOf(word) - indexOf(l.word), exit.entry()}, l.bursts(word)
}

func (l Leash) bursts(word uint64) int64 {
	return int64(uint16(word>>burstsShift) - uint16(l.word>>burstsShift))
}

// pull is what a crossing adds to the word, in a grid of no width.
func pull(c crossing) uint64 {
	x, y := int64(stepX[c.exit/2]), int64(stepY[c.exit/2])
	return uint64(y<<rowShift + x<<columnShift + int64(c.bursts)<<burstsShift + x)
}
