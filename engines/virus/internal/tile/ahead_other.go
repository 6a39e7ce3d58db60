//go:build !amd64 || purego

package tile

var assembly func(t *Table, tile *Contents, entry int64, word, taut uint64) (moved, endEntry int64, endWord uint64)
