package main

import (
	"math"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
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

// watchQueue returns the function that tells what share of its time a process has waited for a core. Without that, a program on
// a busy machine would seem to sleep. Its threads' figures go with them, so they are read while it runs.
func watchQueue(pid int, start time.Time) func() float64 {
	var share uint64
	tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
	go func() {
		for pause := 4 * time.Millisecond; os.Getenv("PETRI_DUET") == ""; pause += pause / 4 { // in a duet it is meant to wait
			time.Sleep(pause)
			var ran, waited []float64
			most := 1.0
			entries, _ := os.ReadDir(tasks)
			for _, entry := range entries {
				text, _ := os.ReadFile(tasks + entry.Name() + "/schedstat")
				fields := append(strings.Fields(string(text)), "0", "0")
				onCore, _ := strconv.ParseInt(fields[0], 10, 64)
				inQueue, _ := strconv.ParseInt(fields[1], 10, 64)
				ran, waited = append(ran, float64(onCore)), append(waited, float64(inQueue))
				most = math.Max(most, float64(onCore))
			}
			// The runtime's own threads wake often and wait often, and nobody is waiting for them.
			sum := 0.0
			for i := range ran {
				sum += waited[i] * ran[i] / most
			}
			if sum > 0 {
				atomic.StoreUint64(&share, math.Float64bits(sum/float64(time.Since(start))))
			}
		}
	}()
	return func() float64 { return math.Float64frombits(atomic.LoadUint64(&share)) }
}
