package combat

import (
	"cmp"
	"slices"
)

// A roster is armies prepared once for many fights. Groups stand in attacking
// order, so a lower index also wins every tie, and attack types are numbers.
type roster struct {
	groups []member
	// armies list the indexes of each side.
	armies [2][]int
	kinds  [2]int // attack types per side
	// units are those before any fight.
	units []int64
}

type member struct {
	hitPoints, damage int64
	side              side
	input             int // position in its army in the input
	kind              int // among the attack types of its side
	// The enemy's attack types that it is weak and immune to, in order.
	weakTo, immuneTo []int
	// factors has two bits for each of the first quickKinds.
	factors uint64
}

const quickKinds = 32

func newRoster(a Armies) *roster {
	armies, count := a.bySide(), len(a.Immune)+len(a.Infection)
	r := &roster{groups: make([]member, 0, count), units: make([]int64, count)}
	var kinds [2][]string
	traits := 0
	for s, army := range armies {
		kinds[s] = make([]string, len(army))
		for i := range army {
			kinds[s][i] = army[i].AttackType
			traits += len(army[i].WeakTo) + len(army[i].ImmuneTo)
			r.groups = append(r.groups, member{side: side(s), input: i})
		}
		slices.Sort(kinds[s])
		kinds[s] = slices.Compact(kinds[s])
		r.kinds[s] = len(kinds[s])
	}
	slices.SortFunc(r.groups, func(a, b member) int {
		return cmp.Compare(armies[b.side][b.input].Initiative, armies[a.side][a.input].Initiative)
	})

	// One array holds all the lists, since a cold run pays for each allocation.
	pool := make([]int, count+traits)
	list := func(most int) (empty []int) {
		empty, pool = pool[:0:most], pool[most:]
		return empty
	}
	r.armies = [2][]int{list(len(a.Immune)), list(len(a.Infection))}
	for i := range r.groups {
		m := &r.groups[i]
		g, enemyKinds := &armies[m.side][m.input], kinds[m.side.enemy()]
		r.armies[m.side], r.units[i] = append(r.armies[m.side], i), g.Units
		m.hitPoints, m.damage = g.HitPoints, g.Damage
		m.kind, _ = slices.BinarySearch(kinds[m.side], g.AttackType)
		m.weakTo = appendKinds(list(len(g.WeakTo)), g.WeakTo, enemyKinds)
		m.immuneTo = appendKinds(list(len(g.ImmuneTo)), g.ImmuneTo, enemyKinds)
		m.factors = 0x5555_5555_5555_5555 // 1 for each; a shift past the word leaves nothing
		for _, kind := range m.weakTo {
			m.factors += 1 << (2 * kind)
		}
		for _, kind := range m.immuneTo {
			m.factors -= 1 << (2 * kind)
		}
	}
	return r
}

func appendKinds(numbers []int, names, kinds []string) []int {
	for _, name := range names {
		if kind, used := slices.BinarySearch(kinds, name); used {
			numbers = append(numbers, kind)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// largestArmy counts groups.
func (r *roster) largestArmy() int { return max(len(r.armies[immune]), len(r.armies[infection])) }

// factor is that of one group's attack on another.
func (r *roster) factor(attacker, defender int) int64 {
	return r.groups[defender].factor(r.groups[attacker].kind)
}

// factor multiplies the damage of an enemy attack type: 0, 1 or 2.
func (m *member) factor(kind int) int64 {
	if uint(kind) < quickKinds {
		return int64(m.factors >> (2 * uint(kind)) & 3)
	}
	return m.searchFactor(kind)
}

func (m *member) searchFactor(kind int) int64 {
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

// wiped reports whether a side has no units left.
func (r *roster) wiped(s side, units []int64) bool {
	return !slices.ContainsFunc(r.armies[s], func(group int) bool { return units[group] > 0 })
}

// outcome puts the units in input order. If both armies stand, the fight ended
// as ifStanding says.
func (r *roster) outcome(units []int64, rounds int64, ifStanding Winner) Outcome {
	all, split := make([]int64, len(r.groups)), len(r.armies[immune])
	left := [2][]int64{all[:split:split], all[split:]}
	for i, m := range r.groups {
		left[m.side][m.input] = units[i]
	}
	o := Outcome{ifStanding, rounds, left[immune], left[infection]}
	switch {
	case r.wiped(infection, units):
		o.Winner = ImmuneWins
	case r.wiped(immune, units):
		o.Winner = InfectionWins
	}
	return o
}
