package combat

import (
	"cmp"
	"slices"
)

// A roster is armies prepared once for many fights. Groups stand in attacking
// order, so a lower index also wins every tie, and attack types are numbers.
type roster struct {
	groups []member
	sizes  [2]int // groups per side
	kinds  [2]int // attack types per side
}

type member struct {
	units, hitPoints, damage int64
	side                     side
	input                    int // position in its army in the input
	kind                     int // among the attack types of its side
	// The enemy's attack types that it is weak and immune to, in order.
	weakTo, immuneTo []int
}

func newRoster(a Armies) *roster {
	r := &roster{sizes: [2]int{len(a.Immune), len(a.Infection)}}
	r.groups = make([]member, 0, r.sizes[immune]+r.sizes[infection])
	armies := a.bySide()
	numbers := [2]map[string]int{{}, {}}
	for s, army := range armies {
		for i, g := range army {
			kind, known := numbers[s][g.AttackType]
			if !known {
				kind = len(numbers[s])
				numbers[s][g.AttackType] = kind
			}
			r.groups = append(r.groups, member{units: g.Units, hitPoints: g.HitPoints, damage: g.Damage, side: side(s), input: i, kind: kind})
		}
		r.kinds[s] = len(numbers[s])
	}
	for i := range r.groups {
		m := &r.groups[i]
		g, enemyKinds := armies[m.side][m.input], numbers[m.side.enemy()]
		m.weakTo, m.immuneTo = numberKinds(g.WeakTo, enemyKinds), numberKinds(g.ImmuneTo, enemyKinds)
	}
	slices.SortFunc(r.groups, func(a, b member) int {
		return cmp.Compare(armies[b.side][b.input].Initiative, armies[a.side][a.input].Initiative)
	})
	return r
}

func numberKinds(names []string, numbers map[string]int) (kinds []int) {
	for _, name := range names {
		if kind, used := numbers[name]; used {
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// factor multiplies the damage of an enemy attack type: 0, 1 or 2.
func (m *member) factor(kind int) int64 {
	if _, found := slices.BinarySearch(m.immuneTo, kind); found {
		return 0
	}
	if _, found := slices.BinarySearch(m.weakTo, kind); found {
		return 2
	}
	return 1
}

func (m *member) boostedDamage(boost int64) int64 {
	if m.side == immune {
		return m.damage + boost
	}
	return m.damage
}

// outcome collects the units of each group. If both armies stand, the fight
// ended as ifStanding says.
func (r *roster) outcome(units func(group int) int64, rounds int64, ifStanding Winner) Outcome {
	all := make([]int64, len(r.groups))
	left := [2][]int64{all[:r.sizes[immune]:r.sizes[immune]], all[r.sizes[immune]:]}
	for i, m := range r.groups {
		left[m.side][m.input] = units(i)
	}
	o := Outcome{ifStanding, rounds, left[immune], left[infection]}
	switch immuneUnits, infectionUnits := o.Survivors(); {
	case infectionUnits == 0:
		o.Winner = ImmuneWins
	case immuneUnits == 0:
		o.Winner = InfectionWins
	}
	return o
}
