package tile

import "slices"

// tiles is the number of different Contents.
const tiles = 256

// MaxWidth keeps the shortest leash's box within 32 bits.
const MaxWidth = 1 << 29

// A door is an Entry in the form that the loops want. For heading 2 and lane 1:
//
//	1 0 1 1 0 0 0 0    times 8, it is where the entry's crossings start in a plane
//	1 0 . . . . . .    the heading, which one addition moves into two flags
//	. . . 1 0 0 0 0    8 times the heading, as a shift's count
type door uint8

func (e Entry) door() door  { return door(e<<5 | e/2<<3) }
func (d door) entry() Entry { return Entry(d >> 5) }

// crossing is an index into the planes.
func (d door) crossing(contents Contents) uint { return 8*uint(d) + uint(contents) }

const planeSize = 8*256 + tiles

// A Table holds every crossing of one rule. Each part of a crossing has a plane of
// its own, since a load with a scaled index takes a cycle longer.
type Table struct {
	exit  [planeSize]door
	after [planeSize]Contents
	// pull is what the crossing adds to a leash's word.
	pull  [planeSize]uint64
	width int64
	// Longest is the most bursts in one crossing.
	Longest int64
}

// NewTable builds the table for a rule, given as quarter turns to the right per state.
func NewTable(turns []int) *Table {
	t := &Table{}
	for number := range tiles {
		contents := Contents(number)
		if max(contents.At(0, 0), contents.At(1, 0), contents.At(0, 1), contents.At(1, 1)) >= len(turns) {
			continue
		}
		for entry := range Entry(entries) {
			c, i := simulate(turns, contents, entry), entry.door().crossing(contents)
			t.exit[i], t.after[i], t.pull[i] = c.exit.door(), c.after, pull(c)
			t.Longest = max(t.Longest, int64(c.bursts))
		}
	}
	return t
}

// SetWidth fits the table to a grid.
func (t *Table) SetWidth(width int64) {
	for i, exit := range &t.exit {
		if t.pull[i] != 0 {
			t.pull[i] += uint64(int64(stepY[exit.entry()/2]) * (width - t.width))
		}
	}
	t.width = width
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
