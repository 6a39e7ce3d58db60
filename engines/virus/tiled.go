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
// The loop checks no bounds and counts no infections. A border of trap tiles
// holds the carrier until the grid has grown, and infections follow from the
// final grid.

package virus

import (
	"context"
	"fmt"
	"math/bits"

	"example.com/petri/engines"
	"example.com/petri/engines/virus/internal/tile"
)

// tiledEngine uses assembly where the processor allows, unless portable is set.
type tiledEngine struct{ portable bool }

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
	if err := w.resize(tileFrame(startFrame(p.Map, likelyReach(p)))); err != nil {
		return nil, err
	}
	for at, state := range p.Map.Nodes(p.Rule) {
		w.set(at, state)
		w.startPhase += w.phase(state) - w.phase(0)
	}
	return w, nil
}

// tileFrame covers the nodes and a border, with a power of two for its width.
func tileFrame(nodes frame) frame {
	first := tileOf(nodes.corner).plus(Point{-1, -1})
	last := tileOf(nodes.corner.plus(Point{nodes.width - 1, nodes.height - 1})).plus(Point{1, 1})
	needed := last.X - first.X + 1
	width := max(tile.MinWidth, int64(1)<<bits.Len64(uint64(needed-1)))
	return frame{Point{first.X - (width-needed)/2, first.Y}, width, last.Y - first.Y + 1}
}

func tileOf(p Point) Point { return Point{p.X >> 1, p.Y >> 1} }

type tiledWalker struct {
	rule       transitions
	states     int
	infected   State
	table      *tile.Table
	frame      frame // in tiles
	tiles      []tile.Word
	ant        carrier
	bursts     int64
	startPhase int64
	portable   bool
	limit      int64
}

func (w *tiledWalker) advance(limit int64) (done int64) {
	// A trapped carrier idles until the end of its run, so runs are short.
	const longestRun = 4096
	for done < limit && w.frame.clearance(tileOf(w.ant.at)) > 0 {
		entry, entering := tile.EntryAt(int(w.ant.at.X&1), int(w.ant.at.Y&1), int(w.ant.heading))
		if crossings := min((limit-done)/w.table.LongestCrossing(), longestRun); entering && crossings > 0 {
			index, entry, bursts := w.table.Cross(w.tiles, w.frame.index(tileOf(w.ant.at)), entry, crossings)
			x, y, heading := entry.Place()
			w.ant = carrier{w.frame.point(index).times(2).plus(Point{int64(x), int64(y)}), Heading(heading)}
			done += bursts
			continue
		}
		// The first and last few bursts are no whole crossing.
		t := w.rule[w.state(w.ant.at)]
		w.set(w.ant.at, t.next)
		w.ant.move(t.turn)
		done++
	}
	w.bursts += done
	return done
}

func (w *tiledWalker) grow() error { return w.resize(w.frame.grown(tileOf(w.ant.at), 1)) }

func (w *tiledWalker) resize(to frame) error {
	from, table := w.frame, w.table
	if (from.cells()+to.cells())*8 > w.limit { // both exist during the copy
		return errMemory(tiledEngine{}.Name(), w.limit)
	}
	if to.width > tile.MaxWidth {
		return &engines.UnsupportedError{Engine: tiledEngine{}.Name(), What: fmt.Sprintf("grids over %d nodes wide", 2*tile.MaxWidth)}
	}
	if to.width != from.width { // exits are distances in the array
		turns := make([]int, w.states)
		for state := range turns {
			turns[state] = int(w.rule[state].turn)
		}
		table = tile.NewTable(turns, to.width, w.portable)
	}
	tiles := table.NewGrid(to.height)
	for y := int64(1); y < from.height-1; y++ {
		inside := w.tiles[y*from.width+1 : (y+1)*from.width-1]
		row := tiles[to.index(from.corner.plus(Point{1, y})):]
		for x, word := range inside {
			row[x] = table.Word(w.table.Contents(word))
		}
	}
	w.frame, w.table, w.tiles = to, table, tiles
	return nil
}

func (w *tiledWalker) carrier() carrier { return w.ant }

func (w *tiledWalker) bounds() frame {
	return frame{w.frame.corner.times(2), 2 * w.frame.width, 2 * w.frame.height}
}

func (w *tiledWalker) state(p Point) State {
	if w.frame.clearance(tileOf(p)) < 0 {
		return 0
	}
	return State(w.table.Contents(w.tiles[w.frame.index(tileOf(p))]).At(int(p.X&1), int(p.Y&1)))
}

func (w *tiledWalker) set(p Point, state State) {
	word := &w.tiles[w.frame.index(tileOf(p))]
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
	for i, word := range w.tiles {
		contents := w.table.Contents(word)
		if contents == 0 {
			continue
		}
		corner := w.frame.point(int64(i)).times(2)
		for node := range 4 {
			x, y := node%2, node/2
			if state := State(contents.At(x, y)); state != 0 && !yield(corner.plus(Point{int64(x), int64(y)}), state) {
				return
			}
		}
	}
}
