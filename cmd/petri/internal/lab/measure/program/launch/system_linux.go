package main

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

func peak(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10
}

// adoptOrphans makes this the parent of whatever the program leaves running, even in a session of its own.
func adoptOrphans() {
	const setChildSubreaper = 36
	syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
}

// killOrphans goes on until none is left, since each may leave more.
func killOrphans() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == syscall.ECHILD {
			return
		}
		entries, _ := os.ReadDir("/proc")
		killed := false
		for _, entry := range entries {
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			// The name may hold anything. After it come the state and the parent.
			fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
			if pid, err := strconv.Atoi(entry.Name()); err == nil && len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
				killed = syscall.Kill(pid, syscall.SIGKILL) == nil || killed
			}
		}
		if !killed {
			return
		}
	}
}
