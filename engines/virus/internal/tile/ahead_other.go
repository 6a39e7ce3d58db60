//go:build !amd64 || purego

package tile

var assembly func(t *Table, box *Contents, entry door, word, taut uint64) (endWord uint64, exit door)
