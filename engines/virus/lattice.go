package virus

import (
	"math/bits"

	"example.com/petri/engines/virus/internal/tile"
)

// A lattice says where each tile is in the tiled engine's array.
//
// A straight one is an ordinary frame. In a diagonal one, which the assembly
// needs, the frame is turned by 45 degrees: a tile is in column y-x of row x+y.
// Those are both even or both odd, so each row is half empty and interleaves
// with the next.
type lattice struct {
	frame    frame
	diagonal bool
}

// cell returns a tile's column and row.
func (l lattice) cell(t Point) Point {
	if l.diagonal {
		return Point{t.Y - t.X, t.X + t.Y}
	}
	return t
}

// straightLattice covers the tiles and a border.
func straightLattice(tiles frame) lattice {
	return lattice{frame: frame{tiles.corner.plus(Point{-1, -1}), tiles.width + 2, tiles.height + 2}}
}

// diagonalLattice covers the tiles, those within reach rows and columns of the
// start, and a border. Its corner is even both ways, as tile needs.
func diagonalLattice(tiles frame, reach int64) lattice {
	first, last := tiles.corner, tiles.corner.plus(Point{tiles.width - 1, tiles.height - 1})
	left, right := min(first.Y-last.X, -reach)-1, max(last.Y-first.X, reach)+1
	top, bottom := (min(first.X+first.Y, -reach)-1)&^1, (max(last.X+last.Y, reach)+1)|1
	width := max(2*tile.NarrowRow, int64(1)<<bits.Len64(uint64(right-left+1)))
	return lattice{frame{Point{(left - (width-(right-left+1))/2) &^ 1, top}, width, bottom - top + 1}, true}
}

// centredOn moves a diagonal lattice so that a patch which grows on all sides
// does not double it once for each. An axis with little room stays as it is.
func (l lattice) centredOn(cells frame) lattice {
	if room := l.frame.width - cells.width; room >= 8 {
		l.frame.corner.X = (cells.corner.X - room/2) &^ 1
	}
	if room := l.frame.height - cells.height; room >= 8 {
		l.frame.corner.Y = (cells.corner.Y - room/2) &^ 1
	}
	return l
}

// row is the distance in the array from one row of the frame to the next.
func (l lattice) row() int64 {
	if l.diagonal {
		return l.frame.width / 2
	}
	return l.frame.width
}

func (l lattice) length() int64 { return (l.frame.height-1)*l.row() + l.frame.width }

func (l lattice) index(t Point) int64 {
	cell := l.cell(t)
	return (cell.Y-l.frame.corner.Y)*l.row() + cell.X - l.frame.corner.X
}

// tile is the inverse of index.
func (l lattice) tile(index int64) Point {
	if !l.diagonal {
		return l.frame.point(index)
	}
	cell := l.frame.corner.plus(Point{index % l.row(), index / l.row()})
	if (cell.X+cell.Y)&1 != 0 { // the second half of the row above
		cell = cell.plus(Point{l.row(), -1})
	}
	return Point{(cell.Y - cell.X) / 2, (cell.X + cell.Y) / 2}
}

// clearance is 0 on the border and negative outside it.
func (l lattice) clearance(t Point) int64 { return l.frame.clearance(l.cell(t)) }

// bounds holds every tile.
func (l lattice) bounds() frame {
	if f := l.frame; l.diagonal {
		side := (f.width+f.height)/2 + 1
		return frame{Point{(f.corner.Y - f.corner.X - f.width) / 2, (f.corner.X + f.corner.Y) / 2}, side, side}
	}
	return l.frame
}

// newGrid returns clean tiles inside a border of zeros.
func (l lattice) newGrid(clean tile.Word) []tile.Word {
	grid, f, step := make([]tile.Word, l.length()), l.frame, int64(1)
	if l.diagonal {
		step = 2
	}
	for y := int64(1); y < f.height-1; y++ {
		row := grid[y*l.row():][:f.width-1]
		for x := step - y%step; x < int64(len(row)); x += step {
			row[x] = clean
		}
	}
	return grid
}
