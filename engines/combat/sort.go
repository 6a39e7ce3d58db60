// The sort engine is the reference: the rules, written down.
//
// Every round sorts the groups into choosing order, lets each look at every
// enemy, sorts them again into attacking order, and attacks. That is n squared
// a round, with no trick to get wrong.
//
// It shares no simulation code with the engines that it checks.

package combat

import (
	"cmp"
	"context"
	"slices"

	"example.com/petri/engines"
)

type sortEngine struct{}

func (sortEngine) Name() string { return "sort" }
func (sortEngine) Idea() string { return "the reference: sorts twice a round and compares all pairs" }

func (sortEngine) Run(ctx context.Context, f Fight) (Outcome, error) {
	if err := f.Validate(); err != nil {
		return Outcome{}, err
	}
	field := newBattlefield(f)
	for field.winner() == Undecided && (f.MaxRounds <= 0 || field.rounds < f.MaxRounds) {
		if err := field.chooseTargets(ctx); err != nil {
			return Outcome{}, err
		}
		field.attack()
	}
	return field.outcome(), nil
}

type fighter struct {
	Group
	side   side
	number int // from 1, within its army
	target *fighter
	chosen bool  // as a target, this round
	killed int64 // this round; -1 if it did not attack
}

func (g *fighter) power() int64 { return g.Units * g.Damage }

func (g *fighter) damageTo(defender *fighter) int64 {
	switch {
	case slices.Contains(defender.ImmuneTo, g.AttackType):
		return 0
	case slices.Contains(defender.WeakTo, g.AttackType):
		return 2 * g.power()
	}
	return g.power()
}

// strongestFirst is the choosing order, and also breaks ties between targets.
func strongestFirst(a, b *fighter) int {
	return cmp.Or(cmp.Compare(b.power(), a.power()), cmp.Compare(b.Initiative, a.Initiative))
}

type battlefield struct {
	armies    [2][]*fighter // in input order, with the dead
	living    []*fighter
	rounds    int64
	stalemate bool
}

func newBattlefield(f Fight) *battlefield {
	field := &battlefield{}
	for s, army := range f.Armies.bySide() {
		for i, group := range army {
			if side(s) == immune {
				group.Damage += f.Boost
			}
			field.armies[s] = append(field.armies[s], &fighter{Group: group, side: side(s), number: i + 1})
		}
	}
	field.living = slices.Concat(field.armies[immune], field.armies[infection])
	return field
}

func (field *battlefield) chooseTargets(ctx context.Context) error {
	field.living = slices.DeleteFunc(field.living, func(g *fighter) bool { return g.Units == 0 })
	for _, g := range field.living {
		g.target, g.chosen = nil, false
	}
	slices.SortFunc(field.living, strongestFirst)
	for _, attacker := range field.living {
		if err := ctx.Err(); err != nil { // one round of a large fight takes seconds
			return err
		}
		var most int64
		for _, defender := range field.armies[attacker.side.enemy()] {
			if defender.Units == 0 || defender.chosen {
				continue
			}
			damage := attacker.damageTo(defender)
			if damage > most || damage > 0 && damage == most && strongestFirst(defender, attacker.target) < 0 {
				most, attacker.target = damage, defender
			}
		}
		if attacker.target != nil {
			attacker.target.chosen = true
		}
	}
	return engines.Checkpoint(ctx, 1)
}

func (field *battlefield) attack() {
	slices.SortFunc(field.living, func(a, b *fighter) int { return cmp.Compare(b.Initiative, a.Initiative) })
	field.stalemate = true
	for _, attacker := range field.living {
		attacker.killed = -1
		if defender := attacker.target; defender != nil && attacker.Units > 0 {
			attacker.killed = min(attacker.damageTo(defender)/defender.HitPoints, defender.Units)
			defender.Units -= attacker.killed
			field.stalemate = field.stalemate && attacker.killed == 0
		}
	}
	if !field.stalemate {
		field.rounds++
	}
}

func (field *battlefield) winner() Winner {
	alive := func(g *fighter) bool { return g.Units > 0 }
	switch {
	case !slices.ContainsFunc(field.armies[infection], alive):
		return ImmuneWins
	case !slices.ContainsFunc(field.armies[immune], alive):
		return InfectionWins
	case field.stalemate:
		return Stalemate
	}
	return Undecided
}

func (field *battlefield) outcome() Outcome {
	var units [2][]int64
	for s, army := range field.armies {
		for _, g := range army {
			units[s] = append(units[s], g.Units)
		}
	}
	return Outcome{field.winner(), field.rounds, units[immune], units[infection]}
}
