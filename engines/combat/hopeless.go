package combat

import "slices"

// threatens reports whether an immune group can kill a unit of an infection group, as they stand.
func (r *roster) threatens(attacker, defender int, units []int64, boost int64) bool {
	a, d := &r.groups[attacker], &r.groups[defender]
	return d.factor(a.kind)*units[attacker]*(a.damage+boost) >= d.hitPoints
}

// threat returns the turn of an immune group that threatens an infection group, or -1.
func (r *roster) threat(defender int, units []int64, boost int64) int {
	return slices.IndexFunc(r.armies[immune], func(attacker int) bool { return r.threatens(attacker, defender, units, boost) })
}

// safe reports whether a living infection group can lose no unit to any immune
// group, as they stand. Powers only fall, so it then outlives the fight. This is
// the one rule by which fights are cut short and boosts skipped.
func (r *roster) safe(defender int, units []int64, boost int64) bool {
	return units[defender] > 0 && r.threat(defender, units, boost) < 0
}

// suspects are the threats that were last found, which mostly still hold. They
// only save searching, so in large armies several defenders can share one.
type suspects [16]int

// hopeless reports whether the immune system can no longer win.
func (r *roster) hopeless(units []int64, boost int64, s *suspects) bool {
	for i, defender := range r.armies[infection] {
		suspect := &s[i%len(s)]
		if units[defender] == 0 || r.threatens(r.armies[immune][*suspect], defender, units, boost) {
			continue
		}
		threat := r.threat(defender, units, boost)
		if threat < 0 {
			return true
		}
		*suspect = threat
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
