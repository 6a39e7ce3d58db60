// Package stopwatch times short work, with the finest clock that the system has.
package stopwatch

import "time"

// A Stopwatch holds the clock's reading at its start.
type Stopwatch struct{ start time.Duration }

// Start returns a running one.
func Start() Stopwatch { return Stopwatch{now()} }

// Elapsed is the time since its start.
func (s Stopwatch) Elapsed() time.Duration { return now() - s.start }
