package tile

// Plain is the plain Loop: load the tile, look its crossing up, move. Each load
// waits for the one before.
func Plain(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	at, entry, word := ant.Index, ant.Entry%entries, leash.word
	for word&leash.taut == 0 {
		r := &t.records[entry][grid[at]]
		grid[at] = r.after
		at += int64(r.distance)
		entry = r.exit % entries
		word += uint64(r.bursts) + t.pulls[entry]
	}
	return Ant{at, entry}, leash.bursts(word)
}
