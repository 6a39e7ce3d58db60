package worker

import (
	"encoding/binary"
	"math/bits"
)

// coverage reads the counters after each program.
type coverage struct {
	counters [][]uint8
	heat     *[2]bool
	blocks   []block
	features []uint32
	programs int
}

// A block is what a worker remembers of one counter.
type block struct {
	weight uint32
	known  bool
	// seen and seenWarm have a bit for each size of count: in any program, and in one that entered changed code.
	// An old path is news again if it now leads there.
	seen, seenWarm uint8
	// least and leastFailed are the sizes of the smallest programs that ran it and changed code too, and leastCold that of any other.
	least, leastFailed, leastCold int
}

func newCoverage(table Table, weights []uint32) coverage {
	c := coverage{counters: table.Counters, heat: table.Heat}
	for _, weight := range weights {
		c.blocks = append(c.blocks, block{weight: weight})
	}
	return c
}

// harvest clears the counters. It reports whether a feature is new, or has not been had from so small a program.
func (c *coverage) harvest(r *Reply, warm, failed bool, programSize int) (novel bool) {
	c.features = c.features[:0]
	first := 0
	for _, counters := range c.counters {
		for i := 0; i < len(counters); i++ {
			if i+8 <= len(counters) && binary.LittleEndian.Uint64(counters[i:]) == 0 {
				i += 7 // most have not run
			} else if count := counters[i]; count > 0 {
				counters[i] = 0
				b, size := &c.blocks[first+i], bits.Len8(count)-1
				novel = b.note(size, warm, failed, programSize) || novel
				r.Path += uint64(b.weight) * uint64(count)
				c.features = append(c.features, uint32((first+i)<<FeatureBits|size))
				if !b.known {
					r.Ran = append(r.Ran, uint32(first+i))
				}
			}
		}
		first += len(counters)
	}
	c.programs++
	if novel || c.programs%CensusEvery == 0 {
		r.Features = c.features
	}
	return novel
}

func (b *block) note(size int, warm, failed bool, programSize int) (novel bool) {
	seen, least := &b.seen, &b.leastCold
	if warm {
		seen, least = &b.seenWarm, &b.least
	}
	if warm && failed {
		least = &b.leastFailed
	}
	novel = *seen&(1<<size) == 0
	*seen |= 1 << size
	if *least == 0 || programSize < *least-*least/16 {
		*least = programSize
		return true
	}
	return novel
}
