package tile

//go:generate go run ./gen -out cross_amd64.s -pkg tile

// Cross takes an ant that is entering grid[index] across whole tiles, until it
// enters the border or another crossing might take it past limit bursts. It
// returns where the ant is and how many bursts it ran. The grid must be made of
// this table's Words, and closed in by a border.
func (t *Table) Cross(grid []Word, index int64, entry Entry, limit int64) (_ int64, _ Entry, bursts int64) {
	budget := limit - t.longest + 1
	if budget <= 0 {
		return index, entry, 0
	}
	plane, left := uint64(entry)*uint64(planeSize), budget
	shift, bias, mask := uint64(t.shift(entry)), (t.row+1)*wordSize, (2*t.row+2)*wordSize
	switch t.loop {
	case narrowLoop:
		index, plane, left = crossNarrow(&t.records[0], grid, index, plane, shift, bias, mask, budget)
	case wideLoop:
		index, plane, left = crossWide(&t.records[0], grid, index, plane, shift, bias, mask, budget)
	default:
		for left > 0 && grid[index] != 0 {
			i := plane/uint64(recordSize) + uint64(Contents(grid[index]))
			r := &t.records[i]
			grid[index] = r.word
			index, plane, left = index+t.distances[i], uint64(r.plane), left-int64(r.bursts)
		}
	}
	return index, Entry(plane / uint64(planeSize)), budget - left
}
