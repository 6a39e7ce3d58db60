//go:build unix

package worker

import (
	"syscall"
	"time"
)

func mapShared() ([]byte, error) {
	defer syscall.Close(SharedFile)
	return syscall.Mmap(SharedFile, 0, SharedSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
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
