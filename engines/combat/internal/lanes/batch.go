// Package lanes is the kernel of the lanes engine: sixteen fights between the
// same armies, at different boosts, in lockstep.
//
// Every quantity is a row of one 16-bit number per fight, which is one AVX2
// register. A round has no branch that depends on a fight, so it costs the same
// for sixteen as for one. round.go says what a round does, in portable Go.
package lanes

import (
	"math"
	"slices"
)

const (
	// Count is the number of lanes.
	Count = 16
	// MaxGroups is the most groups a side: each needs a register.
	MaxGroups = 10
	// MaxUnits and MaxDamage keep units, and doubled damage, within 16 bits.
	MaxUnits, MaxDamage = 1<<16 - 1, 1<<15 - 1
	// MaxPower keeps a doubled hit below 2^24, where float32 division is exact:
	// its rounding error is less than the 1/hit points by which a quotient must
	// miss the next whole number.
	MaxPower = 1<<23 - 1
	// Up to multiplyPower, a product with the reciprocal is exact too, and much
	// quicker. Rounding that up and then rounding the product add less than 3
	// parts in 2^24, and never take a whole quotient down.
	multiplyPower = 1<<23/3 - 1
)

// A Set has one bit per lane.
type Set uint32

// Has reports whether the lane is in the set.
func (s Set) Has(lane int) bool { return s>>lane&1 != 0 }

// A Group is a group before any boost.
type Group struct {
	Immune                   bool // its side
	Units, HitPoints, Damage int64
}

type row [Count]uint16

func rowOf(n uint16) (r row) {
	for lane := range r {
		r[lane] = n
	}
	return r
}

// A table maps a group's id to a byte, and anything else to 0. It is stored
// twice over because a byte shuffle works in each half of a register.
type table [2][16]uint8

func (t *table) set(id uint16, value uint8) { t[0][id], t[1][id] = value, value }

// A slot is one group in all fights.
type slot struct {
	units, damage row
	id            row // from 1 within its army, the same in every lane
	// appeal is its worth to each enemy: weakAppeal, plainAppeal or 0.
	appeal table
	// reciprocal is 1/hitPoints, rounded up.
	hitPoints, reciprocal [Count / 2]float32

	// The rest is worked out in each round.
	//lint:ignore U1000 only the assembly, which is short of registers, keeps these
	powerHigh, powerLow row
	rank                row
	// attacker is the id of the enemy that chose it, if any.
	attacker row
	// hit is the damage that each unit of that enemy does to it.
	hit row
	// striking is its units at its own turn.
	striking row
}

// An army has its living groups first, in attacking order.
type army struct {
	slots                 [MaxGroups]slot
	boost                 row
	damageLow, damageHigh table // before the boost
	size                  int64
	groups                [MaxGroups]int // the Group in each slot
	_                     [1]int64       // keeps the next army's rows aligned
}

// A step applies the blows of some neighbouring slots to one defender.
type step struct {
	defender  *slot
	attackers []slot
	// also gets a copy of the units that are left.
	also *row
}

// A Batch is the sixteen fights.
type Batch struct {
	// The immune system is first. The armies are allocated apart because an
	// object with pointers gets a header, which would misalign every row.
	armies, fresh      *[2]army
	steps              []step
	groups             []Group
	assembly, multiply bool
}

// Vectorised reports whether this build and processor can use the assembly.
func Vectorised() bool { return hasAssembly }

// New prepares fights between groups that are given in attacking order. The
// factor of an attack on an enemy is 0, 1 or 2. Run will use assembly if it can
// and portable is false.
func New(groups []Group, factor func(attacker, defender int) int64, portable bool) *Batch {
	b := &Batch{armies: new([2]army), fresh: new([2]army), groups: groups, steps: make([]step, 0, 2*len(groups)), assembly: hasAssembly && !portable}
	for i, g := range groups {
		a := &b.fresh[sideOf(g)]
		s := &a.slots[a.size]
		a.groups[a.size] = i
		a.size++
		s.id = rowOf(uint16(a.size))
		hitPoints := float32(g.HitPoints) // rounded only beyond any hit
		reciprocal := reciprocalUp(hitPoints)
		for lane := range s.hitPoints {
			s.hitPoints[lane], s.reciprocal[lane] = hitPoints, reciprocal
		}
		a.damageLow.set(s.id[0], uint8(g.Damage))
		a.damageHigh.set(s.id[0], uint8(g.Damage>>8))
	}
	for side := range b.fresh {
		attackers, defenders := &b.fresh[side], &b.fresh[1-side]
		for a, attacker := range attackers.groups[:attackers.size] {
			for d, defender := range defenders.groups[:defenders.size] {
				defenders.slots[d].appeal.set(uint16(a+1), [3]uint8{0, plainAppeal, weakAppeal}[factor(attacker, defender)])
			}
		}
	}
	return b
}

func reciprocalUp(x float32) float32 {
	if r := 1 / x; float64(r)*float64(x) >= 1 {
		return r
	}
	return math.Nextafter32(1/x, 1)
}

func sideOf(g Group) int {
	if g.Immune {
		return 0
	}
	return 1
}

// Fits reports whether the fight at a boost is within the limits.
func (b *Batch) Fits(boost int64) bool { return b.within(boost, MaxPower) }

func (b *Batch) within(boost, power int64) bool {
	return !slices.ContainsFunc(b.groups, func(g Group) bool {
		if g.Immune {
			g.Damage += boost
		}
		return g.Units > MaxUnits || g.Damage > MaxDamage || g.Units*g.Damage > power
	})
}

// Start begins so many fights, with boosts from first upward, which must fit.
func (b *Batch) Start(first int64, fights int) (busy Set) {
	*b.armies, b.multiply = *b.fresh, b.within(first+int64(fights)-1, multiplyPower)
	for lane := range fights {
		b.armies[0].boost[lane] = uint16(first) + uint16(lane)
	}
	for side := range b.armies {
		a := &b.armies[side]
		for i, group := range a.groups[:a.size] {
			for lane := range fights {
				a.slots[i].units[lane] = uint16(b.groups[group].Units)
				a.slots[i].damage[lane] = uint16(b.groups[group].Damage) + a.boost[lane]
			}
		}
	}
	b.schedule()
	return 1<<fights - 1
}

// schedule lists the steps of the attack phase. In attacking order, each group
// takes the blows of the enemies before it, which fixes its own strength. Then
// each takes the blows of the enemies after it.
func (b *Batch) schedule() {
	b.steps = b.steps[:0]
	for _, late := range []bool{false, true} {
		var turn [2]int64
		for turn[0] < b.armies[0].size || turn[1] < b.armies[1].size {
			side := 0
			if turn[0] == b.armies[0].size || turn[1] < b.armies[1].size && b.armies[1].groups[turn[1]] < b.armies[0].groups[turn[0]] {
				side = 1
			}
			s, enemy, earlier := &b.armies[side].slots[turn[side]], &b.armies[1-side], turn[1-side]
			if !late && earlier > 0 {
				b.steps = append(b.steps, step{s, enemy.slots[:earlier], &s.striking})
			} else if late && earlier < enemy.size {
				b.steps = append(b.steps, step{s, enemy.slots[earlier:enemy.size], &s.units})
			}
			turn[side]++
		}
	}
}

// Run fights up to so many rounds, and returns how many had a death in every
// busy lane. It stops at the first that did not, and returns the lanes
// concerned: their fights are over. The others have then had one more round.
func (b *Batch) Run(busy Set, rounds int64) (over Set, done int64) {
	for ; done < rounds; done++ {
		if over = busy &^ b.round(); over != 0 {
			break
		}
	}
	return over, done
}

// Drop empties a lane.
func (b *Batch) Drop(lane int) {
	for side := range b.armies {
		for i := range b.armies[side].size {
			b.armies[side].slots[i].units[lane] = 0
		}
	}
}

// Compact removes the groups that are dead in every lane. Close boosts lose the
// same groups at about the same time, and a round's cost is quadratic in them.
func (b *Batch) Compact() {
	before := b.armies[0].size + b.armies[1].size
	for side := range b.armies {
		a := &b.armies[side]
		for i := a.size - 1; i >= 0 && a.size > 1; i-- {
			if a.slots[i].units == (row{}) {
				copy(a.slots[i:], a.slots[i+1:a.size])
				copy(a.groups[i:], a.groups[i+1:a.size])
				a.size--
			}
		}
	}
	if b.armies[0].size+b.armies[1].size < before {
		b.schedule()
	}
}

// Units returns what is left of a group.
func (b *Batch) Units(lane, group int) int64 {
	a := &b.armies[sideOf(b.groups[group])]
	if i := slices.Index(a.groups[:a.size], group); i >= 0 {
		return int64(a.slots[i].units[lane])
	}
	return 0
}

// ImmuneWon reports whether the infection has no units left.
func (b *Batch) ImmuneWon(lane int) bool {
	for i := range b.armies[1].size {
		if b.armies[1].slots[i].units[lane] > 0 {
			return false
		}
	}
	return true
}

// Hopeless reports whether some infection group is safe from every immune
// group. Powers only fall, so it then outlives the fight.
func (b *Batch) Hopeless(lane int) bool {
	attackers, defenders := &b.armies[0], &b.armies[1]
next:
	for d, group := range defenders.groups[:defenders.size] {
		defender := &defenders.slots[d]
		if defender.units[lane] == 0 {
			continue
		}
		for a := range attackers.size {
			s := &attackers.slots[a]
			if int64(defender.factor(s.id[0]))*int64(s.power(lane)) >= b.groups[group].HitPoints {
				continue next
			}
		}
		return true
	}
	return false
}
