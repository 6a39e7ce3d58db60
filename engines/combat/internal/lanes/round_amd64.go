//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

var hasAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func rankAssembly(b *Batch) (stalled Set)

//go:noescape
func attackAssembly(b *Batch, set Set) (missed Set)
