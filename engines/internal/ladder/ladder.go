// Package ladder holds what both puzzles do with a list of engines.
package ladder

// Find returns the engine of a name.
func Find[E interface{ Name() string }](rungs []E, name string) (e E, ok bool) {
	for _, rung := range rungs {
		if rung.Name() == name {
			return rung, true
		}
	}
	return e, false
}
