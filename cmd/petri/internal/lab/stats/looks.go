package stats

import "math"

// A Plan says when a race may look at its results, and how strictly.
//
// Testing after every block would find a false change sooner or later. So Alpha
// is shared out beforehand: equally among the tests, and within a test among a
// few looks. The shares add up to Alpha, wherever each test stops.
type Plan struct {
	Tests int
	// Sequential is false if the number of rounds was fixed, which is one look.
	Sequential bool
}

// looks come so many blocks after the first.
var looks = [...]struct {
	after int
	share float64
}{{0, 0.2}, {4, 0.15}, {10, 0.2}, {20, 0.3}, {45, 0.1}, {90, 0.05}}

func (p Plan) alpha() float64 { return Alpha / float64(max(p.Tests, 1)) }

// First is the fewest blocks with which a clear change is sure.
func (p Plan) First() int { return int(math.Ceil(math.Log2(2 / (looks[0].share * p.alpha())))) }

// Last is the most blocks that a row takes.
func (p Plan) Last() int { return p.First() + looks[len(looks)-1].after }

// Looks reports whether a row is tested after so many blocks.
func (p Plan) Looks(blocks int) bool {
	for _, look := range looks {
		if blocks == p.First()+look.after {
			return true
		}
	}
	return false
}

// Level is the level of significance for a row that ends with so many blocks.
// One that runs out of time between two looks takes the later one early.
func (p Plan) Level(blocks int) float64 {
	if !p.Sequential {
		return p.alpha()
	}
	i := 0
	for i < len(looks)-1 && p.First()+looks[i].after < blocks {
		i++
	}
	return looks[i].share * p.alpha()
}
