// The tiled engine moves the carrier across a whole 2x2 tile at once.
//
// A tile of four-state nodes has 256 contents and 8 ways in. A table says, for
// each pair, how the tile ends up, where the carrier leaves and how many bursts
// that took: two on average.
//
//	      v  v
//	    +------+
//	  > | a  b | <
//	  > | c  d | <
//	    +------+
//	      ^  ^
//
// What limits a walk is latency, since each move waits for the one before. So
// every tile in the grid carries its own 8 exits, and the next move is one load
// and two instructions away. Package tile explains that loop.
//
// The loop counts no infections, which follow from the final grid, and checks
// no coordinates: it stops at a border of zeros, and the grid grows.

package virus

import (
	"context"
	"fmt"

	"example.com/petri/engines"
	"example.com/petri/engines/virus/internal/tile"
)

// The fields of tiledEngine let tests force a path: portable never uses the
// assembly, and eager prepares for it however short the walk.
type tiledEngine struct{ portable, eager bool }

// A shortWalk would spend longer on touching a diagonal grid's long rows for the
// first time than the assembly could save.
const shortWalk = 1 << 15

func (tiledEngine) Name() string { return "tiled" }
func (tiledEngine) Idea() string { return "2x2 tiles that carry their own exits, crossed in one step" }

func (e tiledEngine) Run(ctx context.Context, p Problem) (Result, error) {
	return runWalker(ctx, e, p)
}

func (e tiledEngine) start(p Problem) (walker, error) {
	if len(p.Rule) > tile.MaxStates {
		return nil, &engines.UnsupportedError{Engine: e.Name(), What: fmt.Sprintf("rules of more than %d states", tile.MaxStates)}
	}
	w := &tiledWalker{states: len(p.Rule), infected: p.Rule.Infected(), portable: e.portable, limit: p.memoryLimit()}
	w.rule.compile(p.Rule)
	reach := likelyReach(p)
	to := straightLattice(tilesOf(startFrame(p.Map, reach)))
	if tiles := tilesOf(startFrame(p.Map, 1)); p.Bursts > shortWalk || e.eager {
		// A round patch reaches about 0.8 times as far in diagonal rows as in nodes.
		to = thrifty(diagonalLattice(tiles, reach*8/10), tiles)
	}
	if err := w.resize(to); err != nil {
		return nil, err
	}
	for at, state := range p.Map.Nodes(p.Rule) {
		w.set(at, state)
		w.startPhase += w.phase(state) - w.phase(0)
	}
	return w, nil
}

// thrifty returns the diagonal lattice, unless the tiles in use are a strip
// along x or y, which it would need a whole square to hold.
func thrifty(diagonal lattice, used frame) lattice {
	const cheap, mostWaste = 1 << 18, 32
	if straight := straightLattice(used); diagonal.length() > max(cheap, mostWaste*straight.length()) {
		return straight
	}
	return diagonal
}

func tilesOf(nodes frame) frame {
	return frame{tileOf(nodes.corner), 1, 1}.including(tileOf(nodes.corner.plus(Point{nodes.width - 1, nodes.height - 1})))
}

func tileOf(p Point) Point { return Point{p.X >> 1, p.Y >> 1} }

type tiledWalker struct {
	rule       transitions
	states     int
	infected   State
	table      *tile.Table
	lattice    lattice
	tiles      []tile.Word
	ant        carrier
	bursts     int64
	startPhase int64
	portable   bool
	limit      int64
}

func (w *tiledWalker) advance(limit int64) (done int64) {
	for done < limit && w.lattice.clearance(tileOf(w.ant.at)) > 0 {
		var bursts int64
		if entry, entering := tile.EntryAt(int(w.ant.at.X&1), int(w.ant.at.Y&1), int(w.ant.heading)); entering {
			var index int64
			index, entry, bursts = w.table.Cross(w.tiles, w.lattice.index(tileOf(w.ant.at)), entry, limit-done)
			x, y, heading := entry.Place()
			w.ant = carrier{w.lattice.tile(index).times(2).plus(Point{int64(x), int64(y)}), Heading(heading)}
		}
		if bursts == 0 { // the first and last few are no whole crossing
			t := w.rule[w.state(w.ant.at)]
			w.set(w.ant.at, t.next)
			w.ant.move(t.turn)
			bursts = 1
		}
		done += bursts
	}
	w.bursts += done
	return done
}

func (w *tiledWalker) grow() error {
	at, to := tileOf(w.ant.at), w.lattice
	if to.frame = to.frame.grown(to.cell(at), 1); to.diagonal {
		used, usedCells := frame{at, 1, 1}, frame{to.cell(at), 1, 1}
		for t := range w.markedTiles {
			used, usedCells = used.including(t), usedCells.including(to.cell(t))
		}
		to = thrifty(to.centredOn(usedCells), used)
	}
	return w.resize(to)
}

func (w *tiledWalker) resize(to lattice) error {
	if (int64(len(w.tiles))+to.length())*4 > w.limit { // both exist during the copy
		return errMemory(tiledEngine{}.Name(), w.limit)
	}
	table := w.table
	if table == nil || to.row() != w.lattice.row() || to.diagonal != w.lattice.diagonal { // exits are distances
		turns := make([]int, w.states)
		for state := range turns {
			turns[state] = int(w.rule[state].turn)
		}
		origin := to.index(Point{})
		table = tile.NewTable(turns, to.index(forward[Right])-origin, to.index(forward[Down])-origin, w.portable)
	}
	tiles := to.newGrid(table.Word(0))
	for t, contents := range w.markedTiles {
		tiles[to.index(t)] = table.Word(contents)
	}
	w.lattice, w.table, w.tiles = to, table, tiles
	return nil
}

func (w *tiledWalker) markedTiles(yield func(Point, tile.Contents) bool) {
	for i, word := range w.tiles {
		if contents := w.table.Contents(word); contents != 0 && !yield(w.lattice.tile(int64(i)), contents) {
			return
		}
	}
}

func (w *tiledWalker) carrier() carrier { return w.ant }

func (w *tiledWalker) bounds() frame {
	tiles := w.lattice.bounds()
	return frame{tiles.corner.times(2), 2 * tiles.width, 2 * tiles.height}
}

func (w *tiledWalker) state(p Point) State {
	if w.lattice.clearance(tileOf(p)) < 0 {
		return 0
	}
	return State(w.table.Contents(w.tiles[w.lattice.index(tileOf(p))]).At(int(p.X&1), int(p.Y&1)))
}

func (w *tiledWalker) set(p Point, state State) {
	word := &w.tiles[w.lattice.index(tileOf(p))]
	*word = w.table.Word(w.table.Contents(*word).With(int(p.X&1), int(p.Y&1), int(state)))
}

// phase is how many visits a node of this state is past being infected. A
// burst adds 1 to the phase of its node, and an infection also takes off the
// number of states. So the grid's total phase tells how many infections it saw.
func (w *tiledWalker) phase(state State) int64 {
	return int64((int(state) + w.states - int(w.infected)) % w.states)
}

func (w *tiledWalker) result() Result {
	r := Result{Position: w.ant.at, Heading: w.ant.heading, Nodes: w.nodes}
	gained := -w.startPhase
	for state, count := range w.table.Census(w.tiles)[1:w.states] {
		r.Marked += count
		gained += count * (w.phase(State(state+1)) - w.phase(0))
	}
	r.Infections = (w.bursts - gained) / int64(w.states)
	return r
}

func (w *tiledWalker) nodes(yield func(Point, State) bool) {
	for t, contents := range w.markedTiles {
		for node := range 4 {
			x, y := node%2, node/2
			if state := State(contents.At(x, y)); state != 0 && !yield(t.times(2).plus(Point{int64(x), int64(y)}), state) {
				return
			}
		}
	}
}
