package combat

// safe reports whether a living infection group can lose no unit to any immune
// group, as they stand. Powers only fall, so it then outlives the fight. This is
// the one rule by which fights are cut short and boosts skipped.
func (r *roster) safe(defender int, units []int64, boost int64) bool {
	d := &r.groups[defender]
	if units[defender] == 0 {
		return false
	}
	for _, attacker := range r.armies[immune] {
		a := &r.groups[attacker]
		if d.factor(a.kind)*units[attacker]*a.boostedDamage(boost) >= d.hitPoints {
			return false
		}
	}
	return true
}

// hopeless reports whether the immune system can no longer win.
func (r *roster) hopeless(units []int64, boost int64) bool {
	for _, defender := range r.armies[infection] {
		if r.safe(defender, units, boost) {
			return true
		}
	}
	return false
}

// extraToHope returns the least extra boost with which a fight that stands so is
// not hopeless, or never.
func (r *roster) extraToHope(units []int64, boost int64) (extra int64) {
	for _, defender := range r.armies[infection] {
		if !r.safe(defender, units, boost) {
			continue
		}
		least := int64(never)
		for _, attacker := range r.armies[immune] {
			a := &r.groups[attacker]
			if force := r.groups[defender].factor(a.kind) * units[attacker]; force > 0 {
				least = min(least, divideUp(r.groups[defender].hitPoints, force)-a.boostedDamage(boost))
			}
		}
		extra = max(extra, least)
		if extra == never {
			break
		}
	}
	return extra
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
