package worker

import (
	"io"
	"os"
	"strconv"
)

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

// The attempts by which a wall is proved. Each is a worker's first argument, and its second is a file or a loopback port of petri's.
const (
	TryFile    = "write a file"
	TryPort    = "reach the network"
	TryProcess = "start a program"
)

// attempt confines the process, signals that, and then tries one thing. It signals again if that has worked.
func attempt(what, where string, signals io.Writer) error {
	self, err := os.Executable()
	if err == nil {
		err = Confine()
	}
	if err != nil {
		return err
	}
	signals.Write([]byte{1})
	switch port, _ := strconv.Atoi(where); what {
	case TryFile:
		err = os.WriteFile(where, nil, 0o600)
	case TryPort:
		err = connect(port)
	case TryProcess:
		_, err = os.StartProcess(self, []string{self, "rest"}, &os.ProcAttr{})
	}
	if err == nil {
		signals.Write([]byte{1})
	}
	return nil
}
