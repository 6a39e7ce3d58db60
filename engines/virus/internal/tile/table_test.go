package tile

import "testing"

// Only a walk of billions of bursts reaches the widest grids, so check here that
// every width keeps a tile's contents and its 8 exits apart.
func TestExitsFitEveryWidth(t *testing.T) {
	if !hasAssembly {
		t.Skip("only the assembly reads exits from a Word")
	}
	turns := []int{3, 0, 1, 2}
	for r := int64(NarrowRow); r <= widestRow; r *= 2 {
		table := NewTable(turns, r-1, r+1, false)
		for number := range tiles {
			word := table.Word(Contents(number))
			if word == 0 || table.Contents(word) != Contents(number) {
				t.Fatalf("r %d: tile %d has the word %#x", r, number, word)
			}
			for entry := range Entry(entries) {
				want := [4]int64{up: 0, left: 2, right: 2 * r, down: 2*r + 2}[simulate(turns, Contents(number), entry).exit/2]
				if got := int64(word>>table.shift(entry)) / wordSize & (2*r + 2); got != want {
					t.Fatalf("r %d, tile %d, entry %d: distance %d, want %d", r, number, entry, got, want)
				}
			}
		}
	}
}
