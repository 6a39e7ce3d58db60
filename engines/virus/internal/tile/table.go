package tile

import "unsafe"

// A Word is a tile in the grid: its place in a plane of the table in the low 16
// bits, and its 8 exits above them.
type Word uint64

const (
	trap      = 256 // the number of the border tile, after all Contents
	planeSize = trap + 1
)

// A record is the outcome of one crossing. The word is split in halves so that
// a record takes 12 bytes, not 16, and leaves more of the L1 cache to the grid.
type record struct {
	low, high uint32 // the tile's new Word
	plane     uint16 // where the records of the next entry begin
	shift     uint8  // where the next tile keeps the exit for that entry
	bursts    uint8
}

// A Table holds every crossing of one rule on a grid of one width.
type Table struct {
	records [entries * planeSize]record
	words   [planeSize]Word
	shifts  [entries]uint8
	width   int64
	longest int64
	// The assembly counts in bytes and the portable loop in elements, so that
	// neither has to scale an index. These are the sizes of a record and a Word
	// in the unit that is in use.
	recordSize uint16
	wordSize   int64
	bias, mask int64
}

// NewTable builds the table for a rule, given as quarter turns to the right per
// state. The width is a power of two from MinWidth to MaxWidth. Cross will use
// assembly if the processor allows and portable is false.
func NewTable(turns []int, width int64, portable bool) *Table {
	t := &Table{width: width, recordSize: 1, wordSize: 1}
	if hasAssembly && !portable {
		t.recordSize, t.wordSize = uint16(unsafe.Sizeof(record{})), int64(unsafe.Sizeof(Word(0)))
	}
	one, row := t.wordSize, width*t.wordSize
	t.bias, t.mask = row+one, 3*row|3*one
	t.placeExits()

	var crossings [trap][entries]crossing
	for number := range trap {
		contents := Contents(number)
		if max(contents.At(0, 0), contents.At(1, 0), contents.At(0, 1), contents.At(1, 1)) >= len(turns) {
			continue
		}
		word := Word(number) * Word(t.recordSize)
		for entry := range Entry(entries) {
			c := simulate(turns, contents, entry)
			heading := c.exit / 2
			word |= Word(t.bias+int64(stepX[heading])*one+int64(stepY[heading])*row) << t.shifts[entry]
			t.longest = max(t.longest, int64(c.bursts))
			crossings[number][entry] = c
		}
		t.words[number] = word
	}
	t.words[trap] = trap * Word(t.recordSize)
	for _, shift := range t.shifts {
		t.words[trap] |= Word(t.bias) << shift
	}

	for entry := range Entry(entries) {
		plane := t.records[int(entry)*planeSize:][:planeSize]
		for number := range trap {
			c := crossings[number][entry]
			plane[number] = t.record(t.words[c.after], c.exit, c.bursts)
		}
		plane[trap] = t.record(t.words[trap], entry, 0)
	}
	return t
}

// placeExits slides the mask along a Word until 8 copies interleave.
func (t *Table) placeExits() {
	used, shift := uint64(0xffff), uint8(0)
	for entry := range t.shifts {
		for uint64(t.mask)<<shift&used != 0 {
			shift++
		}
		t.shifts[entry] = shift
		used |= uint64(t.mask) << shift
	}
}

func (t *Table) record(word Word, next Entry, bursts uint8) record {
	return record{uint32(word), uint32(word >> 32), t.plane(next), t.shifts[next], bursts}
}

func (t *Table) plane(entry Entry) uint16 { return uint16(entry) * planeSize * t.recordSize }

// LongestCrossing is the most bursts that one crossing takes.
func (t *Table) LongestCrossing() int64 { return t.longest }

// Word returns the tile with the given contents.
func (t *Table) Word(c Contents) Word { return t.words[c] }

// Contents is the inverse of Word. A trap tile reads as clean.
func (t *Table) Contents(w Word) Contents {
	if t.recordSize == 1 {
		return Contents(w)
	}
	return Contents(uint16(w) / uint16(unsafe.Sizeof(record{})))
}

// NewGrid returns rows of clean tiles inside a border of traps.
func (t *Table) NewGrid(height int64) []Word {
	grid := make([]Word, t.width*height)
	top, second := grid[:t.width], grid[t.width:2*t.width]
	for x := range top {
		top[x], second[x] = t.words[trap], t.words[0]
	}
	second[0], second[t.width-1] = t.words[trap], t.words[trap]
	for y := int64(2); y < height-1; y++ {
		copy(grid[y*t.width:], second)
	}
	copy(grid[(height-1)*t.width:], top)
	return grid
}

// Census counts the marked nodes of each state. Element 0 means nothing.
func (t *Table) Census(grid []Word) []int64 {
	var tiles [trap]int64
	for _, word := range grid {
		if word != t.words[0] {
			tiles[t.Contents(word)]++
		}
	}
	nodes := make([]int64, MaxStates)
	for contents, count := range tiles {
		for node := range 4 {
			nodes[Contents(contents).At(node%2, node/2)] += count
		}
	}
	return nodes
}
