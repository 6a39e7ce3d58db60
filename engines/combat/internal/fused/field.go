// Package fused is the kernel of the fused engine: sixteen fights in lockstep, in which
// a blow is one fused multiply-add.
//
// A group is a row of sixteen float32, which is one AVX-512 register. A lane holds Zero plus
// the group's units. Floats of that size are 1 apart, so rounding one drops a fraction of a unit:
//
//	row[defender] -= units[attacker] * rate     rounded up, in the lanes where it is the target
//	rate = factor * damage / hit points         rounded up, once for a batch
//
// Each of those instructions carries its own way of rounding, so no mode of the processor's is changed.
//
// # Why a blow is exact
//
// Let H = units * factor * damage be the hit, and h the hit points. Within the limits H <= 2^23, so
// factor * damage is a float32. So is h, once anything over 2^24 is taken as 2^24, where no hit kills either
// way. Rounding their quotient up adds less than one part in 2^23, so the exact product p = units * rate has
//
//	H/h <= p < H/h * (1 + 2^-23) <= (H+1)/h.
//
// No whole number lies strictly between H/h and (H+1)/h, so p and H/h have the same floor. The
// multiply-add rounds only once, after the subtraction. A group has under 2^22 units, so while it lives its row
// lies between 2^23 and 2^24, and rounding up gives row - floor(p). If it dies, the row is Zero or less.
//
// round.go says what a round does, in portable Go, and leap.go how a lane skips rounds.
package fused

import "example.com/petri/engines/combat/internal/lanes"

const (
	// Count is the number of lanes.
	Count = 16
	// MaxGroups is the most groups a side: each needs a register.
	MaxGroups = 10
	// MaxUnits and MaxPower are the limits of the proof above.
	MaxUnits, MaxPower = 1<<22 - 1, 1 << 22
	mostHitPoints      = 1 << 24

	// Zero is a lane without units.
	Zero = 3 << 22
	// PowerBase is a float whose low bits are whatever whole number is added to it.
	PowerBase = 1 << 23
)

// A row has a number for each fight, and a list one for each slot of an army.
type (
	row  [Count]float32
	list [16]float32
	// A byteRow has a byte for each army and each fight.
	byteRow [2][Count]uint8
)

// An army has its living groups first, in attacking order. Those places are its slots.
type army struct {
	units [MaxGroups]row
	// damage includes the boost. A lane of units, times damage, plus offset, is PowerBase plus the effective power.
	damage, offset [MaxGroups]row
	// losses are those of each lane's last ordinary round, while lanes leap.
	losses [MaxGroups]row
}

// A muster is an army before any fight.
type muster struct {
	units, damage, hitPoints list
	// factors are by attacker and defender.
	factors [MaxGroups]list
}

// A field is all that the kernel works on. It has no pointers, since an object with any gets
// a header, which would misalign every row.
type field struct {
	// The immune system is first.
	armies [2]army
	// The rates are by attacker and defender. The infection's are the same at every boost.
	immuneRates    [MaxGroups][MaxGroups]row
	infectionRates [MaxGroups]list

	// rounds counts those with a death. strides are how many each lane will try to skip.
	rounds, strides [Count]int32
	//lint:ignore U1000 only the assembly, which is short of registers, keeps these
	total [Count]uint32
	//lint:ignore U1000 the same
	turns [MaxGroups]byteRow
	// ranked has the tags of the groups of each rank. order is what that was when the
	// targets were last chosen, and steady what it was in the round of the losses.
	ranked, order, steady [MaxGroups]byteRow
	// chosenBy has the id of each defender's attacker, by that one's side.
	chosenBy [MaxGroups]byteRow
	// appeals are by defender, by the attacker's side and by its id.
	appeals [MaxGroups][2][16]uint8
	musters [2]muster

	sizes           [2]int64
	smaller, larger int64
	// largerSide has a bit for each byte of a byteRow that is the larger army's.
	largerSide uint32
	// sequence is the attacking order, as MaxGroups times the side plus the slot, and then End.
	sequence [2*MaxGroups + 1]uint8

	// The rest is what a call leaves. alive has the lanes in which each slot is.
	alive [2][MaxGroups]uint16
	// ended are the lanes whose last round had no death, and hopeless those in which
	// some infection group can lose no more units.
	ended, hopeless uint16
	// plans counts the rounds in which targets had to be chosen.
	plans int64
}

// End closes the sequence.
const End = 2 * MaxGroups

// A kernel works on all lanes at once.
type kernel struct {
	// prepare fills the rows and the rates from the musters, for boosts from first upward.
	prepare func(f *field, first float32)
	// fight empties all but the busy lanes, and fights so many rounds. If longest is
	// not 0, a lane may skip up to so many before each.
	fight func(f *field, busy lanes.Set, rounds, longest int64)
}
