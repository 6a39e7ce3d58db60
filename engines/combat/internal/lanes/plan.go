package lanes

import (
	"math/bits"
	"unsafe"
)

// A strike is one group attacking another.
type strike struct {
	// reciprocal is factor/hit points as a fraction of 2^64/damageScale,
	// rounded up. Its error times a power is below 2^-33, and so too small to
	// reach the next whole kill, which is at least 10^-9 away.
	reciprocal uint64
	// The offsets of the two groups' rows, in bytes.
	attacker, defender uint32
}

const (
	rowSize    = uint32(unsafe.Sizeof(row{}))
	strikeSize = uint16(unsafe.Sizeof(strike{}))
)

// strikeIndex leaves 0 free, to end a plan.
func strikeIndex(attacker, defender uint8) uint16 {
	return 1 + uint16(attacker)*MaxGroups + uint16(defender%MaxGroups)
}

// A plan is the attacks of a round with a given key. It fills a cache line.
type plan struct {
	key     uint64
	strikes [28]uint16 // offsets in Batch.strikes, in bytes, up to a 0
}

// A key's plan is in its slot or in that slot's twin, so that two keys that
// alternate cannot keep evicting each other.
const (
	planSlotBits = 9
	planSlots    = 1 << planSlotBits
	// KeyHash is 2^64 over the golden ratio. The generator needs it too.
	KeyHash = 0x9e3779b97f4a7c15
)

func slotOf(key uint64) uint64 { return key * KeyHash >> (64 - planSlotBits) }

// A planner knows which groups can attack which.
type planner struct {
	// For each defender, a field of fieldBits per attacker, whose lowest bit
	// says that the defender is weak to it or is hurt by it. Shifting that by
	// the defender's rank adds it to every attacker's set of targets at once.
	weak, hurt [rows][2]uint64
	// unboostedZero has the rows with no damage of their own.
	unboostedZero uint32
	// turn is the place of each row in the attacking order.
	turn [rows]uint8
}

const (
	fieldsPerWord = MaxGroups / 2
	fieldBits     = 64 / fieldsPerWord
)

func (b *Batch) addMatchup(turn int, attacker, defender uint8, factor int64) {
	b.turn[attacker] = uint8(turn)
	if b.groups[attacker].Damage == 0 {
		b.unboostedZero |= 1 << attacker
	}
	if factor == 0 {
		return
	}
	word, bit := attacker%MaxGroups/fieldsPerWord, attacker%fieldsPerWord*fieldBits
	b.hurt[defender][word] |= 1 << bit
	b.weak[defender][word] |= uint64(factor-1) << bit
	hitPoints := uint64(b.groups[defender].HitPoints)
	reciprocal := (uint64(factor)*(1<<64/damageScale) + hitPoints - 1) / hitPoints
	b.strikes[strikeIndex(attacker, defender)] = strike{reciprocal, uint32(attacker) * rowSize, uint32(defender) * rowSize}
}

// A ranking lists the groups of a side, four bits each, weakest lowest.
type ranking uint64

func (r ranking) at(rank int) uint8 { return uint8(r >> (4 * rank & 63) & 15) }

// decode rebuilds a side's ranking by insertion, and counts its living groups.
func decode(key uint32) (r ranking, living uint32) {
	shift := uint(rankingBits)
	for group, width := range digitBits {
		shift -= uint(width)
		digit := key >> (shift & 31) & (1<<(width&31) - 1)
		alive := min(digit, 1)
		weaker := ranking(1)<<(4*(digit-alive)&63) - 1
		r = r&weaker | ranking(group)*(weaker+1) | r&^weaker<<4
		living |= alive << group
	}
	return r, living
}

// addPlan works out the targets for a key, which holds all that they depend on.
func (b *Batch) addPlan(key uint64) {
	var rankings [2]ranking
	var living [2]uint32
	rankings[0], living[0] = decode(uint32(key))
	rankings[1], living[1] = decode(uint32(key >> 32))
	armed := [2]uint32{living[0], living[1] &^ (b.unboostedZero >> MaxGroups)}
	if uint32(key)>>rankingBits != 0 {
		armed[0] &^= b.unboostedZero
	}

	var byTurn [32]uint16
	var turns uint32
	for side := range 2 {
		defenders, firstDefender := rankings[1-side], uint8(1-side)*MaxGroups
		var weak0, weak1, hurt0, hurt1, free uint64
		for rank := MaxGroups - 1; rank >= 0; rank-- {
			defender := defenders.at(rank)
			weak, hurt := &b.weak[firstDefender+defender], &b.hurt[firstDefender+defender]
			weak0, weak1, hurt0, hurt1 = weak0*2+weak[0], weak1*2+weak[1], hurt0*2+hurt[0], hurt1*2+hurt[1]
			free = free*2 + uint64(living[1-side]>>defender&1)
		}
		weak, hurt := [2]uint64{weak0, weak1}, [2]uint64{hurt0, hurt1}
		for rank := MaxGroups - 1; rank >= 0 && free != 0; rank-- {
			attacker := rankings[side].at(rank)
			word, bit := attacker/fieldsPerWord&1, attacker%fieldsPerWord*fieldBits&63
			targets := hurt[word] >> bit & free
			if doubled := weak[word] >> bit & free; doubled != 0 {
				targets = doubled
			}
			if targets == 0 || armed[side]>>attacker&1 == 0 {
				continue
			}
			best := bits.Len64(targets) - 1
			free &^= 1 << (best & 63)
			attacker += uint8(side) * MaxGroups
			turn := b.turn[attacker] & 31
			byTurn[turn] = strikeIndex(attacker, defenders.at(best)) * strikeSize
			turns |= 1 << turn
		}
	}

	slot := slotOf(key)
	b.plans[slot^1], b.plans[slot] = b.plans[slot], plan{key: key}
	for i := 0; turns != 0; i, turns = i+1, turns&(turns-1) {
		b.plans[slot].strikes[i] = byTurn[bits.TrailingZeros32(turns)&31]
	}
}
