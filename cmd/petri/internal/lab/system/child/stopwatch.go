package child

import "time"

// A Stopwatch times short work, with the finest clock that the system has.
type Stopwatch struct{ start time.Duration }

// StartStopwatch returns a running one.
func StartStopwatch() Stopwatch { return Stopwatch{now()} }

// Elapsed is the time since its start.
func (s Stopwatch) Elapsed() time.Duration { return now() - s.start }
