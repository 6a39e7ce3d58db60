package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// Confine takes from every thread of this process, for good, all that the Wall does not allow.
func Confine() error {
	if os.Getenv(WallVariable) == "" {
		return nil
	}
	var wall Wall
	err := json.Unmarshal([]byte(os.Getenv(WallVariable)), &wall)
	if err != nil {
		return err
	}
	// These open files when they are first used.
	_ = time.Local.String()
	time.AfterFunc(time.Hour, func() {}).Stop()
	time.Sleep(time.Nanosecond)
	numbers := ownNumbers()
	err = limitMemory(wall.Memory)
	if err != nil {
		return fmt.Errorf("cannot limit its memory: %w", err)
	}

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const setDumpable, setNoNewPrivileges = 4, 38
	syscall.RawSyscall6(syscall.SYS_PRCTL, setDumpable, 0, 0, 0, 0, 0) // its death would write a core file
	syscall.RawSyscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0)
	for _, filter := range wall.Filters {
		err = install(filter, numbers)
		if err != nil {
			return fmt.Errorf("cannot install a seccomp filter: %w", err)
		}
	}
	return nil
}

// ownNumbers gives a filter's stand-ins their values.
func ownNumbers() map[uint32]uint32 {
	numbers := map[uint32]uint32{OwnProcess: uint32(os.Getpid()), WakeFile: SignalFile, OtherWakeFile: SignalFile}
	entries, _ := os.ReadDir("/proc/self/fd")
	kinds := map[int]string{}
	for _, entry := range entries {
		file, _ := strconv.Atoi(entry.Name())
		kinds[file], _ = os.Readlink("/proc/self/fd/" + entry.Name())
	}
	poller := -1
	for file, kind := range kinds {
		if kind == "anon_inode:[eventpoll]" && (poller < 0 || file < poller) {
			poller = file
		}
	}
	// The runtime makes them right after the poller: an eventfd, or before Go 1.23 a pipe.
	switch next := kinds[poller+1]; {
	case next == "anon_inode:[eventfd]":
		numbers[WakeFile] = uint32(poller + 1)
	case strings.HasPrefix(next, "pipe:") && next == kinds[poller+2]:
		numbers[WakeFile], numbers[OtherWakeFile] = uint32(poller+1), uint32(poller+2)
	}
	return numbers
}

func limitMemory(more uint64) error {
	var pages [6]uint64
	sizes, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(sizes), &pages[0], &pages[1], &pages[2], &pages[3], &pages[4], &pages[5])
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	if err != nil {
		return err
	}
	most := min(limit.Max, pages[5]*uint64(os.Getpagesize())+more)
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
}

// seccompCalls are the numbers of the system call, which package syscall lacks on amd64.
var seccompCalls = map[string]uintptr{"amd64": 317, "arm64": 277}

func install(filter [][4]uint32, numbers map[uint32]uint32) error {
	call, known := seccompCalls[runtime.GOARCH]
	if !known {
		return syscall.ENOSYS
	}
	program := make([]syscall.SockFilter, len(filter))
	for i, instruction := range filter {
		constant := instruction[3]
		if own, ok := numbers[constant]; ok {
			constant = own
		}
		program[i] = syscall.SockFilter{Code: uint16(instruction[0]), Jt: uint8(instruction[1]), Jf: uint8(instruction[2]), K: constant}
	}
	const setFilter, onEveryThread = 1, 1
	whole := syscall.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	thread, _, errno := syscall.RawSyscall(call, setFilter, onEveryThread, uintptr(unsafe.Pointer(&whole)))
	if errno != 0 {
		return errno
	}
	if thread != 0 {
		return fmt.Errorf("thread %d cannot take it", thread)
	}
	return nil
}
