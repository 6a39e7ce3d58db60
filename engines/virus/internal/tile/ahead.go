package tile

import "unsafe"

//go:generate go run -tags purego ./gen -out ahead_amd64.s -pkg tile

// Ahead is the Loop that loads all four neighbours while it reads the table, and
// then picks one. It is assembly where there is any.
func Ahead(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	if assembly == nil {
		return AheadInGo(t, grid, ant, leash)
	}
	moved, entry, word := assembly(t, &grid[ant.Index], int64(ant.Entry), leash.word, leash.taut)
	return Ant{ant.Index + moved, Entry(entry)}, leash.bursts(word)
}

// AheadInGo is Ahead without the assembly.
func AheadInGo(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	start := unsafe.Pointer(&grid[ant.Index])
	end, entry, word := pickByShift(t, start, ant.Entry, leash)
	return Ant{ant.Index + int64(uintptr(end)-uintptr(start)), entry}, leash.bursts(word)
}

// pickByShift cannot use a conditional move, as the compiler allows none on the
// way to an address. It leaves bounds to the leash, as the assembly does: five
// checks a crossing would cost more than loading ahead gains.
func pickByShift(t *Table, here unsafe.Pointer, entry Entry, leash Leash) (unsafe.Pointer, Entry, uint64) {
	tile := func(distance int64) uint32 { return uint32(*(*Contents)(unsafe.Add(here, distance))) }
	up, down, word := -t.width, t.width, leash.word
	r := &t.records[entry][tile(0)]
	for {
		neighbours := (tile(up) | tile(1)<<8) | (tile(down)<<16 | tile(-1)<<24)
		// After the loads, or the processor would hold them back for it.
		*(*Contents)(here) = r.after
		here = unsafe.Add(here, r.distance)
		exit := uint64(r.exit) % entries
		word += uint64(r.bursts) + t.pulls[exit]
		if word&leash.taut != 0 {
			return here, Entry(exit), word
		}
		r = &t.records[exit][Contents(neighbours>>(r.shift%32))]
	}
}
