package lanes

import "math/bits"

//go:generate go run -tags purego ./gen -out round_amd64.s -pkg lanes

// A side's key has a digit per group, in attacking order: 0 if the group is
// dead, else 1 plus the number of earlier groups that it outpowers. An earlier
// group wins a tie, so the digits fix the whole ranking.
var digitBits = [MaxGroups]uint8{1, 2, 2, 3, 3, 3, 3, 4, 4, 4}

const (
	rankingBits = 29 // the sum of digitBits
	rankingMask = 1<<rankingBits - 1
)

// rank sets every lane's key. It returns the lanes in which no unit has died
// since the last call.
func (b *Batch) rank() (stalled Set) {
	if b.assembly {
		return rankAssembly(b)
	}
	for lane := range Count {
		var total uint32
		for side := range 2 {
			key := b.unarmed[lane]
			var powers [MaxGroups]int32
			for group, width := range digitBits {
				units := b.units[side*MaxGroups+group][lane]
				powers[group] = int32(units * b.damage[side*MaxGroups+group][lane])
				digit := min(units, 1)
				for _, earlier := range powers[:group] {
					digit += uint32(earlier-powers[group]) >> 31
				}
				key = key<<width + digit
				total += units
			}
			b.keys[side][lane] = key
		}
		if total == b.total[lane] {
			stalled |= 1 << lane
		}
		b.total[lane] = total
	}
	return stalled
}

// attack carries out the plan of each given lane, and returns the lanes whose
// key has none. A finished fight never has one.
func (b *Batch) attack(set Set) (missed Set) {
	if b.assembly {
		return attackAssembly(b, set)
	}
	for ; set != 0; set &= set - 1 {
		lane := bits.TrailingZeros32(uint32(set))
		key := b.key(lane)
		p := &b.plans[slotOf(key)]
		if p.key != key {
			p = &b.plans[slotOf(key)^1]
		}
		if p.key != key {
			missed |= 1 << lane
			continue
		}
		for i := 0; p.strikes[i] != 0; i++ {
			s := &b.strikes[p.strikes[i]/strikeSize]
			units := &b.units[s.defender/rowSize][lane]
			*units -= min(b.kills(s, uint8(s.attacker/rowSize), lane), *units)
		}
	}
	return missed
}

func (b *Batch) kills(s *strike, attacker uint8, lane int) uint32 {
	kills, _ := bits.Mul64(uint64(b.units[attacker][lane]*b.damage[attacker][lane]), s.reciprocal)
	return uint32(kills)
}
