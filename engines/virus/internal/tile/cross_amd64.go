//go:build !purego

package tile

import "golang.org/x/sys/cpu"

var hasAssembly = cpu.X86.HasBMI2

//go:noescape
func crossAssembly(records *[entries * planeSize]record, grid []Word, index int64, plane, shift uint64, bias, mask, crossings int64) (endIndex int64, endPlane uint64, bursts int64)
