//go:build !purego

package fused

import (
	"golang.org/x/sys/cpu"

	"example.com/petri/engines/combat/internal/lanes"
)

// assembly is empty on a processor that cannot run it.
var assembly kernel

func init() {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ {
		assembly = kernel{prepareAssembly, fightAssembly}
	}
}

//go:noescape
func prepareAssembly(f *field, first float32)

//go:noescape
func fightAssembly(f *field, busy lanes.Set, rounds, longest int64)
