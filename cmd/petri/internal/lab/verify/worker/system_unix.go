//go:build unix

package worker

import (
	"bytes"
	"syscall"
	"time"
)

// mapShared may also make the file the standard output, which then goes into its last part.
func mapShared(forOutput bool) ([]byte, error) {
	defer syscall.Close(SharedFile)
	if forOutput {
		syscall.Close(1)
		syscall.Dup(SharedFile) // it takes the lowest number
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: SharedSize, Max: SharedSize})
		syscall.Seek(1, printedAt, 0)
	}
	return syscall.Mmap(SharedFile, 0, SharedSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

// unprinted stands at the start of that part until something is written over it. That saves a system call for each step.
const unprinted = "\xfe\xf7\xc0petri"

// takePrinted returns what has been since it was last called.
func takePrinted(shared []byte) []byte {
	printed := shared[printedAt:]
	if string(printed[:len(unprinted)]) == unprinted {
		return nil
	}
	end, _ := syscall.Seek(1, 0, 1)
	syscall.Seek(1, printedAt, 0)
	text := bytes.Clone(shared[printedAt:min(max(end, printedAt), SharedSize)])
	copy(printed, unprinted)
	return text
}

// CPUTime is all that this process has taken.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// connect does without package net, which would be linked into every worker.
func connect(loopbackPort int) error {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	return syscall.Connect(socket, &syscall.SockaddrInet4{Port: loopbackPort, Addr: [4]byte{127, 0, 0, 1}})
}
