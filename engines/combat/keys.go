// The keys engine makes a whole group one number, on which a round works directly.
//
// A key is the group's power, above six bits that settle ties. So ranking is one
// comparison, where bitset multiplies twice and then looks at ties. Units are
// never needed: a kill takes the defender's damage off its power, and dividing by
// hit points is a product with their reciprocal. For 10 units of damage 7, first
// to attack, against 5 units of damage 9 and 30 hit points:
//
//	attacker   70<<6 | 31
//	kills      that * (2^58 / 30 + 1) >> 64 = 2      the tie's bits round away
//	defender   45<<6 | 30  -  2 * 9<<6  =  27<<6 | 30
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
	// slots hold the living groups in attacking order, and last a dummy that
	// takes the blows of those without a target.
	slots = 32
	dummy = slots - 1
)

type keysFight struct {
	*roster
	boost int64
	// living counts the slots in use, and group says who is in each.
	living int
	group  [slots]uint8
	key    [slots]uint64
	// perUnit is what a kill takes off the key.
	perUnit [slots]uint64
	// hit is a defender's reciprocal, by aim. Any byte is an index, which saves a check.
	hit    [256]uint64
	armies [2]keysArmy
	// wipedOut is set when a group dies. As a field, it keeps that rare case a
	// branch, where a conditional move would delay every blow.
	wipedOut bool
	plan     *plan
	plans    planBook
	// These are by group.
	traits      [slots]exposure
	reciprocals [slots]uint64
	units       [slots]int64
}

type keysArmy struct {
	ranking [keysGroups + 1]uint8 // slots, strongest first
	living  int
	// order is the ranking again, as four bits for each group's place in its army.
	order uint64
}

func (e keysEngine) newArena(r *roster) (arena, error) {
	if r.largestArmy() > keysGroups {
		return nil, tooManyGroups(e, keysGroups)
	}
	if max(r.kinds[immune], r.kinds[infection]) > keysKinds {
		return nil, unsupported(e, "armies with more than %d attack types", keysKinds)
	}
	k := &keysFight{roster: r}
	pages := mostPages
	if e.brief {
		pages = briefPages
	}
	k.plans.pages = make([]plan, pages)
	for i := range r.groups {
		k.reciprocals[i] = 1<<(64-tieBits)/uint64(r.groups[i].hitPoints) + 1
		k.traits[i] = r.exposureOf(&r.groups[i])
	}
	return k, nil
}

func (k *keysFight) start(units []int64, boost int64) error {
	for i := range k.groups {
		m := &k.groups[i]
		damage := m.boostedDamage(boost)
		if units[i] > keysUnits || damage == 0 || units[i]*damage > keysPower || m.hitPoints > keysHitPoints {
			return unsupported(keysEngine{}, "groups without damage, or of over %d units, %d hit points or %d effective power, "+
				"as there are at boost %d", keysUnits, keysHitPoints, keysPower, boost)
		}
	}
	k.boost = boost
	k.muster(units)
	return nil
}

// muster gives the living groups their slots, so that no loop visits the dead.
func (k *keysFight) muster(units []int64) {
	k.living, k.armies, k.wipedOut = 0, [2]keysArmy{}, false
	k.key[dummy] = 1 << tieBits
	for i := range k.groups {
		if units[i] == 0 {
			continue
		}
		m, slot := &k.groups[i], k.living
		k.group[slot], k.hit[slot], k.hit[doubled+slot] = uint8(i), k.reciprocals[i], 2*k.reciprocals[i]
		k.perUnit[slot] = uint64(m.boostedDamage(k.boost)) << tieBits
		k.key[slot] = uint64(units[i])*k.perUnit[slot] | uint64(dummy-slot)
		army := &k.armies[m.side]
		army.ranking[army.living] = uint8(slot)
		army.order |= uint64(1+m.input) << (4 * army.living)
		army.living++
		k.living++
	}
	k.repair(&k.armies[immune])
	k.repair(&k.armies[infection])
	k.recallPlan()
}

func (k *keysFight) count(units []int64) {
	clear(units)
	for slot, group := range k.group[:k.living] {
		units[group] = int64(uint32(k.key[slot]) / uint32(k.perUnit[slot]))
	}
}

func (k *keysFight) advance(rounds int64) (done int64) {
	for ; done < rounds; done++ {
		if !k.attack() {
			break
		}
		if k.wipedOut {
			units := k.units[:len(k.groups)]
			k.count(units)
			k.muster(units)
			continue
		}
		immuneMoved, infectionMoved := k.repair(&k.armies[immune]), k.repair(&k.armies[infection])
		if immuneMoved || infectionMoved {
			k.recallPlan()
		}
	}
	return done
}

// attack reports whether any unit died.
func (k *keysFight) attack() bool {
	var kills uint64
	for slot, aim := range k.plan.aims[:k.living] {
		target := uint(aim) % slots
		killed, _ := bits.Mul64(k.key[slot], k.hit[aim])
		key := k.key[target] - killed*k.perUnit[target]
		if int64(key) < 1<<tieBits {
			key, k.wipedOut = 0, true
		}
		k.key[target] = key
		kills |= killed
	}
	return kills != 0
}

// repair restores an army's ranking and reports whether it changed.
func (k *keysFight) repair(army *keysArmy) (changed bool) {
	weakest := k.key[army.ranking[0]%slots]
	for i := 1; i < army.living; i++ {
		slot := army.ranking[i&15]
		key := k.key[slot%slots]
		if key < weakest {
			weakest = key
			continue
		}
		changed = true
		for rank := i - 1; ; rank-- {
			army.ranking[(rank+1)&15], army.ranking[rank&15] = army.ranking[rank&15], slot
			army.order ^= (army.order ^ army.order>>4) & (15 << (4 * rank & 63)) * 0x11
			if rank == 0 || k.key[army.ranking[(rank-1)&15]%slots] > key {
				break
			}
		}
	}
	return changed
}
