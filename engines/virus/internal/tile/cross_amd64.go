//go:build !purego

package tile

import "golang.org/x/sys/cpu"

var hasAssembly = cpu.X86.HasBMI2

//go:noescape
func crossNarrow(records *record, grid []Word, index int64, plane, shift uint64, bias, mask, budget int64) (endIndex int64, endPlane uint64, left int64)

//go:noescape
func crossWide(records *record, grid []Word, index int64, plane, shift uint64, bias, mask, budget int64) (endIndex int64, endPlane uint64, left int64)
