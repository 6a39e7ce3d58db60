// The jump engine stops fighting rounds that it can foresee.
//
// A long fight is mostly stretches in which the targets and the kills stay the
// same. In one, every group's units fall along a straight line, so the round at
// which anything changes is a division away:
//
//	group   units   loses   what could change                       rounds left
//	A        1000       3   its blow of 7 a unit stops killing 2     1 + 142/3
//	B         500       2   it dies                                      499/2
//
// B has 3,000 hit points, so A needs 858 units to kill 2: 142 to spare. The
// stretch is 48 rounds, and A jumps to 856 units and B to 404.
//
// The rounds between stretches run on bitset or, for larger armies, on heap.

package combat

import "context"

type jumpEngine struct{}

func (jumpEngine) Name() string { return "jump" }
func (jumpEngine) Idea() string {
	return "jumps over the rounds in which targets and kills stay the same"
}
func (jumpEngine) BuildsOn() string { return bitsetEngine{}.Name() }

func (e jumpEngine) Run(ctx context.Context, f Fight) (Outcome, error) { return runFight(ctx, e, f) }
func (e jumpEngine) Sweep(ctx context.Context, s *Sweep) error         { return sweepArena(ctx, e, s) }

func (jumpEngine) newArena(r *roster) (arena, error) {
	j := &jumpArena{stretches: newStretcher(newHeapFight(r))}
	var err error
	j.arena, err = bitsetEngine{}.newArena(r)
	if err != nil {
		j.arena = newHeapFight(r)
	}
	return j, nil
}

type jumpArena struct {
	arena
	stretches *stretcher
	boost     int64
	// wait counts the looks until the next try, and patience sets it after a poor one.
	wait, patience int
}

func (j *jumpArena) start(units []int64, boost int64) error {
	j.boost, j.wait, j.patience = boost, 0, 0
	return j.arena.start(units, boost)
}

// jump skips up to so many rounds, and returns how many. Measuring a stretch
// costs some ten rounds, so it tries less often while they are short.
func (j *jumpArena) jump(most int64) (rounds int64) {
	const mostPatience = 16
	if j.wait > 0 {
		j.wait--
		return 0
	}
	h := j.stretches.heapFight
	j.arena.count(h.units)
	h.start(h.units, j.boost)
	if h.plan() {
		rounds = min(j.stretches.measure(), most)
	}
	if rounds < roundsPerLook/2 {
		j.patience = min(2*j.patience+1, mostPatience)
		j.wait = j.patience
		return 0
	}
	j.patience = 0
	j.stretches.skip(rounds)
	j.arena.start(h.units, j.boost) // it has taken this boost before
	return rounds
}

// A stretcher measures the stretches of a fight.
type stretcher struct {
	*heapFight
	// In each round of the stretch, a group loses so many units. It can spare
	// so many before its own blow kills fewer.
	losses, spare []int64
}

func newStretcher(h *heapFight) *stretcher {
	return &stretcher{h, make([]int64, len(h.groups)), make([]int64, len(h.groups))}
}

// measure returns how many rounds, from the one just planned, have its targets
// and its kills and leave every group alive. It is 0 if that round kills nobody.
func (s *stretcher) measure() int64 {
	clear(s.losses)
	rounds := int64(never)
	// lasts bounds the stretch by a margin that has to stay at least 0.
	lasts := func(margin, fall int64) {
		if fall > 0 {
			rounds = min(rounds, 1+margin/fall)
		}
	}
	for attacker, defender := range s.targets {
		if defender == noTarget {
			continue
		}
		units := s.units[attacker] - s.losses[attacker] // only an earlier blow has counted yet
		perUnit, hitPoints := s.factors[attacker]*s.damage[attacker], s.groups[defender].hitPoints
		kills := units * perUnit / hitPoints
		if kills >= s.units[defender] {
			return 0
		}
		s.losses[defender], s.spare[attacker] = kills, units-divideUp(kills*hitPoints, perUnit)
		lasts(s.units[defender]-kills-1, kills)
	}
	// Powers only fall, so no blow can come to kill more.
	for attacker, defender := range s.targets {
		if defender != noTarget {
			lasts(s.spare[attacker], s.losses[attacker])
		}
	}
	// The targets stand as long as the ranking does, and neighbours swap first.
	for _, ranking := range s.ranking {
		for rank := 1; rank < len(ranking); rank++ {
			above, below := ranking[rank-1], ranking[rank]
			lead := s.power(above) - s.power(below)
			if above > below {
				lead-- // it would lose a tie
			}
			lasts(lead, s.losses[above]*s.damage[above]-s.losses[below]*s.damage[below])
		}
	}
	if rounds == never {
		return 0
	}
	return rounds
}

// skip applies so many rounds of the stretch that was last measured.
func (s *stretcher) skip(rounds int64) {
	for i := 0; i < len(s.losses) && rounds > 0; i++ {
		s.units[i] -= rounds * s.losses[i]
	}
}
