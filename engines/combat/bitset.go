// The bitset engine keeps what it can from one round to the next, in two steps.
//
// Repair. Powers change slowly, so last round's ranking is nearly right: an
// insertion pass mends it with a swap or two. If nothing moved, the targets stand.
//
// Choose. Sets of defenders are bits in rank order, kept through those swaps, so
// the best target is the lowest set bit. In a round in which rank 3 has fallen
// below rank 4, for a fire attacker that comes third:
//
//	rank             5 4 3 2 1 0
//	weak to fire     1 0 1 0 0 1     last round
//	                 1 1 0 0 0 1     repaired: bits 3 and 4 swap
//	free             1 1 1 1 0 0     two are taken
//	and              1 1 0 0 0 0     it takes rank 4
//
// Like the rungs above it, it is a Sweeper: a search reuses its arrays for every
// boost, and drops the fights that are hopeless.

package combat

import (
	"context"
	"math/bits"
)

type bitsetEngine struct{}

func (bitsetEngine) Name() string     { return "bitset" }
func (bitsetEngine) Idea() string     { return "target bit sets, and an order repaired rather than sorted" }
func (bitsetEngine) BuildsOn() string { return heapEngine{}.Name() }

func (e bitsetEngine) Run(ctx context.Context, f Fight) (Outcome, error) { return runFight(ctx, e, f) }
func (e bitsetEngine) Sweep(ctx context.Context, s *Sweep) error         { return sweepArena(ctx, e, s) }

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
	state   [256]bitsetGroup // any uint8 is an index, so there are no bounds checks
	armies  [2]bitsetArmy
	planned bool
}

func (bitsetEngine) newArena(r *roster) (arena, error) {
	if r.largestArmy() > bitsetGroups {
		return nil, tooManyGroups(bitsetEngine{}, bitsetGroups)
	}
	b := &bitsetFight{roster: r}
	for s := range b.armies {
		b.armies[s].exposed = make([]struct{ weak, hurt uint64 }, r.kinds[side(s).enemy()])
	}
	return b, nil
}

func (b *bitsetFight) count(units []int64) {
	for i := range units {
		units[i] = b.state[i].units
	}
}

func (b *bitsetFight) start(units []int64, boost int64) error {
	for s := range b.armies {
		army := &b.armies[s]
		army.living = 0
		for kind := range army.exposed {
			army.exposed[kind].weak, army.exposed[kind].hurt = 0, ^uint64(0)
		}
	}
	for i := range b.groups {
		m := &b.groups[i]
		b.state[i] = bitsetGroup{units: units[i], damage: m.boostedDamage(boost), hitPoints: m.hitPoints,
			kind: uint8(m.kind), target: nobody}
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
	b.planned = false
	return nil
}

func (b *bitsetFight) advance(rounds int64) (done int64) {
	for ; done < rounds; done++ {
		immuneMoved, infectionMoved := b.repair(immune), b.repair(infection)
		if immuneMoved || infectionMoved || !b.planned {
			b.choose(immune)
			b.choose(infection)
			b.planned = true
		}
		if !b.attack() {
			break
		}
	}
	return done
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
