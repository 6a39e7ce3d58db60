package enginetest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"testing"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

// growingGrid is a correct engine, but for the slip that it makes when it grows.
type growingGrid struct{ slip int64 }

func (growingGrid) Name() string { return "growing" }

func (e growingGrid) Run(ctx context.Context, p virus.Problem) (r virus.Result, err error) {
	grid, reach := maps.Collect(p.Map.Nodes(p.Rule)), int64(200)
	for range p.Bursts {
		if max(r.Position.X, -r.Position.X, r.Position.Y, -r.Position.Y) == reach {
			reach *= 2
			moved := map[virus.Point]virus.State{}
			for at, state := range grid {
				moved[virus.Point{X: at.X + e.slip, Y: at.Y}] = state
			}
			grid = moved
		}
		state := grid[r.Position]
		r.Heading = (r.Heading + virus.Heading(strings.IndexByte("NRUL", p.Rule[state]))) % 4
		state = (state + 1) % virus.State(len(p.Rule))
		grid[r.Position] = state
		if state == p.Rule.Infected() {
			r.Infections++
		}
		r.Position.X += [4]int64{0, 1, 0, -1}[r.Heading]
		r.Position.Y += [4]int64{-1, 0, 1, 0}[r.Heading]
	}
	maps.DeleteFunc(grid, func(_ virus.Point, state virus.State) bool { return state == 0 })
	r.Marked, r.Nodes = int64(len(grid)), maps.All(grid)
	return r, ctx.Err()
}

// sloppyFight is a correct engine, but for the mistakes that are switched on.
type sloppyFight struct{ zeroDamageTargets, stalePower bool }

func (sloppyFight) Name() string { return "sloppy" }

func (e sloppyFight) Run(ctx context.Context, f combat.Fight) (combat.Outcome, error) {
	groups, split := slices.Concat(f.Armies.Immune, f.Armies.Infection), len(f.Armies.Immune)
	for i := range split {
		groups[i].Damage += f.Boost
	}
	o := combat.Outcome{Winner: combat.Undecided}
	for o.Winner == combat.Undecided && (f.MaxRounds == 0 || o.Rounds < f.MaxRounds) {
		if e.round(groups, split) {
			o.Rounds++
		} else {
			o.Winner = combat.Stalemate
		}
		var units []int64
		for _, g := range groups {
			units = append(units, g.Units)
		}
		o.Immune, o.Infection = units[:split], units[split:]
		if immune, infection := o.Survivors(); immune == 0 {
			o.Winner = combat.InfectionWins
		} else if infection == 0 {
			o.Winner = combat.ImmuneWins
		}
	}
	return o, ctx.Err()
}

func (e sloppyFight) round(groups []combat.Group, split int) (deaths bool) {
	start := slices.Clone(groups)
	damage := func(a, d combat.Group) int64 {
		if slices.Contains(d.ImmuneTo, a.AttackType) {
			return 0
		} else if slices.Contains(d.WeakTo, a.AttackType) {
			return 2 * a.Units * a.Damage
		}
		return a.Units * a.Damage
	}
	var order []int
	for i, g := range groups {
		if g.Units > 0 {
			order = append(order, i)
		}
	}
	byInitiative := func(a, b int) int { return cmp.Compare(groups[b].Initiative, groups[a].Initiative) }
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(groups[b].Units*groups[b].Damage, groups[a].Units*groups[a].Damage), byInitiative(a, b))
	})
	target, taken := map[int]int{}, map[int]bool{}
	for _, a := range order {
		most := int64(0)
		if e.zeroDamageTargets {
			most = -1
		}
		for _, d := range order {
			if (a < split) != (d < split) && !taken[d] && damage(groups[a], groups[d]) > most {
				most, target[a] = damage(groups[a], groups[d]), d
			}
		}
		if d, ok := target[a]; ok {
			taken[d] = true
		}
	}
	slices.SortFunc(order, byInitiative)
	for _, a := range order {
		if d, ok := target[a]; ok && groups[a].Units > 0 {
			attacker := groups[a]
			if e.stalePower {
				attacker = start[a]
			}
			killed := min(damage(attacker, groups[d])/groups[d].HitPoints, groups[d].Units)
			groups[d].Units -= killed
			deaths = deaths || killed > 0
		}
	}
	return deaths
}

type bisection struct{}

func (bisection) Name() string { return "bisection" }

func (bisection) Run(ctx context.Context, s combat.Search) (r combat.SearchResult, err error) {
	fight := func(boost int) combat.Outcome {
		o, _, _ := combat.Resolve(ctx, combat.Fight{Armies: s.Armies, Boost: int64(boost)})
		return o
	}
	r.Unboosted = fight(0)
	if boost := sort.Search(int(s.MaxBoost)+1,
		func(b int) bool { return fight(b).Winner == combat.ImmuneWins }); boost <= int(s.MaxBoost) {
		r.Found, r.Boost, r.Winning = true, int64(boost), fight(boost)
	}
	return r, ctx.Err()
}

func disagreement(t *testing.T, err error) *enginetest.Disagreement {
	t.Helper()
	d, ok := errors.AsType[*enginetest.Disagreement](err)
	if !ok {
		t.Fatalf("the kit returned %v, want a disagreement", err)
	}
	t.Logf("%.2000v", d)
	return d
}

func TestPlantedEnginesPassWithoutTheirBugs(t *testing.T) {
	t.Parallel()
	enginetest.TestVirus(t, growingGrid{})
	if _, err := enginetest.CheckCombat(t.Context(), sloppyFight{}, enginetest.Options{Cases: 30}); err != nil {
		t.Fatal(err)
	}
}

func TestCatchesOffByOneInGrowth(t *testing.T) {
	_, err := enginetest.CheckVirus(t.Context(), growingGrid{slip: 1}, enginetest.Options{})
	d := disagreement(t, err)
	m, _, err := virus.Parse([]byte(d.Input))
	if err != nil || len(d.Input) > 12 {
		t.Fatalf("shrunk input %q is large or unreadable: %v", d.Input, err)
	}
	disagreement(t, enginetest.CompareWalk(t.Context(), growingGrid{slip: 1},
		virus.Problem{Map: m, Rule: virus.Rule(d.Command[2]), Bursts: 1000}))
}

func TestCatchesCombatMistakes(t *testing.T) {
	for name, e := range map[string]sloppyFight{"zero-damage target": {zeroDamageTargets: true},
		"stale power": {stalePower: true}} {
		t.Run(name, func(t *testing.T) {
			_, err := enginetest.CheckCombat(t.Context(), e, enginetest.Options{})
			d := disagreement(t, err)
			armies, _, err := combat.Parse([]byte(d.Input))
			if err != nil || len(armies.Immune)+len(armies.Infection) > 3 {
				t.Fatalf("the shrunk input is large or unreadable: %v", err)
			}
			replay := combat.Fight{Armies: armies}
			fmt.Sscanf(strings.Join(d.Command, " "), "combat --boost %d --max-rounds %d", &replay.Boost, &replay.MaxRounds)
			disagreement(t, enginetest.CompareFight(t.Context(), e, replay))
		})
	}
}

func TestCatchesBisection(t *testing.T) {
	_, err := enginetest.CheckSearch(t.Context(), bisection{}, enginetest.Options{})
	if d := disagreement(t, err); strings.Count(d.Input, "units") > 3 {
		t.Error("the input was not shrunk")
	}
}

// tampered changes a correct engine's behaviour after the fact.
type tampered func(*virus.Problem, *virus.Result, *error)

func (tampered) Name() string { return "tampered" }

func (tamper tampered) Run(ctx context.Context, p virus.Problem) (virus.Result, error) {
	r, err := growingGrid{}.Run(ctx, p)
	tamper(&p, &r, &err)
	return r, err
}

func TestCatchesBadManners(t *testing.T) {
	for want, e := range map[string]tampered{
		"planted_test.go:": func(p *virus.Problem, _ *virus.Result, _ *error) { p.Map.Rows[99] = "" },
		"oops":             func(*virus.Problem, *virus.Result, *error) { panic("oops") },
		"changes the problem": func(p *virus.Problem, _ *virus.Result, _ *error) {
			p.Map.Rows[0] = strings.Repeat("#", len(p.Map.Rows[0]))
		},
		"does not stop": func(_ *virus.Problem, _ *virus.Result, err *error) { *err = nil },
		"missing": func(_ *virus.Problem, r *virus.Result, _ *error) {
			r.Nodes = func(func(virus.Point, virus.State) bool) {}
		},
		"every engine must take": func(p *virus.Problem, _ *virus.Result, err *error) {
			if p.Map.String() != virus.Example().String() {
				*err = errors.ErrUnsupported
			}
		},
		"the position": func(_ *virus.Problem, r *virus.Result, _ *error) { r.Position.X = int64(int16(r.Position.X)) },
		"unsupported":  func(_ *virus.Problem, _ *virus.Result, err *error) { *err = errors.ErrUnsupported },
	} {
		if _, err := enginetest.CheckVirus(t.Context(), e, enginetest.Options{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// narrowKeys wraps one axis at 16 bits, and has only the puzzle's rules.
func narrowKeys(wrap func(*virus.Point)) tampered {
	return func(p *virus.Problem, r *virus.Result, err *error) {
		if p.Rule != "LR" && p.Rule != "LNRU" {
			*err = errors.ErrUnsupported
		}
		nodes := r.Nodes
		r.Nodes = func(yield func(virus.Point, virus.State) bool) {
			nodes(func(at virus.Point, state virus.State) bool {
				wrap(&at)
				return yield(at, state)
			})
		}
	}
}

func TestCatchesCoordinatesThatWrap(t *testing.T) {
	for _, wrap := range []func(*virus.Point){
		func(at *virus.Point) { at.X = int64(int16(at.X)) },
		func(at *virus.Point) { at.Y = int64(int16(at.Y)) },
	} {
		_, err := enginetest.CheckVirus(t.Context(), narrowKeys(wrap), enginetest.Options{})
		if d, ok := errors.AsType[*enginetest.Disagreement](err); !ok || !strings.Contains(d.Detail, "is given as") {
			t.Errorf("got %.200v", err)
		}
	}
}

// hasty is a Sweeper as another module would write it. It is right if it fights
// every boost that it takes.
type hasty struct {
	combat.Engine
	step int64
}

func (e hasty) Sweep(ctx context.Context, s *combat.Sweep) error {
	for first, end := s.Take(8); first < end; first, end = s.Take(8) {
		for boost := first; boost < end && s.Wants(boost); boost += e.step {
			outcome, err := e.Run(ctx, combat.Fight{Armies: s.Armies(), Boost: boost})
			if err != nil {
				return err
			}
			s.Report(boost, outcome)
		}
	}
	return nil
}

func TestChecksASweeper(t *testing.T) {
	bitset, _ := combat.Named("bitset")
	_, err := enginetest.CheckCombat(t.Context(), hasty{bitset, 1}, enginetest.Options{Cases: 30})
	if err != nil {
		t.Fatal(err)
	}
	_, err = enginetest.CheckCombat(t.Context(), hasty{bitset, 2}, enginetest.Options{Cases: 30})
	disagreement(t, err)
}

type onlyTheExample struct{ combat.Engine }

func (e onlyTheExample) Run(ctx context.Context, f combat.Fight) (combat.Outcome, error) {
	if f.Armies.String() != combat.Example().String() {
		return combat.Outcome{}, errors.ErrUnsupported
	}
	return e.Engine.Run(ctx, f)
}

func TestCatchesAFighterThatDeclinesAllElse(t *testing.T) {
	_, err := enginetest.CheckCombat(t.Context(), onlyTheExample{combat.Reference()}, enginetest.Options{})
	disagreement(t, err)
}
