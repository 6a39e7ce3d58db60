//go:build !amd64 || purego

package tile

const hasAssembly = false

var crossNarrow, crossWide func(records *record, grid []Word, index int64, plane, shift uint64, bias, mask, budget int64) (endIndex int64, endPlane uint64, left int64)
