package fused

// A long fight has stretches in which every round is like the last. A lane skips along one by guessing and checking:
//
//	round n          ranking R, losses L
//	                 take k times L away, without fighting
//	round n+k+1      ranking R and losses L again?     yes: double k     no: go back, and halve k
//
// If both match, so did every round between. Along that line each power is linear in k, so two groups that are in
// one order at both ends are so throughout, and the targets stay. A blow's kills only fall as its attacker shrinks, so kills
// that are equal at both ends are equal throughout. And a defender has one attacker, so its losses are those kills.

// step fights a lane's next round, after its stride. Ended is set if that round truly had no death.
func (f *field) step(lane int, before column, longest int32) (after column, changed, ended bool) {
	stride := min(f.strides[lane], longest)
	after = f.along(lane, before, stride)
	changed = f.round(lane, &after)
	if longest > 0 {
		alike := after == f.along(lane, before, stride+1)
		for rank := range f.larger {
			alike = alike && f.order[rank].in(lane) == f.steady[rank].in(lane)
		}
		f.strides[lane] = stride / 2
		if alike && after != before {
			f.strides[lane] = 2*stride + 1
		}
		if stride == 0 {
			f.remember(lane, &before, &after)
		} else if !alike {
			return before, changed, false
		}
	}
	if after != before {
		f.rounds[lane] += stride + 1
	}
	return after, changed, after == before
}

// along is where some rounds of the lane's losses lead. That is exact unless a group dies on the way, which changes the ranking.
func (f *field) along(lane int, units column, rounds int32) column {
	for side := range units {
		for i := range f.sizes[side] {
			units[side][i] = float32(float64(units[side][i]) - float64(rounds)*float64(f.armies[side].losses[i][lane]))
		}
	}
	return units
}

// remember takes an ordinary round as the one that later ones have to match.
func (f *field) remember(lane int, before, after *column) {
	for side := range before {
		for i := range f.sizes[side] {
			f.armies[side].losses[i][lane] = before[side][i] - after[side][i]
		}
	}
	for rank := range f.larger {
		f.steady[rank].set(lane, f.order[rank].in(lane))
	}
}
