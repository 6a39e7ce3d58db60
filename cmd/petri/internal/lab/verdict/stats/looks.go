package stats

import (
	"cmp"
	"math"
	"slices"
)

// A Plan says when a race may look at its results, and how strictly.
//
// Testing after every block would find a false change sooner or later. So Alpha
// is shared out beforehand among a few looks. The shares add up to Alpha,
// wherever each test stops.
//
// A row that one look clears by chance is likely to be cleared by the next too. So the
// shares for clearing may add up to more, as long as all looks together err within Alpha.
type Plan struct {
	// Tests is how many verdicts share the chance of a false alarm.
	Tests int
	// Looks is nil if the number of rounds was fixed, which is one look.
	Looks []Look
	// Lax doubles Alpha, for a search that proves nothing by itself.
	Lax bool
}

// A Look is a test after so many blocks, with its share of Alpha.
type Look struct {
	Blocks int     `json:"blocks"`
	Share  float64 `json:"share"`
	// Clearing, if it is set, is its share in clearing a row.
	Clearing float64 `json:"clearing,omitempty"`
}

// Looks start with the fewest blocks that can clear a row, and grow by half.
func Looks() []Look {
	looks := sharing([]int{8, 12, 18, 27, 40, 64, 100}, 0.2, 0.15, 0.15, 0.15, 0.15, 0.1, 0.1)
	for i, share := range []float64{0.4, 0.35, 0.2, 0.2} { // most rows have not changed, and should end early
		looks[i].Clearing = share
	}
	return looks
}

// PreciseLooks go on for longer, since each layout has some luck of its own and only their number narrows an interval.
func PreciseLooks() []Look {
	return sharing([]int{8, 12, 18, 27, 40, 64, 100, 160, 240}, 0.1, 0.1, 0.15, 0.15, 0.1, 0.1, 0.1, 0.1, 0.1)
}

// Format2Looks are those of a result file that does not list its own.
func Format2Looks(tests int) []Look {
	first := int(math.Ceil(math.Log2(2 / (0.2 * Alpha / float64(max(tests, 1))))))
	return sharing([]int{first, first + 4, first + 10, first + 20, first + 45, first + 90}, 0.2, 0.15, 0.2, 0.3, 0.1, 0.05)
}

func sharing(blocks []int, shares ...float64) (looks []Look) {
	for i, share := range shares {
		looks = append(looks, Look{Blocks: blocks[i], Share: share})
	}
	return looks
}

// First is the number of blocks at the first look.
func (p Plan) First() int { return p.Looks[0].Blocks }

// Last is the most blocks that a row takes.
func (p Plan) Last() int { return p.Looks[len(p.Looks)-1].Blocks }

// Next is the first look at or after so many blocks, or else the last. A row
// that runs out of time between two looks takes the later one early.
func (p Plan) Next(blocks int) Look {
	i := slices.IndexFunc(p.Looks, func(look Look) bool { return look.Blocks >= blocks })
	if i < 0 {
		return p.Looks[len(p.Looks)-1]
	}
	return p.Looks[i]
}

// Enough is the fewest blocks with which the paired test can be sure of a change.
func (p Plan) Enough() int {
	blocks := p.First()
	for math.Ldexp(2, -blocks) > p.Level(blocks) {
		blocks++
	}
	return blocks
}

func (p Plan) share(blocks int) float64 {
	switch {
	case p.Lax:
		return 2 * Alpha
	case p.Looks == nil:
		return Alpha
	}
	return Alpha * p.Next(blocks).Share
}

// Level is the level of significance at which a row of so many blocks is accused
// of a change. One false alarm fails a run, so the tests share it.
func (p Plan) Level(blocks int) float64 { return p.share(blocks) / float64(max(p.Tests, 1)) }

// ClearingLevel is that of the interval whose one end may clear a row. A run is
// clear only if its slow row is, so the other rows take no share of it.
func (p Plan) ClearingLevel(blocks int) float64 {
	if p.Looks == nil || p.Lax {
		return 2 * p.share(blocks)
	}
	look := p.Next(blocks)
	return 2 * Alpha * cmp.Or(look.Clearing, look.Share)
}
