//go:build unix

package worker

import "syscall"

func mapShared() ([]byte, error) {
	defer syscall.Close(SharedFile)
	return syscall.Mmap(SharedFile, 0, SharedSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}
