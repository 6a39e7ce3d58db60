// Package barrier lines up the processes of a duet, so that their timers run together.
//
// A process that starts up beside a busy one falls many milliseconds behind, and
// the two are then timed on different machines after all. So each counts the
// places that it has passed, in memory that all share, and waits there for the
// others. It waits by spinning, which also keeps their share of the core steady.
//
// Package harness compiles wait_linux.go into the testing package too.
package barrier

import (
	_ "embed"
)

// Variable tells a process of its duet, as "FILE SEAT SEATS PATIENCE". The file
// has a 32-bit count for each seat, and the patience is in nanoseconds.
const Variable = "PETRI_DUET"

// Gone is the count of a seat whose process has ended.
const Gone = 1<<32 - 1

// Source is the file that a process needs, in package barrier.
//
//go:embed wait_linux.go
var Source string

// Wait returns when all processes of the duet have come as far. Outside one it returns at once.
func Wait(place uint32) { petriWait(place) }
