package virus

import (
	"context"
	"strings"

	"example.com/petri/engines"
)

// A walker is a walk in progress on a rectangular grid. The array engines are
// walkers: they own the inner loop, and share the growing and the checkpoints.
type walker interface {
	// advance runs up to limit bursts. It runs fewer only if the carrier has
	// come so near an edge that the grid must grow.
	advance(limit int64) (done int64)
	// grow enlarges the grid beyond the edge that the carrier is near.
	grow() error
	carrier() carrier
	// bounds holds every marked node.
	bounds() frame
	state(Point) State
	result() Result
}

// A gridEngine is an engine that can hand out its walker.
type gridEngine interface {
	Name() string
	start(Problem) (walker, error)
}

func runWalker(ctx context.Context, e gridEngine, p Problem) (Result, error) {
	if err := p.Validate(); err != nil {
		return Result{}, err
	}
	w, err := e.start(p)
	if err != nil {
		return Result{}, err
	}
	if err := walkFor(ctx, w, p.Bursts); err != nil {
		return Result{}, err
	}
	return w.result(), nil
}

// walkFor runs exactly the given number of bursts, growing the grid as needed.
func walkFor(ctx context.Context, w walker, bursts int64) error {
	for {
		done, err := walkToEdge(ctx, w, bursts)
		if bursts -= done; err != nil || bursts == 0 {
			return err
		}
		if err := w.grow(); err != nil {
			return err
		}
	}
}

// walkToEdge is advance with checkpoints.
func walkToEdge(ctx context.Context, w walker, limit int64) (done int64, err error) {
	const burstsPerCheckpoint = 1 << 20
	for done < limit {
		chunk := min(limit-done, burstsPerCheckpoint)
		ran := w.advance(chunk)
		done += ran
		if err := engines.Checkpoint(ctx, ran); err != nil || ran < chunk {
			return done, err
		}
	}
	return done, nil
}

type carrier struct {
	at      Point
	heading Heading
}

var forward = [4]Point{Up: {0, -1}, Right: {1, 0}, Down: {0, 1}, Left: {-1, 0}}

func (p Point) plus(q Point) Point  { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) times(n int64) Point { return Point{p.X * n, p.Y * n} }

// move turns the carrier and takes it one node forward.
func (c *carrier) move(turn Heading) {
	c.heading = (c.heading + turn) % 4
	c.at = c.at.plus(forward[c.heading])
}

// A transition is what a burst does on a node of one state.
type transition struct {
	turn       Heading // quarter turns to the right
	next       State
	infections uint8 // 0 or 1, so that counting needs no branch
	marks      int8  // the change in the number of marked nodes
}

// transitions has room for any State, so that indexing needs no bounds check.
type transitions [256]transition

func (t *transitions) compile(rule Rule) {
	for state, letter := range []byte(rule) {
		t[state] = transition{turn: Heading(strings.IndexByte("NRUL", letter)), next: State((state + 1) % len(rule))}
	}
	t[rule.Infected()-1].infections = 1
	t[0].marks, t[len(rule)-1].marks = 1, -1
}
