//go:build !purego

package tile

// assembly needs nothing that some amd64 processor lacks.
var assembly = aheadInAssembly

//go:noescape
func aheadInAssembly(t *Table, box *Contents, entry door, word, taut uint64) (endWord uint64, exit door)
