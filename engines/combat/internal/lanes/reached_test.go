package lanes_test

import (
	"testing"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/combat/internal/lanes"
)

func TestASearchReachesEveryKernel(t *testing.T) {
	calls := lanes.CountAssembly(t)
	engine, _ := combat.Named("lanes")
	strong := combat.Generate(10, 5)
	strong.Infection[0].Units, strong.Infection[0].Damage = 1000, 4000 // too much for a reciprocal
	for _, armies := range []combat.Armies{combat.Generate(10, 5), strong} {
		_, err := combat.Searcher(engine).Run(t.Context(), combat.Search{Armies: armies, MaxBoost: 50})
		if err != nil {
			t.Fatal(err)
		}
	}
	for kernel, count := range calls {
		if count.Load() == 0 {
			t.Errorf("the kernel for %s was never called", kernel)
		}
	}
}
