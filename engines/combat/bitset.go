// The bitset engine keeps what it can from one round to the next.
//
// Powers change slowly, so last round's ranking is nearly right: an insertion
// pass repairs it with a swap or two. If nothing moved and nobody died, even
// the targets stand.
//
// Sets of defenders are bits in rank order, so the best target is the lowest
// set bit:
//
//	rank            5 4 3 2 1 0
//	weak to fire    1 0 1 0 0 1
//	free            1 1 1 1 0 0
//	and             1 0 1 0 0 0     rank 3
//
// All state is in fixed arrays that a search reuses for every boost, and a
// search drops a fight as soon as some infection group can no longer be hurt.

package combat

import (
	"context"
	"fmt"
	"math/bits"

	"example.com/petri/engines"
)

type bitsetEngine struct{}

func (bitsetEngine) Name() string { return "bitset" }
func (bitsetEngine) Idea() string { return "target bit sets, and an order repaired rather than sorted" }

func (e bitsetEngine) Run(ctx context.Context, f Fight) (Outcome, error) {
	if err := f.Validate(); err != nil {
		return Outcome{}, err
	}
	b, err := newBitsetFight(newRoster(f.Armies))
	if err != nil {
		return Outcome{}, err
	}
	rounds, ending, err := b.fight(ctx, f.Boost, f.MaxRounds, func() bool { return false })
	if err != nil {
		return Outcome{}, err
	}
	return b.outcome(b.unitsOf, rounds, ending), nil
}

func (bitsetEngine) newSweeper(r *roster) (sweeper, error) { return newBitsetFight(r) }

func (b *bitsetFight) sweep(ctx context.Context, s *sweep) error {
	for boost, ok := s.take(1); ok; boost, ok = s.take(1) {
		rounds, ending, err := b.fight(ctx, boost, 0, func() bool { return !s.wants(boost) || boost > 0 && b.hopeless() })
		if err != nil {
			return err
		}
		if boost == 0 || b.armies[infection].living == 0 {
			s.record(boost, b.outcome(b.unitsOf, rounds, ending))
		}
	}
	return nil
}

// bitsetGroups is the most groups a side: one for each bit of a word.
const bitsetGroups = 64

type bitsetGroup struct {
	units, damage, hitPoints int64
	doubled                  uint8 // 1 if its target is weak to it
	target                   uint8
	kind                     uint8
}

// nobody is the target of a group that has none.
const nobody = 2 * bitsetGroups

type bitsetArmy struct {
	ranking [bitsetGroups]uint8 // groups, strongest first
	living  int
	// Per enemy attack type, the ranks that are weak to it and that it hurts.
	exposed []struct{ weak, hurt uint64 }
}

type bitsetFight struct {
	*roster
	state  [256]bitsetGroup // any uint8 is an index, so there are no bounds checks
	armies [2]bitsetArmy
}

func newBitsetFight(r *roster) (*bitsetFight, error) {
	if max(r.sizes[immune], r.sizes[infection]) > bitsetGroups {
		return nil, tooManyGroups(bitsetEngine{}, bitsetGroups)
	}
	b := &bitsetFight{roster: r}
	for s := range b.armies {
		b.armies[s].exposed = make([]struct{ weak, hurt uint64 }, r.kinds[side(s).enemy()])
	}
	return b, nil
}

func tooManyGroups(e Engine, most int) error {
	return &engines.UnsupportedError{Engine: e.Name(), What: fmt.Sprintf("armies of more than %d groups", most)}
}

func (b *bitsetFight) unitsOf(group int) int64 { return b.state[group].units }

func (b *bitsetFight) reset(boost int64) {
	for s := range b.armies {
		army := &b.armies[s]
		army.living = 0
		for kind := range army.exposed {
			army.exposed[kind].weak, army.exposed[kind].hurt = 0, ^uint64(0)
		}
	}
	for i := range b.groups {
		m := &b.groups[i]
		b.state[i] = bitsetGroup{units: m.units, damage: m.boostedDamage(boost), hitPoints: m.hitPoints, kind: uint8(m.kind), target: nobody}
		army := &b.armies[m.side]
		for _, kind := range m.weakTo {
			army.exposed[kind].weak |= 1 << army.living
		}
		for _, kind := range m.immuneTo {
			army.exposed[kind].hurt &^= 1 << army.living
		}
		army.ranking[army.living] = uint8(i)
		army.living++
	}
}

// fight runs until the end, or until abandon returns true at a checkpoint.
func (b *bitsetFight) fight(ctx context.Context, boost, maxRounds int64, abandon func() bool) (rounds int64, ending Winner, err error) {
	const roundsPerCheckpoint = 32
	b.reset(boost)
	for ; maxRounds <= 0 || rounds < maxRounds; rounds++ {
		if immuneMoved, infectionMoved := b.repair(immune), b.repair(infection); immuneMoved || infectionMoved || rounds == 0 {
			if b.armies[immune].living == 0 || b.armies[infection].living == 0 {
				break
			}
			b.choose(immune)
			b.choose(infection)
		}
		if rounds%roundsPerCheckpoint == 0 {
			if err := engines.Checkpoint(ctx, min(rounds, roundsPerCheckpoint)); err != nil || abandon() {
				return rounds, Undecided, err
			}
		}
		if !b.attack() {
			return rounds, Stalemate, nil
		}
	}
	return rounds, Undecided, nil
}

// strength orders groups by power, and puts the dead below any living group.
func (g *bitsetGroup) strength() int64 { return g.units*g.damage + min(g.units, 1) }

// repair restores an army's ranking and reports whether it changed.
func (b *bitsetFight) repair(s side) (changed bool) {
	army := &b.armies[s]
	ranking := army.ranking[:army.living]
	for i := 1; i < len(ranking); i++ {
		group := ranking[i]
		strength := b.state[group].strength()
		for rank := i - 1; rank >= 0; rank-- {
			above := ranking[rank]
			if other := b.state[above].strength(); other > strength || other == strength && above < group {
				break
			}
			ranking[rank], ranking[rank+1] = group, above
			for kind := range army.exposed {
				e := &army.exposed[kind]
				e.weak, e.hurt = swapBits(e.weak, rank), swapBits(e.hurt, rank)
			}
			changed = true
		}
	}
	for army.living > 0 && b.state[ranking[army.living-1]].units == 0 {
		army.living--
		b.state[ranking[army.living]].target = nobody
		changed = true
	}
	return changed
}

// swapBits exchanges bits i and i+1.
func swapBits(set uint64, i int) uint64 {
	differ := (set ^ set>>1) & (1 << (i & 63))
	return set ^ differ*3
}

func (b *bitsetFight) choose(s side) {
	army, enemy := &b.armies[s], &b.armies[s.enemy()]
	free := ^uint64(0) >> (bitsetGroups - enemy.living)
	for _, attacker := range army.ranking[:army.living] {
		g := &b.state[attacker]
		exposed := enemy.exposed[g.kind]
		candidates, doubled := exposed.hurt&free, uint8(0)
		if weak := exposed.weak & free; weak != 0 {
			candidates, doubled = weak, 1
		}
		if candidates == 0 || g.damage == 0 {
			g.target = nobody
			continue
		}
		g.target, g.doubled = enemy.ranking[bits.TrailingZeros64(candidates)%bitsetGroups], doubled
		free &^= candidates & -candidates
	}
}

// attack reports whether any unit died.
func (b *bitsetFight) attack() bool {
	var deaths int64
	for i := range b.groups {
		g := &b.state[uint8(i)]
		if g.target == nobody {
			continue
		}
		defender := &b.state[g.target]
		killed := min(int64(uint64(g.units*g.damage)<<(g.doubled&1)/uint64(defender.hitPoints)), defender.units)
		defender.units -= killed
		deaths |= killed
	}
	return deaths != 0
}

// hopeless reports whether some infection group is safe from every immune
// group. Powers only fall, so it then outlives the fight.
func (b *bitsetFight) hopeless() bool {
	attackers, defenders := &b.armies[immune], &b.armies[infection]
next:
	for rank, defender := range defenders.ranking[:defenders.living] {
		for _, attacker := range attackers.ranking[:attackers.living] {
			g := &b.state[attacker]
			exposed := defenders.exposed[g.kind]
			factor := int64(exposed.hurt>>rank&1 + exposed.weak>>rank&1)
			if factor*g.units*g.damage >= b.state[defender].hitPoints {
				continue next
			}
		}
		return true
	}
	return false
}
