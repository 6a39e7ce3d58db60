// Package lanes is the kernel of the lanes engine: sixteen fights between the
// same armies, at different boosts, in lockstep.
//
// Every quantity is a row of one 16-bit number per fight, which is one AVX2
// register. A round has no branch that depends on a fight, so it costs the same
// for sixteen as for one. round.go says what a round does, in portable Go.
package lanes

import (
	"math"
	"math/bits"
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

// Lanes yields the lanes of the set, in order.
func (s Set) Lanes(yield func(lane int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros32(uint32(s))); s &= s - 1 {
	}
}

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

// A table maps a group's id to a byte, and anything else to 0, by one byte shuffle.
type table [16]uint8

// A slot is one group in all fights.
type slot struct {
	units, damage row
	id            row // from 1 within its army, the same in every lane
	// reciprocal is 1/hitPoints, rounded up.
	hitPoints, reciprocal [Count / 2]float32

	// The rest is worked out in each round.
	//lint:ignore U1000 only the assembly, which is short of registers, keeps these
	powerHigh, powerLow row
	// bid is its rank under two flags, or 0 if it is dead.
	bid row
	// attacker is the id of the enemy that chose it, if any.
	attacker [Count]uint8
	_        [Count]uint8 // keeps the rows aligned

	// While lanes leap, these are its units before and after the stride, and its
	// losses and bid in the lane's last ordinary round.
	before, moved, losses, steady row
}

// An army has its living groups first, in attacking order.
type army struct {
	slots  [MaxGroups]slot
	size   int64
	groups [MaxGroups]int // the Group in each slot
	_      [1]int64       // keeps what follows aligned
}

// A member is what stays the same about a group from one batch to the next.
type member struct {
	id [Count]uint8
	// appeal is its worth to each enemy: weakAppeal, plainAppeal or 0.
	appeal table
	// early multiplies the damage of the enemies that attack before it, and late of the others.
	early, late table
}

// A pair is the two armies' slots of one index, as bytes. Choosing needs no more
// than bytes, so one register does it for both armies at once: its lower half
// for the immune system's attackers, and its upper half for the infection's.
type pair struct {
	id [2][Count]uint8
	// appeal is that of each half's defender.
	appeal [2]table
	// bids are those of each half's attacker when the targets were last chosen.
	bids [2][Count]uint8
}

// A field is all that a round works on. It has no pointers, since an object with
// any gets a header, which would misalign every row.
type field struct {
	// The immune system is first.
	armies [2]army
	pairs  [MaxGroups]pair
	// strides are how many rounds each lane will try to skip. skips are how many it has in this
	// call, less one for each round that was taken back.
	strides row
	skips   [Count]int16
	// overflow is not 0 where a stride's losses did not fit.
	overflow row
	// size is that of the larger army, and largerHalf has a bit for each byte of
	// the half in which it attacks.
	size, smaller int64
	largerHalf    uint32
	leaping       bool
	// plans counts the rounds in which targets had to be chosen.
	plans int64
}

// A step applies the blows of some neighbouring slots to one defender.
type step struct {
	defender  *slot
	attackers []slot
	// factors has only those attackers. Nearly half of all steps are skipped, since no lane has one of them.
	factors table
}

// A Batch is the sixteen fights.
type Batch struct {
	*field
	groups  []Group
	members [2 * MaxGroups]member
	steps   []step
	// kernel is nil for the portable round.
	kernel   kernel
	multiply bool
	skipped  [Count]int64
}

// Vectorised reports whether this build and processor can use the assembly.
func Vectorised() bool { return assembly != nil }

// New prepares fights between groups that are given in attacking order. The
// factor of an attack on an enemy is 0, 1 or 2. Run will use assembly if it can
// and portable is false.
func New(groups []Group, factor func(attacker, defender int) int64, portable bool) *Batch {
	b := &Batch{field: new(field), groups: groups, steps: make([]step, 0, 2*len(groups))}
	if !portable {
		b.kernel = assembly
	}
	var ids [2]uint8
	for attacker, g := range groups {
		ids[sideOf(g)]++
		id := ids[sideOf(g)]
		for lane := range Count {
			b.members[attacker].id[lane] = id
		}
		for defender, enemy := range groups {
			if enemy.Immune == g.Immune {
				continue
			}
			m, times := &b.members[defender], factor(attacker, defender)
			m.appeal[id] = [3]uint8{0, plainAppeal, weakAppeal}[times]
			if attacker < defender {
				m.early[id] = uint8(times)
			} else {
				m.late[id] = uint8(times)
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
	b.multiply = b.within(first+int64(fights)-1, multiplyPower)
	b.armies[0].size, b.armies[1].size = 0, 0
	b.skipped = [Count]int64{}
	b.Leap(false)
	var boosts [2]row // by side
	for lane := range fights {
		boosts[0][lane] = uint16(first) + uint16(lane)
	}
	for i, g := range b.groups {
		a := &b.armies[sideOf(g)]
		s := &a.slots[a.size]
		a.groups[a.size] = i
		a.size++
		s.id, s.units = rowOf(uint16(a.size)), row{}
		hitPoints := float32(g.HitPoints) // rounded only beyond any hit
		reciprocal := reciprocalUp(hitPoints)
		for lane := range s.hitPoints {
			s.hitPoints[lane], s.reciprocal[lane] = hitPoints, reciprocal
		}
		for lane := range fights {
			s.units[lane], s.damage[lane] = uint16(g.Units), uint16(g.Damage)+boosts[sideOf(g)][lane]
		}
	}
	b.pairUp()
	b.schedule()
	return 1<<fights - 1
}

// pairUp fills the pairs. The smaller army's spare slots count as dead.
func (b *Batch) pairUp() {
	b.size, b.smaller, b.largerHalf = b.armies[0].size, b.armies[1].size, 1<<Count-1
	if b.size < b.smaller {
		b.size, b.smaller, b.largerHalf = b.smaller, b.size, b.largerHalf<<Count
	}
	for side := range b.armies {
		a := &b.armies[side]
		for i := range b.size {
			if i >= a.size {
				a.slots[i].bid = row{}
			}
			m := &b.members[a.groups[i]]
			b.pairs[i].appeal[1-side], b.pairs[i].id[side] = m.appeal, m.id
		}
	}
	b.pairs[0].bids[0][0] = 1 // which is no bid, so that targets are chosen afresh
	b.strides = row{}         // a group that has left could no longer show that its death ended a stretch
}

// schedule lists the steps of the attack phase. In attacking order, each group
// takes the blows of the enemies before it, which fixes its own strength. Then, in
// that order again, each takes the blows of those after it, which still have theirs.
func (b *Batch) schedule() {
	var present [2 * MaxGroups]bool
	for side := range b.armies {
		for _, group := range b.armies[side].groups[:b.armies[side].size] {
			present[group] = true
		}
	}
	b.steps = b.steps[:0]
	for _, late := range []bool{false, true} {
		var turn [2]int64
		for group, g := range b.groups {
			if !present[group] {
				continue
			}
			side := sideOf(g)
			s, enemy, earlier := &b.armies[side].slots[turn[side]], &b.armies[1-side], turn[1-side]
			if !late && earlier > 0 {
				b.steps = append(b.steps, step{s, enemy.slots[:earlier], b.members[group].early})
			} else if late && earlier < enemy.size {
				b.steps = append(b.steps, step{s, enemy.slots[earlier:enemy.size], b.members[group].late})
			}
			turn[side]++
		}
	}
}

// Run fights up to so many rounds, at least one, and returns how many had a death in every
// busy lane. It stops at the first that did not, and returns the lanes
// concerned: their fights are over. The others have then had one more round.
// Lanes that leap have had their Skipped rounds besides.
func (b *Batch) Run(busy Set, rounds int64) (over Set, done int64) {
	if b.leaping {
		rounds = min(rounds, math.MaxInt16/LongestStride)
		defer b.addSkips()
	}
	if b.kernel != nil {
		return b.kernel(b.field, b.steps, b.multiply, busy, rounds)
	}
	for ; done < rounds; done++ {
		over = busy &^ b.round()
		if over != 0 {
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
		b.pairUp()
		b.schedule()
	}
}

// Count writes what is left of each group in a lane.
func (b *Batch) Count(lane int, units []int64) {
	clear(units)
	for side := range b.armies {
		a := &b.armies[side]
		for i, group := range a.groups[:a.size] {
			units[group] = int64(a.slots[i].units[lane%Count])
		}
	}
}
