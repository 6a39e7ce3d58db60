package combat

import "math/bits"

// A plan is every group's target. That depends only on the two rankings, and
// rankings recur: within a fight as two groups trade places, and from one boost
// to the next. So a search works each out once.
type plan struct {
	rankings [2]ranking
	// blows are in attacking order. A group without a target has none.
	blows [2*keysGroups + 1]blow
	count uint8
}

// A blow is the attacker's slot above its aim: the target's slot, plus doubled if that is weak.
type blow uint16

const attackerShift = 11

const doubled = slots

// A planner keeps plans in a hash table that forgets: a new plan takes the oldest
// one's page, and the line of any other with its hash. Pages fill in order, so
// that a short fight touches little memory.
type planner struct {
	*roster
	// slot is by group, and the next two are by slot.
	slot   []uint8
	traits [slots]exposure
	kind   [slots]uint8

	pages   []plan
	written int
	lines   [1 << lineBits]uint16
}

// The numbers of pages are powers of two.
const lineBits, mostPages, briefPages = 11, 1 << 9, 1 << 6

func (k *planner) recall(immuneRanking, infectionRanking ranking) *plan {
	line := &k.lines[(immuneRanking*0x9e3779b97f4a7c15+infectionRanking*0xc2b2ae3d27d4eb4f)>>(64-lineBits)]
	if p := &k.pages[*line]; p.rankings[immune] == immuneRanking && p.rankings[infection] == infectionRanking {
		return p
	}
	*line = uint16(k.written & (len(k.pages) - 1))
	k.written++
	return k.write(&k.pages[*line], [2]ranking{immuneRanking, infectionRanking})
}

func (k *planner) write(p *plan, rankings [2]ranking) *plan {
	var aims [slots]uint8
	k.choose(immune, rankings[immune], rankings[infection], &aims)
	k.choose(infection, rankings[infection], rankings[immune], &aims)
	count := uint8(0)
	for _, slot := range k.slot {
		aim := aims[slot%slots]
		p.blows[count] = blow(slot)<<attackerShift | blow(aim)
		count += (aim%places + places - 1) / places // place 0 is no target
	}
	p.rankings, p.count = rankings, count
	return p
}

// choose works on bitset's sets, but has no branch. An attack type's word holds
// the ranks that are weak to it, above those the ranks that it hurts, and on top
// a bit for a rank that nobody has. The lowest free bit is the target.
func (k *planner) choose(s side, attackers, defenders ranking, aims *[slots]uint8) {
	own, enemy := uint(s)*places, uint(s.enemy())*places
	var low, middle, high uint64
	for r, rank := defenders, uint64(1); r != 0; r, rank = r/places, 2*rank {
		traits := &k.traits[(enemy+uint(r%places))%slots]
		low |= traits[0] * rank
		middle |= traits[1] * rank
		high |= traits[2] * rank
	}
	exposed := [8]uint32{uint32(low), uint32(low >> 32), uint32(middle), uint32(middle >> 32), uint32(high), uint32(high >> 32)}
	var taken uint32
	for r := attackers; r != 0; r /= places {
		slot := (own + uint(r%places)) % slots
		offers := exposed[k.kind[slot]%8]&^taken | 1<<31
		best := offers & -offers
		taken |= best | bits.RotateLeft32(best, 16)
		bit := uint(bits.TrailingZeros32(offers))
		aims[slot] = uint8(enemy + uint(defenders>>(4*bit%64))%places + (1-bit/16)*doubled)
	}
}

// An exposure has 32 bits for each attack type.
type exposure [keysKinds / 2]uint64

const keysKinds = 6

// exposureOf is that of one group, at rank 0.
func (r *roster) exposureOf(m *member) (e exposure) {
	for kind := range r.kinds[m.side.enemy()] {
		e[kind/2] |= [3]uint64{0, 1 << 16, 1<<16 | 1}[m.factor(kind)] << (kind % 2 * 32)
	}
	return e
}
