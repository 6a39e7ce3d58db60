package tile

//go:generate go run ./gen -out cross_amd64.s -pkg tile

// Cross takes an ant that is entering grid[index] across so many tiles, or as
// far as the first trap. It returns where the ant is and how many bursts it ran.
// The grid must come from this table's NewGrid, and crossings must be positive.
func (t *Table) Cross(grid []Word, index int64, entry Entry, crossings int64) (int64, Entry, int64) {
	cross := crossPortable
	if t.wordSize > 1 {
		cross = crossAssembly
	}
	index, plane, bursts := cross(&t.records, grid, index, uint64(t.plane(entry)), uint64(t.shifts[entry]), t.bias, t.mask, crossings)
	return index, Entry(plane / uint64(t.plane(1))), bursts
}

// crossPortable is the twin of the assembly in gen/main.go.
func crossPortable(records *[entries * planeSize]record, grid []Word, index int64, plane, shift uint64, bias, mask, crossings int64) (endIndex int64, endPlane uint64, bursts int64) {
	for range crossings {
		word := grid[index]
		r := &records[plane+uint64(uint16(word))]
		grid[index] = Word(r.low) | Word(r.high)<<32
		index = index - bias + int64(word>>(shift&63))&mask
		plane, shift = uint64(r.plane), uint64(r.shift)
		bursts += int64(r.bursts)
	}
	return index, plane, bursts
}
