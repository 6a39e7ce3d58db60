package tile

import "unsafe"

// A Word is a tile in the grid: its Contents in the low bits, and above them any
// exits. The zero Word is no tile but a border, at which the ant stops.
type Word uint32

// A record is the outcome of one crossing.
type record struct {
	word   Word   // the tile afterwards
	plane  uint16 // where the records of the next entry begin, in bytes
	shift  uint8  // where the next tile keeps the exit for that entry
	bursts uint8
}

const (
	tiles      = 256 // different Contents
	recordSize = uint16(unsafe.Sizeof(record{}))
	planeSize  = tiles * recordSize
	wordSize   = int64(unsafe.Sizeof(Word(0)))

	// NarrowRow is the least r of a diagonal grid: below it the two bits of one
	// exit would collide with those of the other seven. Its exits take only half
	// a Word, which leaves room to scale the Contents to a record's offset and so
	// saves a cycle. The exits for widestRow fill the Word.
	NarrowRow = 1 << 8
	widestRow = 1 << 16
)

// A loop is a way to cross tiles, and so an encoding of Words.
type loop uint8

const (
	portableLoop loop = iota
	narrowLoop
	wideLoop
)

// A Table holds every crossing of one rule on a grid with given strides.
type Table struct {
	records   [entries * tiles]record
	distances []int64 // by record, for the portable loop
	words     [tiles]Word
	loop      loop
	row       int64 // r
	// Where the Contents start in a Word, and the shift that fetches the first exit.
	contentsShift, firstShift uint8
	longest                   int64
}

// NewTable builds the table for a rule, given as quarter turns to the right per
// state. The strides are the distances in the grid to the tile on the right and
// to the one below. Cross will use assembly if they and the processor allow it
// and portable is false.
func NewTable(turns []int, strideX, strideY int64, portable bool) *Table {
	t := &Table{row: strideX + 1}
	switch r := t.row; {
	case portable || !hasAssembly || strideY != r+1 || r&(r-1) != 0 || r < NarrowRow || r > widestRow:
		t.distances = make([]int64, len(t.records))
	case r == NarrowRow:
		t.loop, t.contentsShift, t.firstShift = narrowLoop, 3, 16-3 // a distance of 2 Words is bit 3
	default:
		t.loop, t.firstShift = wideLoop, 8-3
	}

	var after [len(t.records)]Contents
	for number := range tiles {
		contents := Contents(number)
		if max(contents.At(0, 0), contents.At(1, 0), contents.At(0, 1), contents.At(1, 1)) >= len(turns) {
			continue
		}
		word := Word(contents) << t.contentsShift
		for entry := range Entry(entries) {
			c, i := simulate(turns, contents, entry), int(entry)*tiles+number
			distance := int64(stepX[c.exit/2])*strideX + int64(stepY[c.exit/2])*strideY
			if t.loop == portableLoop {
				t.distances[i], word = distance, word|1<<31 // anything but zero
			} else {
				word |= Word((distance+strideY)*wordSize) << t.shift(entry)
			}
			after[i], t.records[i] = c.after, record{plane: uint16(c.exit) * planeSize, shift: t.shift(c.exit), bursts: c.bursts}
			t.longest = max(t.longest, int64(c.bursts))
		}
		t.words[number] = word
	}
	for i, contents := range after {
		t.records[i].word = t.words[contents]
	}
	return t
}

func (t *Table) shift(entry Entry) uint8 { return t.firstShift + uint8(entry) }

// Word returns the tile with the given contents.
func (t *Table) Word(c Contents) Word { return t.words[c] }

// Contents is the inverse of Word. A border reads as clean.
func (t *Table) Contents(w Word) Contents { return Contents(w >> (t.contentsShift & 31)) }

// Census counts the marked nodes of each state. Element 0 means nothing.
func (t *Table) Census(grid []Word) []int64 {
	var counts [tiles]int64
	for _, word := range grid {
		if word != t.words[0] {
			counts[t.Contents(word)]++
		}
	}
	nodes := make([]int64, MaxStates)
	for contents, count := range counts {
		for node := range 4 {
			nodes[Contents(contents).At(node%2, node/2)] += count
		}
	}
	return nodes
}
