package combat

import "math/bits"

// A plan is every group's target. That depends only on the two rankings, and
// rankings recur: within a fight as two groups trade places, and from one boost
// to the next. So a search works each out once.
type plan struct {
	orders [2]uint64
	// aims are by slot: the target's slot, plus doubled if it is weak.
	aims [slots]uint8
}

const doubled = slots

// A planBook is a hash table that forgets: a new plan takes the oldest one's
// page, and the line of any other with its hash. Pages fill in order, so that a
// short fight touches little memory.
type planBook struct {
	lines   [1 << lineBits]uint16
	pages   []plan
	written int
}

// The numbers of pages are powers of two.
const lineBits, mostPages, briefPages = 11, 1 << 10, 1 << 6

func (k *keysFight) recallPlan() {
	book, orders := &k.plans, [2]uint64{k.armies[immune].order, k.armies[infection].order}
	line := &book.lines[(orders[0]*0x9e3779b97f4a7c15+orders[1]*0xc2b2ae3d27d4eb4f)>>(64-lineBits)]
	k.plan = &book.pages[*line]
	if k.plan.orders == orders {
		return
	}
	*line = uint16(book.written & (len(book.pages) - 1))
	book.written++
	k.plan = &book.pages[*line]
	k.plan.orders = orders
	k.choose(&k.armies[immune], &k.armies[infection])
	k.choose(&k.armies[infection], &k.armies[immune])
}

// choose works on bitset's sets, but has no branch. An attack type's word holds
// the ranks that are weak to it, above those the ranks that it hurts, and on top
// a bit for the dummy. The lowest free bit is the target.
func (k *keysFight) choose(army, enemy *keysArmy) {
	var exposed exposure
	for rank, slot := range enemy.ranking[:enemy.living] {
		traits := &k.traits[k.group[slot%slots]%slots]
		exposed[0] |= traits[0] << rank
		exposed[1] |= traits[1] << rank
		exposed[2] |= traits[2] << rank
	}
	enemy.ranking[keysGroups] = dummy
	var taken uint32
	for _, slot := range army.ranking[:army.living] {
		kind := uint(k.groups[k.group[slot%slots]].kind)
		offers := uint32(exposed[kind/2]>>(kind%2*32))&^taken | 1<<31
		best := offers & -offers
		taken |= best | bits.RotateLeft32(best, 16)
		bit := uint8(bits.TrailingZeros32(offers))
		k.plan.aims[slot%slots] = enemy.ranking[bit%16] + (1-bit/16)*doubled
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
