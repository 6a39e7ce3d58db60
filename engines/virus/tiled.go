// The tiled engine has the next tile in hand before it knows which that is.
//
// What limits the table engine is latency: the tile names the table's row, and
// the row names the next tile, so two loads wait for each other. But the next
// tile is one of four. This engine loads them all while the table is being
// read, and the exit only picks among them. For a crossing that leaves downward:
//
//	cycle    0 1 2 3 4 5 6 7 8 9
//	table    [ tile  ][ exit   ]      then the tile below
//	tiled    [ exit  ][pick]          the tile below is ready
//	         [ above ]
//	         [ right ]
//	         [ below ]
//	         [ left  ]
//
// Picking must not branch, since a chaotic walk cannot be predicted. The
// assembly uses conditional moves, and portable Go a shift; see package tile.

package virus

import (
	"context"

	"example.com/petri/engines/virus/internal/tile"
)

// tiledEngine uses assembly where there is any, unless portable is set.
type tiledEngine struct{ portable bool }

func (tiledEngine) Name() string     { return "tiled" }
func (tiledEngine) Idea() string     { return "loads all four neighbouring tiles while it reads the table" }
func (tiledEngine) BuildsOn() string { return tableEngine{}.Name() }
func (e tiledEngine) Portable() bool { return e.portable || !tile.HasAssembly() }

func (e tiledEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (e tiledEngine) newGrid(p Problem) (grid, error) {
	if e.portable {
		return newTileGrid(e.Name(), p, tile.AheadInGo)
	}
	return newTileGrid(e.Name(), p, tile.Ahead)
}
