package virus

import (
	"fmt"

	"example.com/petri/engines"
	"example.com/petri/engines/virus/internal/tile"
)

// A tileGrid is the grid of the table and tiled engines, which differ only in
// their loop. Its frame counts tiles.
type tileGrid struct {
	engine string
	rule   transitions
	table  *tile.Table
	loop   tile.Loop
	frame  frame
	tiles  []tile.Contents
	ant    carrier
	ledger ledger
	limit  int64
}

func newTileGrid(engine string, p Problem, loop tile.Loop) (grid, error) {
	if len(p.Rule) > tile.MaxStates {
		return nil, &engines.UnsupportedError{Engine: engine,
			What: fmt.Sprintf("rules of more than %d states", tile.MaxStates)}
	}
	g := &tileGrid{engine: engine, loop: loop, ledger: ledger{rule: p.Rule}, limit: p.memoryLimit()}
	g.rule.compile(p.Rule)
	turns := make([]int, len(p.Rule))
	for state := range turns {
		turns[state] = int(g.rule[state].turn)
	}
	g.table = tile.NewTable(turns)
	return g, g.resize(squareFrame(likelyReach(p) * 5 / 8))
}

func tileOf(p Point) Point { return Point{p.X >> 1, p.Y >> 1} }

func (g *tileGrid) advance(limit int64) (done int64) {
	for done < limit {
		at := tileOf(g.ant.at)
		clearance := g.frame.clearance(at)
		if clearance < margin {
			break
		}
		bursts := limit - done - g.table.Longest + 1 // the last crossing may overshoot
		entry, entering := tile.EntryAt(int(g.ant.at.X&1), int(g.ant.at.Y&1), int(g.ant.heading))
		if entering && bursts > 0 {
			done += g.cross(tile.Ant{Index: g.frame.index(at), Entry: entry}, g.table.NewLeash(bursts, clearance))
			continue
		}
		// The first and last few bursts are no whole crossing.
		t := g.rule[g.state(g.ant.at)]
		g.put(g.ant.at, t.next)
		g.ant.move(t.turn)
		done++
	}
	g.ledger.bursts += done
	return done
}

func (g *tileGrid) cross(ant tile.Ant, leash tile.Leash) (bursts int64) {
	ant, bursts = g.loop(g.table, g.tiles, ant, leash)
	x, y, heading := ant.Entry.Place()
	g.ant = carrier{g.frame.point(ant.Index).times(2).plus(Point{int64(x), int64(y)}), Heading(heading)}
	return bursts
}

func (g *tileGrid) grow() error { return g.resize(g.frame.grown(tileOf(g.ant.at))) }

func (g *tileGrid) resize(to frame) error {
	if g.frame.cells()+to.cells() > g.limit || to.width > tile.MaxWidth { // both exist during the copy
		return errMemory(g.engine, g.limit)
	}
	g.table.SetWidth(to.width)
	g.frame, g.tiles = to, reframe(g.tiles, g.frame, to)
	return nil
}

func (g *tileGrid) carrier() carrier { return g.ant }

func (g *tileGrid) bounds() frame {
	return frame{g.frame.corner.times(2), 2 * g.frame.width, 2 * g.frame.height}
}

func (g *tileGrid) state(p Point) State {
	return State(g.tiles[g.frame.index(tileOf(p))].At(int(p.X&1), int(p.Y&1)))
}

func (g *tileGrid) put(p Point, state State) {
	t := &g.tiles[g.frame.index(tileOf(p))]
	*t = t.With(int(p.X&1), int(p.Y&1), int(state))
}

func (g *tileGrid) set(p Point, state State) {
	g.ledger.edit(g.state(p), state)
	g.put(p, state)
}

func (g *tileGrid) result() Result {
	r := Result{Position: g.ant.at, Heading: g.ant.heading, Nodes: g.nodes}
	census := tile.Census(g.tiles)
	for _, count := range census[1:] {
		r.Marked += count
	}
	r.Infections = g.ledger.infections(census[:])
	return r
}

func (g *tileGrid) nodes(yield func(Point, State) bool) {
	for i, contents := range g.tiles {
		for node := 0; contents != 0 && node < 4; node++ {
			x, y := node%2, node/2
			at := g.frame.point(int64(i)).times(2).plus(Point{int64(x), int64(y)})
			if state := State(contents.At(x, y)); state != 0 && !yield(at, state) {
				return
			}
		}
	}
}
