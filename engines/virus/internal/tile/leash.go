package tile

import "math/bits"

// A Leash lets a loop run without coordinates. It is one word with three
// counters, to which a crossing adds once:
//
//	bit   63 .. 48    47 .. 32    31 .. 0
//	      row         column      bursts
//
// Each starts so far below a power of two that one test spots any of them
// running out. A chaotic ant takes thousands of crossings to leave even a small
// box, where counting steps toward the nearest edge would stop it every hundred.
type Leash struct{ word, taut uint64 }

const (
	columnShift, rowShift = 32, 48
	burstsEnd             = 1 << 31
	largestReach          = 1 << 13
)

// NewLeash stops the ant once it has run so many bursts, at least 1, and at the
// latest when it is so many tiles, at least 2, from its start on either axis.
func NewLeash(bursts, tiles int64) Leash {
	reach := uint64(1) << (bits.Len64(uint64(min(tiles-1, largestReach))) - 1)
	outside := 1<<16 - 2*reach // a counter that falls below 0 sets these bits too
	return Leash{
		word: reach<<rowShift | reach<<columnShift | uint64(burstsEnd-min(bursts, burstsEnd/2)),
		taut: outside<<rowShift | outside<<columnShift | burstsEnd,
	}
}

// bursts counts those between the leash's start and a later word.
func (l Leash) bursts(word uint64) int64 { return int64(uint32(word) - uint32(l.word)) }

// pull is what a move out by an exit adds to the word.
func pull(exit Entry) uint64 {
	return uint64(int64(stepY[exit/2])<<rowShift + int64(stepX[exit/2])<<columnShift)
}
