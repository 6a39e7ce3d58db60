package harness

// A barrier lines up the processes of a duet, so that their timers run together.
//
// A process that starts up beside a busy one falls many milliseconds behind, and
// the two are then timed on different machines after all. So each counts the
// places that it has passed, in memory that all share, and waits there for the
// others. It waits by spinning, which also keeps their share of the core steady.
//
// wait_linux.go is compiled into the testing package too.

// DuetVariable tells a process of its duet, as "FILE SEAT SEATS PATIENCE". The file
// has a 32-bit count for each seat, and the patience is in nanoseconds.
const DuetVariable = "PETRI_DUET"

// Gone is the count of a seat whose process has ended.
const Gone = 1<<32 - 1

// Wait returns when all processes of the duet have come as far. Outside one it returns at once.
func Wait(place uint32) { petriWait(place) }
