// The table engine moves the carrier across a whole 2x2 tile at once.
//
// A tile of four-state nodes is one byte, and has 8 ways in. A table says, for
// each pair, how the tile ends up, where the carrier leaves and how many bursts
// that took: two on average. Under LNRU, entering from below on the left:
//
//	                                       ^
//	  # .       # .       F .       F W    |      W: no turn
//	  W .  ->   # .  ->   # .  ->   # .           #: right
//	  ^         ^           >                     .: left
//
// So (this tile, that way in) gives (F W / # ., out by the top right, 3 bursts).
// The walk is then two loads a crossing, the tile and its row of the table,
// where flat has three a burst.

package virus

import (
	"context"

	"example.com/petri/engines/virus/internal/tile"
)

type tableEngine struct{}

func (tableEngine) Name() string     { return "table" }
func (tableEngine) Idea() string     { return "a table crosses a 2x2 tile in one step" }
func (tableEngine) BuildsOn() string { return flatEngine{}.Name() }

func (e tableEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (e tableEngine) newGrid(p Problem) (grid, error) {
	return newTileGrid(e.Name(), p, tile.Plain)
}
