package tile

import "testing"

// Only a walk of millions of nodes reaches the widest grids, so check here that
// every width keeps its 8 exits apart and inside a Word.
func TestExitsFitEveryWidth(t *testing.T) {
	for _, portable := range []bool{false, true} {
		for width := int64(MinWidth); width <= MaxWidth; width *= 2 {
			table := NewTable([]int{3, 0, 1, 2}, width, portable)
			for number := range trap {
				for entry := range Entry(entries) {
					heading := simulate([]int{3, 0, 1, 2}, Contents(number), entry).exit / 2
					want := (int64(stepX[heading]) + int64(stepY[heading])*width) * table.wordSize
					if got := int64(table.words[number]>>table.shifts[entry])&table.mask - table.bias; got != want {
						t.Fatalf("width %d, tile %d, entry %d: distance %d, want %d", width, number, entry, got, want)
					}
				}
			}
		}
	}
}
