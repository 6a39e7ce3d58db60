package tile

// Plain is the plain Loop: load the tile, look its crossing up, move. Each load
// waits for the one before.
func Plain(t *Table, grid []Contents, ant Ant, leash Leash) (Ant, int64) {
	box, word, door := leash.box(grid, ant), leash.word, ant.Entry.door()
	for word&leash.taut == 0 {
		here := &box[indexOf(word)]
		i := door.crossing(*here)
		*here, door = t.after[i], t.exit[i]
		word += t.pull[i]
	}
	return leash.end(ant, word, door)
}
