package worker

import (
	"syscall"
	"time"
	"unsafe"
)

// newLimit returns the function that has the kernel kill this process after so much CPU
// time, or so long on the clock, as when it only waits. 0 is never.
func newLimit() func(cpu, clock time.Duration) {
	const monotonic, processCPU = 1, 2
	var timers [2]int32
	for i, kind := range []uintptr{processCPU, monotonic} {
		event := [16]int32{2: int32(syscall.SIGKILL)}
		syscall.RawSyscall(syscall.SYS_TIMER_CREATE, kind, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&timers[i])))
	}
	return func(cpu, clock time.Duration) {
		for i, after := range [2]time.Duration{cpu, clock} {
			setting := [2]syscall.Timespec{1: syscall.NsecToTimespec(int64(after))}
			syscall.RawSyscall6(syscall.SYS_TIMER_SETTIME, uintptr(timers[i]), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
		}
	}
}
