package race

import (
	"fmt"
	"time"
)

// Progress is how far some long work has got.
type Progress struct {
	Phase string
	// Done and Total count the phase's steps, if it has any.
	Done, Total int
	Detail      string
}

// progress expects the last layout's pace, and half of the open groups to settle at each look.
func (r *Race) progress() Progress {
	live := r.live()
	p := Progress{Phase: "settled", Done: len(r.Groups) - len(live), Total: len(r.Groups)}
	if r.Rounds > 0 && len(live) > 0 {
		p = Progress{Phase: "rounds", Done: live[0].taken, Total: r.Rounds}
	}
	var blocks, mostBlocks float64
	for _, g := range live {
		left := r.blocksLeft(g)
		blocks += left
		mostBlocks = max(mostBlocks, left)
	}
	if r.sampling > 0 && len(live) > 0 {
		left := time.Duration(float64(r.sampling)*blocks/float64(len(live)) + float64(r.linking)*mostBlocks)
		p.Detail = fmt.Sprintf("about %s left", max(left.Round(time.Second), time.Second))
	}
	return p
}

func (r *Race) blocksLeft(g *Group) float64 {
	done := g.blocks()
	if g.sampled {
		return 1
	}
	if r.Rounds > 0 {
		return float64(min(r.Rounds, fixedBlocks) - done)
	}
	expected, chance, from := 0.0, 1.0, done
	for _, look := range g.Plan.Looks {
		if look.Blocks > done {
			expected += chance * float64(look.Blocks-from)
			chance /= 2
			from = look.Blocks
		}
	}
	if g.spent > 0 && done > 0 {
		affordable := float64(done) * float64(r.Budget-g.spent) / float64(g.spent)
		expected = min(expected, max(affordable, float64(g.Plan.Enough()-done), 1))
	}
	return expected
}
