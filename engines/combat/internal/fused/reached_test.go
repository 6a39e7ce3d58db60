package fused_test

import (
	"testing"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/combat/internal/fused"
)

func TestTheDefaultSearchReachesBothLoopsOfTheKernel(t *testing.T) {
	calls := fused.CountAssembly(t)
	_, engine, err := combat.MinBoost(t.Context(), combat.Search{Armies: combat.Generate(10, 5), MaxBoost: 50})
	if err != nil || engine != "fused" {
		t.Fatalf("it ran on %s, %v", engine, err)
	}
	if calls[false].Load() == 0 || calls[true].Load() == 0 {
		t.Errorf("%d calls without leaps, and %d with", calls[false].Load(), calls[true].Load())
	}
}
