package tile

import "slices"

// tiles is the number of different Contents.
const tiles = 256

// MaxWidth keeps a distance within 32 bits.
const MaxWidth = 1<<31 - 1

// A record is the outcome of one crossing.
type record struct {
	// distance is from this tile to the next, in a grid of the table's width.
	distance int32
	// shift is 8 times the heading of the exit.
	shift  uint8
	after  Contents
	exit   Entry
	bursts uint8
}

// A row holds the records of one entry again, for the assembly. Each part is a
// plane of its own, since a load with a scaled index takes a cycle longer.
type row struct {
	exit     [tiles]Entry
	after    [tiles]Contents
	bursts   [tiles]uint8
	_        [tiles]uint8 // makes the size a power of two
	distance [tiles]int32
}

// A Table holds every crossing of one rule, by entry and contents.
type Table struct {
	records [entries][tiles]record
	rows    [entries]row
	pulls   [entries]uint64
	width   int64
	// Longest is the most bursts in one crossing.
	Longest int64
}

// NewTable builds the table for a rule, given as quarter turns to the right per state.
func NewTable(turns []int) *Table {
	t := &Table{}
	for entry := range Entry(entries) {
		t.pulls[entry] = pull(entry)
	}
	for number := range tiles {
		contents := Contents(number)
		if max(contents.At(0, 0), contents.At(1, 0), contents.At(0, 1), contents.At(1, 1)) >= len(turns) {
			continue
		}
		for entry := range Entry(entries) {
			c := simulate(turns, contents, entry)
			t.records[entry][contents] = record{shift: 8 * uint8(c.exit/2), after: c.after, exit: c.exit, bursts: c.bursts}
			t.Longest = max(t.Longest, int64(c.bursts))
		}
	}
	return t
}

// SetWidth fits the table to a grid.
func (t *Table) SetWidth(width int64) {
	t.width = width
	for entry := range t.records {
		row := &t.rows[entry]
		for contents := range t.records[entry] {
			r := &t.records[entry][contents]
			r.distance = int32(int64(stepX[r.exit/2]) + int64(stepY[r.exit/2])*width)
			row.exit[contents], row.after[contents] = r.exit, r.after
			row.bursts[contents], row.distance[contents] = r.bursts, r.distance
		}
	}
}

// An Ant is entering a tile.
type Ant struct {
	Index int64
	Entry Entry
}

// A Loop takes an ant across tiles until its leash is taut, and returns where it
// is then and how many bursts that took. The leash must keep it on the grid.
type Loop func(t *Table, grid []Contents, ant Ant, leash Leash) (_ Ant, bursts int64)

// Census counts the marked nodes of each state. Element 0 means nothing.
func Census(grid []Contents) (nodes [MaxStates]int64) {
	const stretch = 32
	var counts [tiles]int64
	for part := range slices.Chunk(grid, stretch) {
		if len(part) == stretch && [stretch]Contents(part) == [stretch]Contents{} { // much of a grid is clean
			continue
		}
		for _, contents := range part {
			counts[contents]++
		}
	}
	for contents, count := range counts {
		for node := range 4 {
			nodes[Contents(contents).At(node%2, node/2)] += count
		}
	}
	return nodes
}
