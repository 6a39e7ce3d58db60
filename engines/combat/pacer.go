package combat

import (
	"math"

	"example.com/petri/engines/combat/internal/lanes"
)

// A pacer says when the lanes of a batch leap. That makes a round dearer, so it has to pay in the lane that gains least.
type pacer struct {
	// look is how many rounds are fought between two questions.
	look    int64
	leaping bool
	// before has each lane's rounds at the start of a look with leaps. wait counts the looks until the next try.
	before [lanes.Count]int64
	wait   int
}

// leaps answers for the next look. Plans are the rounds of the last in which a ranking changed.
func (p *pacer) leaps(busy lanes.Set, plans int64, rounds func(lane int) int64) bool {
	p.wait--
	if !p.leaping && (p.wait > 0 || plans > p.look/12) {
		return false
	}
	least := int64(math.MaxInt64)
	for lane := range busy.Lanes {
		least = min(least, rounds(lane)-p.before[lane])
		p.before[lane] = rounds(lane)
	}
	p.leaping = !p.leaping || least >= p.look*5/4
	if !p.leaping {
		p.wait = 2
	}
	return p.leaping
}
