//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

// assembly is nil on a processor that cannot run it.
var assembly kernel

func init() {
	if cpu.X86.HasAVX2 {
		assembly = runAssembly
	}
}

//go:noescape
func runAssembly(f *field, steps []step, multiply bool, busy Set, rounds int64) (over Set, done int64)
