package lanes

import "slices"

//go:generate go run -tags purego ./gen -out round_amd64.s -pkg lanes

// Choosing a target is taking a maximum. A defender's bid is two flags over its
// rank, and its appeal to an attacker keeps one flag and the rank:
//
//	bid     1 1 0 0 r r r r
//	weak    1 0 0 0 1 1 1 1    outbids
//	plain   0 1 0 0 1 1 1 1    outbids
//	NoBid   0 0 0 0 1 1 1 1    outbids any id, and 0
//
// Once it is chosen, its attacker's id takes the place of its bid.
const (
	weakAppeal  = 0x8f
	plainAppeal = 0x4f

	// Flags, NoBid and TopRank are exported for the generator.
	Flags   = 0xc0
	NoBid   = 0x0f
	TopRank = Flags + MaxGroups - 1
)

func (s *slot) power(lane int) uint32 { return uint32(s.units[lane]) * uint32(s.damage[lane]) }

// A kernel is Batch.Run for all lanes at once.
type kernel func(f *field, steps []step, multiply bool, busy Set, rounds int64) (over Set, done int64)

// round fights one round and returns the lanes in which a unit died.
func (b *Batch) round() (deaths Set) {
	immune, infection := &b.armies[0], &b.armies[1]
	for lane := range Count {
		standing := func(s slot) bool { return s.units[lane] > 0 }
		if !slices.ContainsFunc(infection.slots[:infection.size], standing) { // or the lane is empty
			continue
		}
		if b.leaping {
			b.stride(lane)
		}
		rank(immune, lane)
		rank(infection, lane)
		b.choose(immune, infection, lane)
		b.choose(infection, immune, lane)
		died := attack(b.steps, lane)
		if b.leaping {
			died = b.checkStride(lane, died)
		}
		if died {
			deaths |= 1 << lane
		}
	}
	return deaths
}

// rank compares all pairs, which unlike a sort needs no branch and moves no
// data. Ranks start in attacking order, which settles ties, and every group that
// outpowers an earlier one takes a point from it.
func rank(a *army, lane int) {
	for i := range a.size {
		s := &a.slots[i]
		s.bid[lane] = TopRank - uint16(i)
		for j := range i {
			outpowers := uint16((a.slots[j].power(lane) - s.power(lane)) >> 31)
			s.bid[lane] += outpowers
			a.slots[j].bid[lane] -= outpowers
		}
	}
	for i := range a.size {
		if s := &a.slots[i]; s.units[lane] == 0 {
			s.bid[lane] = 0
		}
	}
}

// choose lets the attackers pick in order of rank. Those with no power pick too,
// but last, so they take nothing that another could use.
func (b *Batch) choose(attackers, defenders *army, lane int) {
	var bids, ids [MaxGroups]uint16
	for d := range defenders.size {
		bids[d] = defenders.slots[d].bid[lane]
	}
	for a := range attackers.size {
		if s := &attackers.slots[a]; s.bid[lane] != 0 {
			ids[TopRank-s.bid[lane]] = s.id[lane]
		}
	}
	for _, id := range ids[:attackers.size] {
		best := uint16(NoBid)
		for d := range defenders.size {
			best = max(best, bids[d]&uint16(b.members[defenders.groups[d]].appeal[id]))
		}
		for d := range defenders.size {
			if bids[d] == best|Flags {
				bids[d] = id
			}
		}
	}
	for d := range defenders.size {
		defenders.slots[d].attacker[lane] = uint8(bids[d])
	}
}

// attack works from the defenders' side: each fetches its own attacker's power,
// which is a blend, where delivering a blow would be a scatter.
func attack(steps []step, lane int) (deaths bool) {
	for _, step := range steps {
		d, damage := step.defender, uint32(0)
		for i := range step.attackers {
			if a := &step.attackers[i]; a.id[lane] == uint16(d.attacker[lane]) {
				damage = a.power(lane) * uint32(step.factors[a.id[lane]])
			}
		}
		kills := min(uint32(float32(damage)/d.hitPoints[0]), uint32(d.units[lane]))
		d.units[lane] -= uint16(kills)
		deaths = deaths || kills > 0
	}
	return deaths
}
