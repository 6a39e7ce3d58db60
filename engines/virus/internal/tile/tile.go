// Package tile is the kernel of the table and tiled engines: it carries an ant
// across 2x2 tiles, one tile per step. The grid is a byte per tile, row by row.
//
// tile.go works out one crossing, and table.go all of them. plain.go and
// ahead.go are the two loops that use the table, and leash.go stops them.
package tile

// MaxStates is the most states that a node can have.
const MaxStates = 4

// Contents are the states of a tile's four nodes, two bits each.
type Contents uint8

// At returns the state of the node in column x and row y, each 0 or 1.
func (c Contents) At(x, y int) int { return int(c >> (2*x + 4*y) & 3) }

// With returns the contents with one node changed.
func (c Contents) With(x, y, state int) Contents {
	return c ^ Contents(c.At(x, y)^state)<<(2*x+4*y)
}

// Headings count quarter turns to the right from up.
const (
	up = iota
	right
	down
	left
)

var stepX, stepY = [4]int{right: 1, left: -1}, [4]int{up: -1, down: 1}

// An Entry is one of the 8 ways into a tile: twice the heading, plus the column
// or row that the ant is in.
type Entry uint8

const entries = 8

// EntryAt returns the entry of an ant on node (x, y) of a tile, if the node
// behind it belongs to another tile.
func EntryAt(x, y, heading int) (entry Entry, ok bool) {
	entry = Entry(2*heading + x)
	if heading == right || heading == left {
		entry = Entry(2*heading + y)
	}
	return entry, !inside(x-stepX[heading], y-stepY[heading])
}

// Place is the inverse of EntryAt.
func (e Entry) Place() (x, y, heading int) {
	lane := int(e % 2)
	heading = int(e / 2)
	switch heading {
	case up:
		return lane, 1, heading
	case right:
		return 0, lane, heading
	case down:
		return lane, 0, heading
	}
	return 1, lane, heading
}

func inside(x, y int) bool { return (x|y)&^1 == 0 }

// A crossing is one visit to a tile.
type crossing struct {
	after  Contents
	exit   Entry // into the next tile
	bursts uint8
}

// simulate crosses one tile burst by burst. It ends because an ant's moves can
// be undone: one that came from outside cannot be on a cycle that stays inside.
func simulate(turns []int, contents Contents, entry Entry) crossing {
	x, y, heading := entry.Place()
	var bursts uint8
	for ; inside(x, y); bursts++ {
		state := contents.At(x, y)
		heading = (heading + turns[state]) & 3
		if state++; state == len(turns) {
			state = 0
		}
		contents = contents.With(x, y, state)
		x, y = x+stepX[heading], y+stepY[heading]
	}
	exit, _ := EntryAt(x&1, y&1, heading)
	return crossing{contents, exit, bursts}
}
