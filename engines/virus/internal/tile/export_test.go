package tile

import "testing"

// CountAssembly counts the bursts that the assembly runs during a test. It
// skips the test in a build without any.
func CountAssembly(t *testing.T) *int64 {
	kernel, count := assembly, new(int64)
	if kernel == nil {
		t.Skip("this build has no assembly")
	}
	t.Cleanup(func() { assembly = kernel })
	assembly = func(t *Table, tile *Contents, entry int64, word, taut uint64) (moved, endEntry int64, endWord uint64) {
		moved, endEntry, endWord = kernel(t, tile, entry, word, taut)
		*count += Leash{word: word}.bursts(endWord)
		return moved, endEntry, endWord
	}
	return count
}
