package fused

import (
	"sync/atomic"
	"testing"

	"example.com/petri/engines/combat/internal/lanes"
)

// CountAssembly counts the calls of the assembly during a test, by whether lanes may leap. It skips
// the test where there is none.
func CountAssembly(t *testing.T) map[bool]*atomic.Int64 {
	if !Vectorised() {
		t.Skip("this build or processor has no assembly")
	}
	fight := assembly.fight
	t.Cleanup(func() { assembly.fight = fight })
	calls := map[bool]*atomic.Int64{false: {}, true: {}}
	assembly.fight = func(f *field, busy lanes.Set, rounds, longest int64) {
		calls[longest > 0].Add(1)
		fight(f, busy, rounds, longest)
	}
	return calls
}
