package virus

import (
	"context"

	"example.com/petri/engines"
)

// A grid is a rectangle of nodes with the carrier on it. Each array engine has
// its own, with its own inner loop.
type grid interface {
	// advance runs up to limit bursts. It runs fewer only if the carrier has
	// come so near an edge that the grid must grow.
	advance(limit int64) (done int64)
	// grow adds clean nodes beyond the edge that the carrier is near.
	grow() error
	carrier() carrier
	bounds() frame
	// state and set are for nodes within the bounds. Setting one is no burst.
	state(Point) State
	set(Point, State)
	result() Result
}

// A gridEngine is an engine that can hand out its grid.
type gridEngine interface {
	Name() string
	newGrid(Problem) (grid, error)
}

// A walker is a walk in progress. It copies the map into its grid only as that
// grows, so memory follows the walk and not the size of the map.
type walker struct {
	grid    grid
	problem Problem
	// loaded is the part of the plane that the grid holds.
	loaded frame
	// unloaded counts the marked nodes of the map outside it.
	unloaded int64
}

func newWalker(e gridEngine, p Problem) (*walker, error) {
	g, err := e.newGrid(p)
	if err != nil {
		return nil, err
	}
	w := &walker{grid: g, problem: p, unloaded: p.Map.marked()}
	w.load()
	return w, nil
}

func (w *walker) load() {
	bounds := w.grid.bounds()
	for at, state := range w.problem.Map.nodesIn(bounds, w.problem.Rule) {
		if w.loaded.clearance(at) < 0 {
			w.grid.set(at, state)
			w.unloaded--
		}
	}
	w.loaded = bounds
}

func (w *walker) grow() error {
	err := w.grid.grow()
	if err == nil {
		w.load()
	}
	return err
}

// state is that of any node.
func (w *walker) state(at Point) State {
	if w.loaded.clearance(at) >= 0 {
		return w.grid.state(at)
	}
	return w.problem.Map.state(at, w.problem.Rule)
}

func (w *walker) result() Result {
	r := w.grid.result()
	if w.unloaded == 0 {
		return r
	}
	r.Marked += w.unloaded
	inGrid := r.Nodes
	r.Nodes = func(yield func(Point, State) bool) {
		for at, state := range w.problem.Map.Nodes(w.problem.Rule) {
			if w.loaded.clearance(at) < 0 && !yield(at, state) {
				return
			}
		}
		inGrid(yield)
	}
	return r
}

func runWalker(ctx context.Context, e gridEngine, p Problem) (Result, error) {
	err := p.Validate()
	if err != nil {
		return Result{}, err
	}
	w, err := newWalker(e, p)
	if err == nil {
		err = w.walkFor(ctx, p.Bursts)
	}
	if err != nil {
		return Result{}, err
	}
	return w.result(), nil
}

// walkFor runs exactly the given number of bursts, growing the grid as needed.
func (w *walker) walkFor(ctx context.Context, bursts int64) error {
	for {
		done, err := w.walkToEdge(ctx, bursts)
		bursts -= done
		if err != nil || bursts == 0 {
			return err
		}
		err = w.grow()
		if err != nil {
			return err
		}
	}
}

// walkToEdge is the grid's advance, with checkpoints.
func (w *walker) walkToEdge(ctx context.Context, limit int64) (done int64, err error) {
	const burstsPerCheckpoint = 1 << 20
	for done < limit {
		chunk := min(limit-done, burstsPerCheckpoint)
		ran := w.grid.advance(chunk)
		done += ran
		err = engines.Checkpoint(ctx, ran)
		if err != nil || ran < chunk {
			break
		}
	}
	return done, err
}
