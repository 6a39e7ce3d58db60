// Package duet runs the samples of one round at the same time, on one core.
//
// A shared core changes speed about every millisecond, so samples that are taken
// back to back never meet the same machine. Processes that take turns far faster
// than that do, and the ratio of their times is then steady:
//
//	old        ██  ██  ██  ██  ░░  ░░      ██ the benchmark
//	new          ██  ██  ██  ██  ██  ██    ░░ spinning
//	metronome  | | | | | | | | | | | | |
//
// A child inherits its core and a short time slice from the thread that starts
// it. The kernel would notice the end of that slice only at its next tick, so
// metronomes wake on the same core, and make it choose again.
//
// The processes start their timers together, and one that is done spins until all
// are, so that the others' share of the core stays the same; see harness/barrier.go.
// Then each ends by itself. For a program that knows no barrier, its thread spins.
//
// The idea is from Bulej and others, "Duet Benchmarking" (arXiv 2001.05811).
package duet

// A Machine is what this one offers to duets.
type Machine struct {
	// Cores is how many duets may run at once.
	Cores int
	// Memory is how many bytes are free for them.
	Memory int64
	// Coarse is set if the kernel ignores the time slice, as before Linux 6.12.
	Coarse bool
}

// A Stage runs rounds as duets, up to Cores at once. It is safe for concurrent use.
type Stage struct {
	Machine
	cores
}
