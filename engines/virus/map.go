// The map engine is the reference: the rules, written down.
//
// The grid is a hash map from position to state that holds only marked nodes,
// so it is unbounded for free and its memory follows the trail, whatever shape
// that has. The price is two hashes and two scattered probes per burst.
//
// It shares no simulation code with the engines that it checks.

package virus

import (
	"context"
	"maps"

	"example.com/petri/engines"
)

type mapEngine struct{}

func (mapEngine) Name() string { return "map" }
func (mapEngine) Idea() string { return "the reference: a hash map of marked nodes" }

// mapBytesPerNode is a 24-byte slot in a table that has just doubled.
const mapBytesPerNode = 56

func (e mapEngine) Run(ctx context.Context, p Problem) (Result, error) {
	if err := p.Validate(); err != nil {
		return Result{}, err
	}
	mostNodes := p.memoryLimit() / mapBytesPerNode
	grid := map[Point]State{}
	for at, state := range p.Map.Nodes(p.Rule) {
		grid[at] = state
		if int64(len(grid)) > mostNodes {
			return Result{}, errMemory(e.Name(), p.memoryLimit())
		}
	}

	const burstsPerCheckpoint = 1 << 16
	var r Result
	for burst := range p.Bursts {
		if burst%burstsPerCheckpoint == 0 {
			if err := engines.Checkpoint(ctx, min(burst, burstsPerCheckpoint)); err != nil {
				return Result{}, err
			}
		}

		state := grid[r.Position]
		switch p.Rule[state] {
		case 'R':
			r.Heading = (r.Heading + 1) % 4
		case 'U':
			r.Heading = (r.Heading + 2) % 4
		case 'L':
			r.Heading = (r.Heading + 3) % 4
		}

		state++
		if int(state) == len(p.Rule) {
			delete(grid, r.Position)
		} else {
			grid[r.Position] = state
		}
		if state == p.Rule.Infected() {
			r.Infections++
		}

		switch r.Heading {
		case Up:
			r.Position.Y--
		case Right:
			r.Position.X++
		case Down:
			r.Position.Y++
		case Left:
			r.Position.X--
		}

		if int64(len(grid)) > mostNodes {
			return Result{}, errMemory(e.Name(), p.memoryLimit())
		}
	}
	r.Marked, r.Nodes = int64(len(grid)), maps.All(grid)
	return r, nil
}
