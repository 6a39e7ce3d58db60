package worker

// WallVariable holds a Wall in JSON. Without it, a worker is not confined.
const WallVariable = "PETRI_WALL"

// A Wall is what a process confines itself by.
type Wall struct {
	// Memory is how many more bytes it may take.
	Memory uint64
	// Filters are seccomp programs, to be installed in order. Each instruction is its code,
	// its two jumps and its constant.
	Filters [][][4]uint32
}

// These constants in a filter stand for numbers that only the process knows: its own,
// and the two files by which the runtime wakes its poller.
const (
	OwnProcess = 0x7e571d00 + iota
	WakeFile
	OtherWakeFile
)
