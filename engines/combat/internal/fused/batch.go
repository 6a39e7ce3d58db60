package fused

import (
	"slices"

	"example.com/petri/engines/combat/internal/lanes"
)

// A Batch is the sixteen fights.
type Batch struct {
	*field
	kernel kernel
	groups []lanes.Group
	// places have each group's index in its muster. slots have the groups that are left of each army.
	places [2 * MaxGroups]uint8
	slots  [2][MaxGroups]uint8
}

// Vectorised reports whether this build and processor can use the assembly.
func Vectorised() bool { return assembly.fight != nil }

func sideOf(g lanes.Group) int {
	if g.Immune {
		return 0
	}
	return 1
}

// New prepares fights between groups that are given in attacking order. The factor of an attack
// on an enemy is 0, 1 or 2. It will use assembly if it can and portable is false.
func New(groups []lanes.Group, factor func(attacker, defender int) int64, portable bool) *Batch {
	b := &Batch{field: new(field), groups: groups, kernel: assembly}
	if portable || !Vectorised() {
		b.kernel = kernel{(*field).prepare, (*field).fight}
	}
	b.fillSlots()
	for side := range b.musters {
		m := &b.musters[side]
		for i := range m.hitPoints { // so that no spare rate is 0/0
			m.hitPoints[i] = mostHitPoints
		}
		for i, attacker := range b.living(side) {
			g := &groups[attacker]
			b.places[attacker] = uint8(i)
			m.units[i], m.damage[i], m.hitPoints[i] = float32(g.Units), float32(g.Damage), float32(min(g.HitPoints, mostHitPoints))
			for j, defender := range b.living(1 - side) {
				m.factors[i][j] = float32(factor(int(attacker), int(defender)))
			}
		}
	}
	return b
}

func (b *Batch) fillSlots() {
	b.sizes = [2]int64{}
	for i, g := range b.groups {
		side := sideOf(g)
		b.slots[side][b.sizes[side]] = uint8(i)
		b.sizes[side]++
	}
}

func (b *Batch) living(side int) []uint8 { return b.slots[side][:b.sizes[side]] }

// Fits reports whether the fight at a boost is within the limits.
func (b *Batch) Fits(boost int64) bool {
	return !slices.ContainsFunc(b.groups, func(g lanes.Group) bool {
		if g.Immune {
			g.Damage += boost
		}
		return g.Units > MaxUnits || g.Units*g.Damage > MaxPower
	})
}

// Start begins so many fights, with boosts from first upward, which must fit.
func (b *Batch) Start(first int64, fights int) (busy lanes.Set) {
	b.fillSlots()
	b.kernel.prepare(b.field, float32(first))
	b.rounds = [Count]int32{}
	for side := range b.armies {
		for i := range MaxGroups {
			b.alive[side][i] = 1<<Count - 1
			if i >= int(b.sizes[side]) {
				b.clearSlot(side, i)
			}
		}
	}
	b.arrange()
	return 1<<fights - 1
}

// clearSlot is for one beyond an army's size, which counts as dead.
func (b *Batch) clearSlot(side, i int) {
	a := &b.armies[side]
	a.losses[i] = row{}
	for lane := range Count {
		a.units[i][lane] = Zero
		b.ranked[i][side][lane] = uint8(DeadTag(i))
	}
}

// arrange sets out what follows from the slots.
func (b *Batch) arrange() {
	immune, infection := b.living(0), b.living(1)
	b.smaller, b.larger = min(b.sizes[0], b.sizes[1]), max(b.sizes[0], b.sizes[1])
	b.largerSide = 1<<Count - 1
	if b.sizes[1] > b.sizes[0] {
		b.largerSide <<= Count
	}
	b.appeals = [MaxGroups][2][16]uint8{}
	for side := range b.armies {
		defenders := b.living(1 - side)
		for i, attacker := range b.living(side) {
			factors := &b.musters[side].factors[b.places[attacker]]
			for j, defender := range defenders {
				b.appeals[j][side][ID(i)] = appealOf[int(factors[b.places[defender]])]
			}
		}
	}
	i, j := 0, 0
	for i+j < len(immune)+len(infection) {
		if j == len(infection) || i < len(immune) && immune[i] < infection[j] {
			b.sequence[i+j] = uint8(i)
			i++
		} else {
			b.sequence[i+j] = uint8(MaxGroups + j)
			j++
		}
	}
	b.sequence[i+j] = End
	b.order[0] = byteRow{} // which has no tag, so targets are chosen afresh
	b.strides = [Count]int32{}
}

// Fight gives the busy lanes so many rounds, and empties the others. If longest is not 0, each lane may
// also skip up to so many before each round. It returns the lanes whose fights are over, and those that the
// immune system can no longer win.
func (b *Batch) Fight(busy lanes.Set, rounds, longest int64) (over, hopeless lanes.Set) {
	b.compact(busy)
	if longest == 0 { // the losses that a stride goes by will be out of date
		b.strides = [Count]int32{}
	}
	b.plans = 0
	b.kernel.fight(b.field, busy, rounds, min(longest, MaxUnits))
	return busy & lanes.Set(b.ended), busy & lanes.Set(b.hopeless)
}

// Plans counts the rounds of the last Fight in which some lane's ranking changed.
func (b *Batch) Plans() int64 { return b.plans }

// Rounds counts those with a death in a lane.
func (b *Batch) Rounds(lane int) int64 { return int64(b.rounds[lane%Count]) }

// compact removes the groups that are dead in every busy lane. Close boosts lose the
// same groups at about the same time, and a round's cost is quadratic in them.
func (b *Batch) compact(busy lanes.Set) {
	before := b.sizes
	for side := range b.armies {
		for i := int(b.sizes[side]) - 1; i >= 0 && b.sizes[side] > 1; i-- {
			if lanes.Set(b.alive[side][i])&busy == 0 {
				b.remove(side, i)
			}
		}
	}
	if b.sizes != before {
		b.arrange()
	}
}

func (b *Batch) remove(side, i int) {
	a, size, enemies := &b.armies[side], b.sizes[side], b.sizes[1-side]
	closeGap(b.slots[side][:size], i)
	closeGap(a.units[:size], i)
	closeGap(a.damage[:size], i)
	closeGap(a.offset[:size], i)
	if side == 0 {
		for later := i + 1; later < int(size); later++ {
			copy(b.immuneRates[later-1][:enemies], b.immuneRates[later][:])
		}
		for attacker := range enemies {
			closeGap(b.infectionRates[attacker][:size], i)
		}
	} else {
		closeGap(b.infectionRates[:size], i)
		for attacker := range enemies {
			closeGap(b.immuneRates[attacker][:size], i)
		}
	}
	b.sizes[side]--
	b.clearSlot(side, int(size-1))
}

func closeGap[T any](items []T, i int) { copy(items[i:], items[i+1:]) }

// Count writes what is left of each group in a lane.
func (b *Batch) Count(lane int, units []int64) {
	clear(units)
	for side := range b.armies {
		for i, group := range b.living(side) {
			units[group] = int64(unitsOf(b.armies[side].units[i][lane%Count]))
		}
	}
}

// Wiped returns the lanes in which the infection has no units left.
func (b *Batch) Wiped() lanes.Set {
	var standing uint16
	for _, alive := range b.alive[1][:b.sizes[1]] {
		standing |= alive
	}
	return lanes.Set(^standing)
}
