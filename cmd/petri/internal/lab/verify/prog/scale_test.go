package prog

import (
	"math/rand/v2"
	"testing"
)

func TestAScaledProgramIsValidAndLeavesItsParentAlone(t *testing.T) {
	a, all, _ := programs(t, 3, 500)
	g := NewGenerator(a, NewSeeds(), Dice{rand.New(rand.NewPCG(3, 0))})
	larger := 0
	for _, p := range all {
		before := encode(p)
		scaling := g.Scale(p)
		small, large := scaling(2), scaling(200)
		if err := a.validate(large); err != nil {
			t.Fatalf("%v in %+v, scaled", err, p)
		}
		if encode(p) != before || encode(scaling(2)) != encode(small) {
			t.Fatalf("a scaling of %+v has a memory", p)
		}
		if encode(large) != encode(small) {
			larger++
		}
	}
	if larger != len(all) {
		t.Errorf("only %d of %d programs differ by their size", larger, len(all))
	}
}
