package virus

import (
	"maps"
	"testing"
)

// A real jump is of many periods. Over a few, the nodes between two visits of the
// road are not all paved yet.
func TestShortJumpsLeaveEveryNodeRight(t *testing.T) {
	for _, rule := range []Rule{"LR", "LLLR", "RRLR"} {
		p := Problem{Map: Map{Rows: []string{"."}}, Rule: rule, Bursts: MaxBursts}
		far, err := highwayEngine{}.Run(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		var table transitions
		table.compile(rule)
		for offset := int64(0); offset < far.Highway.Period; offset += far.Highway.Period / 7 {
			stepped := far.Highway.Start + offset
			w, _ := newWalker(flatEngine{}, p)
			w.walkFor(t.Context(), stepped)
			period := tracePeriod(w, &table, far.Highway.Period)
			if !period.repeatsForEver() {
				t.Fatalf("%s: no proof after %d bursts", rule, stepped)
			}
			for repeats := range int64(4) {
				p.Bursts = stepped + repeats*far.Highway.Period
				want, _ := flatEngine{}.Run(t.Context(), p)
				if !maps.Equal(maps.Collect(period.jump(0, stepped, repeats).Nodes), maps.Collect(want.Nodes)) {
					t.Fatalf("%s: wrong nodes %d periods after burst %d", rule, repeats, stepped)
				}
			}
		}
	}
}
