package virus

import "math/rand/v2"

// Example returns the puzzle's example map.
func Example() Map {
	return Map{Rows: []string{"..#", "#..", "..."}, StartColumn: 1, StartRow: 1}
}

// Generate returns a puzzle-like map, about half infected, with size nodes a
// side. The puzzle's maps have size 25. Size must be at least 1.
func Generate(size int, seed uint64) Map {
	random := rand.New(rand.NewPCG(seed, 22))
	m := Map{Rows: make([]string, size), StartColumn: size / 2, StartRow: size / 2}
	row := make([]byte, size)
	for y := range m.Rows {
		for x := range row {
			row[x] = ".#"[random.IntN(2)]
		}
		m.Rows[y] = string(row)
	}
	return m
}
