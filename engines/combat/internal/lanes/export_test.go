package lanes

import (
	"sync/atomic"
	"testing"
)

// CountAssembly counts the calls of the assembly, by its arithmetic, during a test. It skips
// the test where there is none.
func CountAssembly(t *testing.T) map[string]*atomic.Int64 {
	kernel := assembly
	if kernel == nil {
		t.Skip("this build or processor has no assembly")
	}
	t.Cleanup(func() { assembly = kernel })
	calls := map[string]*atomic.Int64{"dividing": {}, "multiplying": {}}
	assembly = func(f *field, steps []step, multiply bool, busy Set, rounds int64) (Set, int64) {
		calls[map[bool]string{false: "dividing", true: "multiplying"}[multiply]].Add(1)
		return kernel(f, steps, multiply, busy, rounds)
	}
	return calls
}
