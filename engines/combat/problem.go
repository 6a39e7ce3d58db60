// Package combat simulates the Immune System Simulator (Advent of Code 2018,
// day 24) with a ladder of interchangeable engines, and searches for the
// smallest boost with which the immune system wins.
package combat

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/engines/internal/text"
)

const (
	// MaxGroups is the most groups that an army can have.
	MaxGroups = 10_000
	// MaxValue bounds units, hit points, damage, initiative and boost, so that
	// a doubled, boosted hit fits in an int64.
	MaxValue = 1_000_000_000
)

// A Group is some identical units.
type Group struct {
	Units, HitPoints, Damage, Initiative int64
	AttackType                           string
	WeakTo, ImmuneTo                     []string
}

// String returns the group as a line of an input file.
func (g Group) String() string {
	var clauses []string
	if len(g.WeakTo) > 0 {
		clauses = append(clauses, "weak to "+strings.Join(g.WeakTo, ", "))
	}
	if len(g.ImmuneTo) > 0 {
		clauses = append(clauses, "immune to "+strings.Join(g.ImmuneTo, ", "))
	}
	traits := ""
	if len(clauses) > 0 {
		traits = "(" + strings.Join(clauses, "; ") + ") "
	}
	return fmt.Sprintf("%d units each with %d hit points %swith an attack that does %d %s damage at initiative %d",
		g.Units, g.HitPoints, traits, g.Damage, g.AttackType, g.Initiative)
}

func (g Group) validate() error {
	for _, field := range []struct {
		name         string
		value, least int64
	}{{"units", g.Units, 1}, {"hit points", g.HitPoints, 1}, {"damage", g.Damage, 0}, {"initiative", g.Initiative, 0}} {
		if field.value < field.least || field.value > MaxValue {
			return fmt.Errorf("a group with %d %s: the limit is %d to 10^9", field.value, field.name, field.least)
		}
	}
	weak := append(make([]string, 0, 8), g.WeakTo...)
	slices.Sort(weak)
	for _, kind := range g.ImmuneTo {
		if _, both := slices.BinarySearch(weak, kind); both {
			return fmt.Errorf("a group is both weak and immune to %s", text.Quote(kind))
		}
	}
	return nil
}

// Armies are the two sides of a fight.
type Armies struct{ Immune, Infection []Group }

// A side indexes the armies.
type side uint8

const (
	immune side = iota
	infection
)

func (s side) String() string { return [...]string{"Immune System", "Infection"}[s] }
func (s side) enemy() side    { return 1 - s }

func (a Armies) bySide() [2][]Group { return [2][]Group{a.Immune, a.Infection} }

// String returns the armies as an input file.
func (a Armies) String() string {
	var file strings.Builder
	for s, army := range a.bySide() {
		if s > 0 {
			file.WriteByte('\n')
		}
		fmt.Fprintf(&file, "%s:\n", side(s))
		for _, g := range army {
			fmt.Fprintln(&file, g)
		}
	}
	return file.String()
}

// Validate reports why no engine can take these armies, if so.
func (a Armies) Validate() error {
	var taken byInitiative
	for s, army := range a.bySide() {
		if len(army) == 0 || len(army) > MaxGroups {
			return fmt.Errorf("the %s army has %d groups: the limit is 1 to %d", side(s), len(army), MaxGroups)
		}
		for i, g := range army {
			if err := g.validate(); err != nil {
				return fmt.Errorf("%s group %d: %w", side(s), i+1, err)
			}
			if taken.get(g.Initiative) > 0 {
				return fmt.Errorf("%s group %d: another group has initiative %d", side(s), i+1, g.Initiative)
			}
			taken.set(g.Initiative, 1)
		}
	}
	return nil
}

// A Fight is one combat.
type Fight struct {
	Armies Armies
	// Boost is added to the damage of every immune system unit.
	Boost int64
	// MaxRounds, if positive, stops the fight after so many rounds.
	MaxRounds int64
}

// Validate reports why no engine can run f, if so.
func (f Fight) Validate() error {
	if err := validateBoost(f.Boost); err != nil {
		return err
	}
	return f.Armies.Validate()
}

func validateBoost(boost int64) error {
	if boost < 0 || boost > MaxValue {
		return fmt.Errorf("a boost of %d: the limit is 0 to 10^9", boost)
	}
	return nil
}

// A Winner says how a fight ended.
type Winner string

// The ways in which a fight ends.
const (
	ImmuneWins    Winner = "immune"
	InfectionWins Winner = "infection"
	// Stalemate is a round in which nobody died.
	Stalemate Winner = "stalemate"
	// Undecided is a fight that reached MaxRounds with both armies standing.
	Undecided Winner = "undecided"
)

// An Outcome is the whole state at the end of a fight.
type Outcome struct {
	Winner Winner
	// Rounds counts the rounds in which a unit died.
	Rounds int64
	// Immune and Infection hold the units left in each group, in input order.
	Immune, Infection []int64
}

// Survivors returns the units left in each army.
func (o Outcome) Survivors() (immune, infection int64) {
	for _, units := range o.Immune {
		immune += units
	}
	for _, units := range o.Infection {
		infection += units
	}
	return immune, infection
}

// Units returns the winning army's units, if an army won.
func (o Outcome) Units() (units int64, won bool) {
	if o.Winner != ImmuneWins && o.Winner != InfectionWins {
		return 0, false
	}
	immune, infection := o.Survivors()
	return immune + infection, true
}

// byInitiative is a map that costs a cold run nothing while initiatives are as small as the puzzle's.
type byInitiative struct {
	small [32]int
	large map[int64]int
}

func (m *byInitiative) get(initiative int64) int {
	if uint64(initiative) < uint64(len(m.small)) {
		return m.small[initiative]
	}
	return m.large[initiative]
}

func (m *byInitiative) set(initiative int64, n int) {
	switch {
	case uint64(initiative) < uint64(len(m.small)):
		m.small[initiative] = n
	case m.large == nil:
		m.large = map[int64]int{initiative: n}
	default:
		m.large[initiative] = n
	}
}
