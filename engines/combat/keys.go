// The keys engine makes a whole group one number, on which a round works directly.
//
// A key is the group's power, above six bits that name it and settle ties. So ranking
// is min and max, where bitset multiplies twice and then looks at ties. Units are
// never needed: a kill takes the defender's damage off its power, and dividing by
// hit points is a product with their reciprocal. For 10 units of damage 7, first
// to attack, against 5 units of damage 9 and 30 hit points:
//
//	attacker   70<<6 | 15
//	kills      that * (2^58 / 30 + 1) >> 64 = 2      the tie's bits round away
//	defender   45<<6 | 15  -  2 * 9<<6  =  27<<6 | 15
//
// Its second step, in plans.go, is to choose the targets of a ranking only once.

package combat

import (
	"context"
	"math/bits"
)

// keysEngine keeps few plans if brief is set, which suits a single fight.
type keysEngine struct{ brief bool }

func (keysEngine) Name() string     { return "keys" }
func (keysEngine) Idea() string     { return "a group is one word, ranked and struck without a division" }
func (keysEngine) BuildsOn() string { return bitsetEngine{}.Name() }

func (keysEngine) Run(ctx context.Context, f Fight) (Outcome, error) {
	return runFight(ctx, keysEngine{brief: true}, f)
}
func (e keysEngine) Sweep(ctx context.Context, s *Sweep) error { return sweepArena(ctx, e, s) }

const (
	keysGroups = 15 // a side
	// The reciprocal is at most 1 too large, which adds less than 2^33 / 2^64 to
	// a doubled hit. A quotient misses the next whole number by 1 / 2^31 or more.
	keysPower, keysHitPoints = 1<<26 - 1, 1<<25 - 1
	// keysUnits bounds the rounds of a fight. The jump engine takes longer ones.
	keysUnits = 1<<16 - 1

	tieBits = 6
	// A group's place is 15 if it is the first of its army to attack, and so on
	// down. Its slot is that, after the immune system's places if it is infected.
	places = keysGroups + 1
	slots  = 2 * places
)

// A ranking is the places of an army's living groups, four bits each, with the strongest lowest.
type ranking uint64

type keysFight struct {
	// These are by slot. A kill takes perUnit off the key.
	key, perUnit [slots]uint64
	// hit is, by aim, the reciprocal of the target's hit points, doubled if it is weak.
	hit      [2 * slots]uint64
	rankings [2]ranking
	// wipedOut counts the groups that died. As a field, it keeps that rare case a
	// branch, where a conditional move would delay every blow.
	wipedOut int
	planner
}

func (e keysEngine) newArena(r *roster) (arena, error) {
	if r.largestArmy() > keysGroups {
		return nil, tooManyGroups(e, keysGroups)
	}
	if max(r.kinds[immune], r.kinds[infection]) > keysKinds {
		return nil, unsupported(e, "armies with more than %d attack types", keysKinds)
	}
	k := &keysFight{planner: planner{roster: r, slot: make([]uint8, len(r.groups))}}
	pages := mostPages
	if e.brief {
		pages = briefPages
	}
	k.pages = make([]plan, pages)
	for s, army := range r.armies {
		for turn, group := range army {
			m, slot := &r.groups[group], s*places+keysGroups-turn
			k.slot[group] = uint8(slot)
			k.hit[slot] = 1<<(64-tieBits)/uint64(m.hitPoints) + 1
			k.hit[doubled+slot] = 2 * k.hit[slot]
			k.traits[slot] = r.exposureOf(m)
			k.kind[slot] = uint8(m.kind)
		}
	}
	return k, nil
}

func (k *keysFight) start(units []int64, boost int64) error {
	k.rankings = [2]ranking{}
	for i, slot := range k.slot {
		m := &k.groups[i]
		damage := m.boostedDamage(boost)
		if units[i] > keysUnits || damage == 0 || units[i]*damage > keysPower || m.hitPoints > keysHitPoints {
			return unsupported(keysEngine{}, "groups without damage, or of over %d units, %d hit points or %d effective power, "+
				"as there are at boost %d", keysUnits, keysHitPoints, keysPower, boost)
		}
		k.perUnit[slot] = uint64(damage) << tieBits
		k.key[slot] = 0
		if units[i] > 0 {
			k.key[slot] = uint64(units[i])*k.perUnit[slot] | uint64(slot%places)
			k.rankings[m.side] = k.rankings[m.side]<<4 | ranking(slot%places)
		}
	}
	return nil
}

func (k *keysFight) count(units []int64) {
	for group, slot := range k.slot {
		units[group] = int64(uint32(k.key[slot%slots]) / uint32(k.perUnit[slot%slots]))
	}
}

func (k *keysFight) advance(rounds int64) (done int64) {
	for ; done < rounds; done++ {
		for sorted := false; !sorted; {
			k.rankings[immune], sorted = k.rankings[immune].sink((*[places]uint64)(k.key[:]))
		}
		for sorted := false; !sorted; {
			k.rankings[infection], sorted = k.rankings[infection].sink((*[places]uint64)(k.key[places:]))
		}
		if !k.attack(k.recall(k.rankings[immune], k.rankings[infection])) {
			break
		}
	}
	return done
}

// attack reports whether any unit died.
func (k *keysFight) attack(p *plan) bool {
	key := &k.key // checks k for nil, once
	var kills uint64
	for _, b := range p.blows[:p.count] {
		aim := uint(b) % (2 * slots)
		killed, _ := bits.Mul64(k.hit[aim], key[uint(b)>>attackerShift])
		kills |= killed
		target := uint(b) % slots
		left := key[target] - killed*k.perUnit[target]
		if int64(left) < 1<<tieBits {
			left = 0
			k.wipedOut++
		}
		key[target] = left
	}
	return kills != 0
}

// sink is one pass of a bubble sort, which is nearly always enough: a group that
// was hit sinks any distance in it, and a dead one, whose place reads 0, off the end.
// Most rounds change a ranking, so a branch on where would mostly be mispredicted.
//
// Inlined, it would branch: the compiler allows no conditional move on the way to an address.
//
//go:noinline
func (r ranking) sink(keys *[places]uint64) (_ ranking, sorted bool) {
	var next, rose uint64
	weakest, above := keys[r%places], uint64(1<<62)
	spare := bits.LeadingZeros64(uint64(r)|1) &^ 3
	for r /= places; r != 0; r /= places {
		stronger := keys[r%places]
		if stronger < weakest {
			stronger, weakest = weakest, stronger
		}
		rose |= above - stronger
		above = stronger
		next = next>>4 | stronger<<60
	}
	next = next>>4 | weakest<<60
	return ranking(next >> (spare & 63)), int64(rose) >= 0
}
