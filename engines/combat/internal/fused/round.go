package fused

import (
	"math"
	"slices"

	"example.com/petri/engines/combat/internal/lanes"
)

//go:generate go run -tags purego ./gen -out round_amd64.s -pkg fused

// A group's key is its effective power above a tag. Sorting the keys ranks the groups, and their tags
// then say which is which. An earlier slot has the greater id, and so wins a tie.
//
//	key   p p p ... p   i i i i   a a a a      power, id, and all ones if it is alive
//
// Choosing a target is taking a maximum. A defender's bid is two flags above its rank, and its appeal
// to an attacker keeps one of those flags and the rank. Once it is chosen, its attacker's id takes the bid's place.
//
//	bid     1 1 0 0 r r r r
//	weak    1 0 0 0 1 1 1 1      outbids
//	plain   0 1 0 0 1 1 1 1      outbids
//	NoBid   0 0 0 0 1 1 1 1      is no less than any id, and no group has that rank
const (
	// These are exported for the generator.
	Alive, TagBits = 0x0f, 8
	Flags, NoBid   = 0xc0, 0x0f
)

// appealOf is by the factor of an attack.
var appealOf = [3]uint8{0, 0x4f, 0x8f}

// ID is that of a slot. None is 0, which is the bid of the dead.
func ID(slot int) uint8 { return uint8(15 - slot) }

// DeadTag is that of a slot, without Alive.
func DeadTag(slot int) uint32 { return uint32(ID(slot)) << 4 }

func slotOf(tag uint8) int { return 15 - int(tag>>4) }

func (r *byteRow) in(lane int) [2]uint8        { return [2]uint8{r[0][lane], r[1][lane]} }
func (r *byteRow) set(lane int, both [2]uint8) { r[0][lane], r[1][lane] = both[0], both[1] }

func unitsOf(lane float32) float32 { return max(lane, Zero) - Zero }

func divideUp(a, b float32) float32 {
	quotient := a / b
	if float64(quotient)*float64(b) < float64(a) {
		return math.Nextafter32(quotient, math.MaxFloat32)
	}
	return quotient
}

// strike is the multiply-add, rounded up. A float64 holds the product exactly.
func strike(defender, units, rate float32) float32 {
	return defender - float32(math.Floor(float64(units)*float64(rate)))
}

func (f *field) prepare(first float32) {
	for side := range f.armies {
		a, m := &f.armies[side], &f.musters[side]
		for i := range f.sizes[side] {
			for lane := range Count {
				damage := m.damage[i]
				if side == 0 {
					damage += first + float32(lane)
				}
				a.units[i][lane], a.damage[i][lane], a.offset[i][lane] = Zero+m.units[i], damage, float32(PowerBase-Zero*float64(damage))
				for j := range f.sizes[1-side] {
					*f.rate(side, int(i), int(j), lane) = divideUp(m.factors[i][j]*damage, f.musters[1-side].hitPoints[j])
				}
			}
		}
	}
}

func (f *field) rate(side, attacker, defender, lane int) *float32 {
	if side == 0 {
		return &f.immuneRates[attacker][defender][lane]
	}
	return &f.infectionRates[attacker][defender]
}

// A column is one lane of every slot's row.
type column [2][MaxGroups]float32

func (f *field) fight(busy lanes.Set, rounds, longest int64) {
	f.ended, f.hopeless, f.alive = 0, 0, [2][MaxGroups]uint16{}
	replanned := make([]bool, rounds)
	for lane := range busy.Lanes {
		var units column
		for side := range units {
			for i := range f.sizes[side] {
				units[side][i] = f.armies[side].units[i][lane]
			}
		}
		ended := false
		for round := range replanned {
			var changed bool
			units, changed, ended = f.step(lane, units, int32(longest))
			replanned[round] = replanned[round] || changed
		}
		f.look(lane, &units, ended)
	}
	f.plans = int64(len(slices.DeleteFunc(replanned, func(changed bool) bool { return !changed })))
}

// round fights one in a lane, and reports whether its ranking has changed.
func (f *field) round(lane int, units *column) (changed bool) {
	for side := range f.armies {
		f.rank(side, lane, units)
	}
	for rank := range f.larger {
		tags := f.ranked[rank].in(lane)
		changed = changed || tags != f.order[rank].in(lane)
		f.order[rank].set(lane, tags)
	}
	for side := 0; side < len(f.armies) && changed; side++ {
		f.choose(side, lane)
	}
	for _, turn := range f.sequence[:f.sizes[0]+f.sizes[1]] {
		side, attacker := int(turn/MaxGroups), int(turn%MaxGroups)
		for defender := range int(f.sizes[1-side]) {
			if f.chosenBy[defender][side][lane] == ID(attacker) {
				target := &units[1-side][defender]
				*target = strike(*target, unitsOf(units[side][attacker]), *f.rate(side, attacker, defender, lane))
			}
		}
	}
	return changed
}

func (f *field) rank(side, lane int, units *column) {
	a := &f.armies[side]
	var all [MaxGroups]uint32
	keys := all[:f.sizes[side]]
	for i := range keys {
		keys[i] = DeadTag(i)
		if units[side][i] > Zero {
			power := float32(float64(units[side][i])*float64(a.damage[i][lane]) + float64(a.offset[i][lane]))
			keys[i] |= math.Float32bits(power)<<TagBits | Alive
		}
	}
	slices.Sort(keys)
	for i, key := range keys {
		f.ranked[len(keys)-1-i][side][lane] = uint8(key)
	}
}

// choose lets a side's groups pick in order of rank. Those with no power pick too, but
// last, so they take nothing that another could use.
func (f *field) choose(side, lane int) {
	var all [MaxGroups]uint8
	bids := all[:f.sizes[1-side]]
	for rank := range bids {
		if tag := f.ranked[rank][1-side][lane]; tag&Alive != 0 {
			bids[slotOf(tag)] = Flags | uint8(MaxGroups-rank)
		}
	}
	for rank := range f.sizes[side] {
		attacker := slotOf(f.ranked[rank][side][lane])
		best := uint8(NoBid)
		for defender, bid := range bids {
			best = max(best, bid&f.appeals[defender][side][ID(attacker)])
		}
		if defender := slices.Index(bids, best|Flags); defender >= 0 {
			bids[defender] = ID(attacker)
		}
	}
	for defender, bid := range bids {
		f.chosenBy[defender][side][lane] = bid
	}
}

// look keeps a lane's units, and notes how its fight stands.
func (f *field) look(lane int, units *column, ended bool) {
	bit := uint16(1) << lane
	if ended {
		f.ended |= bit
	}
	for side := range units {
		for i := range f.sizes[side] {
			f.armies[side].units[i][lane] = units[side][i]
			if units[side][i] > Zero {
				f.alive[side][i] |= bit
			}
		}
	}
	for defender := range f.sizes[1] {
		// Rounding may make a product 1 that is just short of it. That only lets a lost fight go on.
		var most float32
		for attacker := range f.sizes[0] {
			most = max(most, unitsOf(units[0][attacker])*f.immuneRates[attacker][defender][lane])
		}
		if most < 1 {
			f.hopeless |= f.alive[1][defender] & bit
		}
	}
}
