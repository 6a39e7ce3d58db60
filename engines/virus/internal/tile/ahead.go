package tile

import "unsafe"

//go:generate go run -tags purego ./gen -out ahead_amd64.s -pkg tile

// HasAssembly reports whether this build has any.
func HasAssembly() bool { return assembly != nil }

// Ahead is the Loop that loads all four neighbours while it reads the table, and
// then picks one. It is assembly where there is any.
func Ahead(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	if assembly == nil {
		return AheadInGo(t, grid, ant, leash)
	}
	word, exit := assembly(t, &leash.box(grid, ant)[0], ant.Entry.door(), leash.word, leash.taut)
	return leash.end(ant, word, exit)
}

// AheadInGo is Ahead without the assembly.
func AheadInGo(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	word, exit := pickByShift(t, unsafe.Pointer(&leash.box(grid, ant)[0]), ant.Entry.door(), leash.word, leash.taut)
	return leash.end(ant, word, exit)
}

// pickByShift cannot use a conditional move, as the compiler allows none on the
// way to an address. It leaves bounds to the leash, as the assembly does: five
// checks a crossing would cost more than loading ahead gains.
func pickByShift(t *Table, box unsafe.Pointer, entry door, word, taut uint64) (uint64, door) {
	here := unsafe.Add(box, indexOf(word))
	tile := func(distance int64) uint32 { return uint32(*(*Contents)(unsafe.Add(here, distance))) }
	up, down := -t.width, t.width
	i := entry.crossing(Contents(tile(0)))
	for {
		exit := t.exit[i]
		neighbours := (tile(up) | tile(1)<<8) | (tile(down)<<16 | tile(-1)<<24)
		word += t.pull[i]
		// After the loads, or the processor would hold them back for it.
		*(*Contents)(here) = t.after[i]
		if word&taut != 0 {
			return word, exit
		}
		here = unsafe.Add(box, indexOf(word))
		i = exit.crossing(Contents(neighbours >> (exit % 32)))
	}
}
