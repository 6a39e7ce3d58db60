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
	assembly = func(t *Table, box *Contents, entry door, word, taut uint64) (endWord uint64, exit door) {
		endWord, exit = kernel(t, box, entry, word, taut)
		*count += Leash{word: word}.bursts(endWord)
		return endWord, exit
	}
	return count
}
