package bench_test

import (
	"fmt"
	"testing"

	"example.com/petri/bench"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

func BenchmarkVirus(b *testing.B)  { bench.RunVirus(b, virus.Engines()...) }
func BenchmarkCombat(b *testing.B) { bench.RunCombat(b, combat.Engines()...) }

// BenchmarkReach times the default engines on what no plain solver can finish.
func BenchmarkReach(b *testing.B) {
	fmt.Println("puzzle: reach")
	b.Run("input=ant_1e18/engine=default", func(b *testing.B) {
		p := virus.Problem{Map: virus.Map{Rows: []string{"."}}, Rule: "LR", Bursts: 9977 + (virus.MaxBursts-9977)%104}
		start, _ := virus.Reference().Run(b.Context(), p)
		want := start.Marked + (virus.MaxBursts-9977)/104*12 // OEIS A255938
		p.Bursts = virus.MaxBursts
		b.ReportAllocs()
		for b.Loop() {
			if r, _, err := virus.Walk(b.Context(), p); err != nil || r.Marked != want {
				b.Fatalf("%d marked nodes, %v; want %d", r.Marked, err, want)
			}
		}
	})

	b.Run("input=rounds_1e9/engine=default", func(b *testing.B) {
		armies := combat.Armies{
			Immune:    []combat.Group{{Units: 1, HitPoints: 1, Damage: 1, Initiative: 1, AttackType: "fire"}},
			Infection: []combat.Group{{Units: combat.MaxValue, HitPoints: 1, Initiative: 2, AttackType: "fire"}},
		}
		b.ReportAllocs()
		for b.Loop() {
			o, _, err := combat.Resolve(b.Context(), combat.Fight{Armies: armies})
			if err != nil || o.Rounds != combat.MaxValue {
				b.Fatalf("%d rounds, %v", o.Rounds, err)
			}
		}
	})

	invulnerable, ambush := combat.Generate(10, 1), combat.Generate(10, 1)
	invulnerable.Infection[0].WeakTo = nil
	invulnerable.Infection[0].ImmuneTo = []string{"bludgeoning", "cold", "fire", "radiation", "slashing"}
	for i := range ambush.Infection {
		g := &ambush.Infection[i]
		g.Damage, g.Initiative, g.AttackType = 10_000_000, int64(100+i), "acid"
	}
	needle := combat.Armies{
		Immune:    []combat.Group{{Units: 1, HitPoints: 5, Damage: 1, Initiative: 2, AttackType: "fire"}},
		Infection: []combat.Group{{Units: 25, HitPoints: 20_000_000, Damage: 9, Initiative: 1, AttackType: "fire"}},
	}
	for _, c := range []struct {
		name   string
		armies combat.Armies
		boost  int64 // 0 if none wins
	}{{"invulnerable", invulnerable, 0}, {"ambush", ambush, 0}, {"needle", needle, 499_999_999}} {
		b.Run("input="+c.name+"/engine=default", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r, _, err := combat.MinBoost(b.Context(), combat.Search{Armies: c.armies, MaxBoost: combat.MaxValue})
				if err != nil || r.Boost != c.boost || r.Proved != (c.boost == 0) {
					b.Fatalf("got %+v, %v", r, err)
				}
			}
		})
	}
}

// BenchmarkSweep fights ten times the boosts, to show what each one allocates.
func BenchmarkSweep(b *testing.B) {
	fmt.Println("puzzle: sweep")
	for _, boosts := range []int64{20, 200} {
		for _, e := range combat.Engines() {
			b.Run(fmt.Sprintf("input=boosts_%d/engine=%s", boosts, e.Name()), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					r, err := combat.Searcher(e).Run(b.Context(), combat.Search{Armies: combat.Example(), MaxBoost: boosts - 1})
					if units, _ := r.Unboosted.Units(); err != nil || r.Found || units != 5216 {
						b.Fatalf("got %+v, %v", r, err)
					}
				}
			})
		}
	}
}
