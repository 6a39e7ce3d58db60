package harness

// This file also becomes a part of package testing, as wait_linux.go does.

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// A petriMeter is what the process had taken by some moment.
type petriMeter struct {
	when time.Time
	cpu  int64
	// threads have their time on a core, and in the queue for one, in nanoseconds.
	threads map[string][2]int64
}

func petriReadMeter() petriMeter {
	m := petriMeter{threads: map[string][2]int64{}}
	entries, _ := os.ReadDir("/proc/self/task")
	for _, entry := range entries {
		var times [2]int64
		text, _ := os.ReadFile("/proc/self/task/" + entry.Name() + "/schedstat")
		fmt.Sscan(string(text), &times[0], &times[1])
		m.threads[entry.Name()] = times
	}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		syscall.Getrusage(who, &usage)
		m.cpu += usage.Utime.Nano() + usage.Stime.Nano()
	}
	m.when = time.Now()
	return m
}

// since returns the fields of a Load. A thread's time in the queue counts by how much it
// ran: the runtime's own wake often and wait often, and nobody is waiting for them.
func (m petriMeter) since() (cores, queued float64, peak int64) {
	now := petriReadMeter()
	wall := float64(now.when.Sub(m.when))
	ran := func(thread string) float64 { return float64(now.threads[thread][0] - m.threads[thread][0]) }
	most := 1.0
	for thread := range now.threads {
		if ran(thread) > most {
			most = ran(thread)
		}
	}
	cores = float64(now.cpu-m.cpu) / wall
	for thread, times := range now.threads {
		waited := float64(times[1]-m.threads[thread][1]) / wall
		cores += waited * ran(thread) / most
		if ran(thread) == most && waited < 1 {
			queued = waited
		}
	}
	status, _ := os.ReadFile("/proc/self/status")
	if at := strings.Index(string(status), "VmHWM:"); at >= 0 {
		fmt.Sscan(string(status[at+len("VmHWM:"):]), &peak)
	}
	return cores, queued, peak << 10
}
