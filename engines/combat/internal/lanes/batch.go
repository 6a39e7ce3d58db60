// Package lanes is the kernel of the lanes engine: eight fights between the
// same armies, at different boosts, advancing a round at a time.
//
// Each group has a row with one 32-bit number per fight, which is one AVX2
// register. Ranking compares whole rows, so it has no branches and costs the
// same for eight fights as for one. Attacks differ from fight to fight and stay
// scalar, but follow a ready plan. All arithmetic is exact.
package lanes

import "math/bits"

const (
	// Count is the number of lanes.
	Count = 8
	// MaxGroups is the most groups a side whose ranking fits in half a key.
	MaxGroups = 10
	// MaxUnits keeps the units of all groups together within 32 bits.
	MaxUnits = 1 << 27
	// MaxPower keeps a scaled power within 31 bits.
	MaxPower = 1<<31/damageScale - 1

	// damageScale leaves room in a 64-bit reciprocal for a doubled hit on a
	// group with 1 hit point.
	damageScale = 4
	rows        = 2 * MaxGroups // the immune system's first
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

type row [Count]uint32

// A Batch is the eight fights.
type Batch struct {
	// The assembly reads the fields down to strikes. Plans come first, so that
	// each lies in one cache line.
	plans  [planSlots]plan
	units  [rows]row
	damage [rows]row // boosted and scaled
	keys   [2]row    // the ranking of each side
	// total is all units in a fight when it was last ranked.
	total row
	// unarmed is 1 in a fight in which an immune group has no damage, and so
	// takes no target. It goes into the key.
	unarmed row
	strikes [1 + rows*MaxGroups]strike

	planner
	groups   [rows]Group // by row
	rowOf    [rows]uint8 // by group
	clock    int64
	started  [Count]int64
	assembly bool
}

// New prepares fights between groups that are given in attacking order. The
// factor of an attack on an enemy is 0, 1 or 2. Run will use assembly if the
// processor allows and portable is false.
func New(groups []Group, factor func(attacker, defender int) int64, portable bool) *Batch {
	b := &Batch{assembly: hasAssembly && !portable}
	next := [2]uint8{0, MaxGroups}
	for i, g := range groups {
		side := 1
		if g.Immune {
			side = 0
		}
		b.rowOf[i], b.groups[next[side]] = next[side], g
		next[side]++
	}
	for attacker, a := range groups {
		for defender, d := range groups {
			if a.Immune != d.Immune {
				b.addMatchup(attacker, b.rowOf[attacker], b.rowOf[defender], factor(attacker, defender))
			}
		}
	}
	return b
}

// Start begins a fight in a lane, unless it is beyond MaxUnits or MaxPower.
func (b *Batch) Start(lane int, boost int64) (ok bool) {
	b.total[lane], b.unarmed[lane], b.started[lane] = 0, 0, b.clock
	for r, g := range &b.groups {
		if g.Immune {
			if g.Damage += boost; g.Damage == 0 {
				b.unarmed[lane] = 1
			}
		}
		if g.Units > MaxUnits || g.Units*g.Damage > MaxPower {
			return false
		}
		b.units[r][lane], b.damage[r][lane] = uint32(g.Units), uint32(g.Damage*damageScale)
	}
	return true
}

// Run advances the busy lanes by up to so many rounds. It returns early, with
// the lanes concerned, when it finds that a fight has ended.
func (b *Batch) Run(busy Set, rounds int64) (over Set, done int64) {
	for ; done < rounds && over == 0; done++ {
		stalled := b.rank() & busy
		over = stalled
		for missed := b.attack(busy &^ stalled); missed != 0; missed &= missed - 1 {
			lane := bits.TrailingZeros32(uint32(missed))
			if b.defeated(0, lane) || b.defeated(1, lane) {
				over |= 1 << lane
				continue
			}
			b.addPlan(b.key(lane))
			b.attack(1 << lane)
		}
		b.clock++
		if over != 0 {
			for lane := range b.started {
				// Neither this round counts, nor one before it without a death.
				b.started[lane] += int64(over>>lane&1 + stalled>>lane&1)
			}
		}
	}
	return over, done
}

// Stop ends a lane's fight before Run has found it over, and reports whether
// its last round was a stalemate. No other lane may be busy.
func (b *Batch) Stop(lane int) (stalemate bool) {
	if stalemate = b.rank().Has(lane); stalemate {
		b.started[lane]++
	}
	return stalemate
}

// Rounds returns how many rounds a lane has fought. Once its fight has ended,
// that leaves out the round of a stalemate.
func (b *Batch) Rounds(lane int) int64 { return b.clock - b.started[lane] }

// Units returns what is left of a group.
func (b *Batch) Units(lane, group int) int64 { return int64(b.units[b.rowOf[group]][lane]) }

// ImmuneWon applies to a lane whose end Run has just reported.
func (b *Batch) ImmuneWon(lane int) bool { return b.defeated(1, lane) }

func (b *Batch) defeated(side, lane int) bool { return b.keys[side][lane]&rankingMask == 0 }

func (b *Batch) key(lane int) uint64 { return uint64(b.keys[1][lane])<<32 | uint64(b.keys[0][lane]) }

// Hopeless reports whether some infection group is safe from every immune
// group. Powers only fall, so it then outlives the fight.
func (b *Batch) Hopeless(lane int) bool {
next:
	for defender := MaxGroups; defender < rows; defender++ {
		if b.units[defender][lane] == 0 {
			continue
		}
		for attacker := range uint8(MaxGroups) {
			if b.kills(&b.strikes[strikeIndex(attacker, uint8(defender))], attacker, lane) > 0 {
				continue next
			}
		}
		return true
	}
	return false
}
