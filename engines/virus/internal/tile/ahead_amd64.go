//go:build !purego

package tile

// assembly needs nothing that some amd64 processor lacks.
var assembly = aheadInAssembly

//go:noescape
func aheadInAssembly(t *Table, tile *Contents, entry int64, word, taut uint64) (moved, endEntry int64, endWord uint64)
