package tile_test

import (
	"testing"

	"example.com/petri/engines/virus"
	"example.com/petri/engines/virus/internal/tile"
)

func TestTheDefaultWalkIsCrossedInAssembly(t *testing.T) {
	bursts := tile.CountAssembly(t)
	p := virus.Part2(virus.Generate(25, 1))
	_, _, err := virus.Walk(t.Context(), p)
	if err != nil || *bursts < p.Bursts*99/100 {
		t.Errorf("%d bursts, %v", *bursts, err)
	}
}

// This is the crossing that the table engine's header works by hand.
func TestTheWorkedCrossing(t *testing.T) {
	const clean, weakened, infected = 0, 1, 2
	grid := make([]tile.Contents, 25)
	grid[12] = tile.Contents(0).With(0, 0, infected).With(0, 1, weakened)
	entry, _ := tile.EntryAt(0, 1, int(virus.Up))
	table := tile.NewTable([]int{3, 0, 1, 2})
	table.SetWidth(5)
	ant, bursts := tile.Plain(table, grid, tile.Ant{Index: 12, Entry: entry}, table.NewLeash(1, 2))
	want := tile.Contents(0).With(0, 0, infected+1).With(1, 0, clean+1).With(0, 1, weakened+1)
	if x, _, heading := ant.Entry.Place(); grid[12] != want || ant.Index != 7 || x != 1 || heading != int(virus.Up) ||
		bursts != 3 {
		t.Errorf("tile %08b, %+v after %d bursts", grid[12], ant, bursts)
	}
}
