package virus

import "math"

// A frame is the rectangle that an array covers, row by row. Its cells are
// nodes, or tiles in a tileGrid.
type frame struct {
	corner        Point // top left
	width, height int64
}

// squareFrame covers the cells within reach of the start.
func squareFrame(reach int64) frame { return frame{Point{-reach, -reach}, 2 * reach, 2 * reach} }

// likelyReach guesses how far the walk will stray, to save the first few
// regrowths. A chaotic walk spreads with the square root of its length.
func likelyReach(p Problem) int64 {
	const least, most = 16, 288
	// A walk may follow a large map in one direction, and should then keep a narrow grid.
	if f := p.Map.frame(); max(f.width, f.height) > 2*most {
		return least
	}
	affordable := int64(math.Sqrt(float64(p.memoryLimit()))) / 16
	return max(least, min(int64(math.Sqrt(float64(p.Bursts)))/5, affordable, most))
}

func (f frame) cells() int64 { return f.width * f.height }

func (f frame) index(p Point) int64 { return (p.Y-f.corner.Y)*f.width + p.X - f.corner.X }

func (f frame) point(index int64) Point {
	return f.corner.plus(Point{index % f.width, index / f.width})
}

// end is just past the bottom right.
func (f frame) end() Point { return f.corner.plus(Point{f.width, f.height}) }

// union returns the least frame that holds both.
func (f frame) union(other frame) frame {
	corner := Point{min(f.corner.X, other.corner.X), min(f.corner.Y, other.corner.Y)}
	return frame{corner, max(f.end().X, other.end().X) - corner.X, max(f.end().Y, other.end().Y) - corner.Y}
}

// reframe copies cells into a new array for a larger frame.
func reframe[Cell any](cells []Cell, from, to frame) []Cell {
	larger := make([]Cell, to.cells())
	for i := int64(0); i < from.cells(); i += from.width {
		copy(larger[to.index(from.point(i)):], cells[i:i+from.width])
	}
	return larger
}

// clearance is how many moves from p surely stay inside. It is negative for a
// point outside.
func (f frame) clearance(p Point) int64 {
	x, y := p.X-f.corner.X, p.Y-f.corner.Y
	return min(x, y, f.width-1-x, f.height-1-y)
}

// lastVisit is the most steps after which a walker in a straight line is inside, or
// -1 if it never is. One that stands still is counted once.
func (f frame) lastVisit(from, step Point) int64 {
	last := int64(math.MaxInt64)
	for _, axis := range [][4]int64{{from.X, step.X, f.corner.X, f.end().X}, {from.Y, step.Y, f.corner.Y, f.end().Y}} {
		switch at, step, start, end := axis[0], axis[1], axis[2], axis[3]; {
		case step > 0:
			last = min(last, (end-1-at)/step)
		case step < 0:
			last = min(last, (start-at)/step)
		}
	}
	if step == (Point{}) {
		last = 0
	}
	if last < 0 || f.clearance(from.plus(step.times(last))) < 0 {
		return -1
	}
	return last
}

// grown doubles the frame toward each edge that is less than margin from p.
// The axes grow separately, so a straight trail keeps a narrow grid.
func (f frame) grown(p Point) frame {
	double := func(start, size *int64, at int64) {
		if at-*start < margin {
			*start -= *size
			*size *= 2
		} else if *start+*size-1-at < margin {
			*size *= 2
		}
	}
	double(&f.corner.X, &f.width, p.X)
	double(&f.corner.Y, &f.height, p.Y)
	return f
}

// margin is how near the carrier may come to an edge. Being n cells from every
// edge buys n moves with no thought for bounds.
const margin = 8

// advanceInside implements grid.advance over a loop that never checks edges.
func advanceInside(f frame, c *carrier, limit int64, unchecked func(bursts int64)) (done int64) {
	for done < limit {
		clearance := f.clearance(c.at)
		if clearance < margin {
			break
		}
		bursts := min(clearance, limit-done)
		unchecked(bursts)
		done += bursts
	}
	return done
}

// strides returns the change in index for a move in each heading.
func (f frame) strides() [4]int64 {
	return [4]int64{Up: -f.width, Right: 1, Down: f.width, Left: -1}
}
