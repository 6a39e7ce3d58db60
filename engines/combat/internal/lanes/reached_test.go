package lanes_test

import (
	"testing"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/combat/internal/lanes"
)

func TestTheDefaultSearchReachesEveryKernel(t *testing.T) {
	calls := lanes.CountAssembly(t)
	strong := combat.Generate(10, 5)
	strong.Infection[0].Units, strong.Infection[0].Damage = 1000, 4000 // too much for a reciprocal
	for _, armies := range []combat.Armies{combat.Generate(10, 5), strong} {
		_, engine, err := combat.MinBoost(t.Context(), combat.Search{Armies: armies, MaxBoost: 50})
		if err != nil || engine != "lanes" {
			t.Fatalf("it ran on %s, %v", engine, err)
		}
	}
	for kernel, count := range calls {
		if count.Load() == 0 {
			t.Errorf("the kernel for %s was never called", kernel)
		}
	}
}
