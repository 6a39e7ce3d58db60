package worker

import (
	"encoding/binary"
	"math/bits"
)

// coverage reads the counters after each program.
type coverage struct {
	counters [][]uint8
	weights  []uint32
	heat     *[2]uint32
	// known has a bit for each feature that was seen: in any program, and in one that entered
	// changed code. An old path is news again if it now leads there.
	known    [2][]uint8
	features []uint32
	// smallest has the size of the least program that ran each block on its way into changed
	// code, for those that succeeded and those that failed.
	smallest [2][]int
}

func newCoverage(table Table, weights []uint32) coverage {
	known := [2][]uint8{make([]uint8, len(weights)), make([]uint8, len(weights))}
	smallest := [2][]int{make([]int, len(weights)), make([]int, len(weights))}
	return coverage{counters: table.Counters, weights: weights, heat: table.Heat, known: known, smallest: smallest}
}

// harvest clears the counters. It returns no features unless one is new.
func (c *coverage) harvest(warm, failed bool, programSize int) (path uint64, features []uint32) {
	known, smallest := c.known[0], c.smallest[0]
	if warm {
		known = c.known[1]
	}
	if failed {
		smallest = c.smallest[1]
	}
	c.features = c.features[:0]
	novel, first := false, 0
	for _, counters := range c.counters {
		for i := 0; i < len(counters); i++ {
			if i+8 <= len(counters) && binary.LittleEndian.Uint64(counters[i:]) == 0 {
				i += 7
				continue
			}
			count := counters[i]
			if count == 0 {
				continue
			}
			counters[i] = 0
			path += uint64(c.weights[first+i]) * uint64(count)
			size := bits.Len8(count) - 1
			novel = novel || known[first+i]&(1<<size) == 0
			known[first+i] |= 1 << size
			if least := smallest[first+i]; warm && (least == 0 || programSize < least-least/16) {
				smallest[first+i] = programSize
				novel = true
			}
			c.features = append(c.features, uint32((first+i)<<FeatureBits|size))
		}
		first += len(counters)
	}
	if !novel {
		return path, nil
	}
	return path, c.features
}
