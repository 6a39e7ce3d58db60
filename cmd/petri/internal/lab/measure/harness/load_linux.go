package harness

// This file also becomes a part of package testing, as wait_linux.go does.

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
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
	// goroutines are those alive. handovers count the ways of giving work to another core: the goroutines
	// started, the calls of C and the time of children. They are -1 before Go 1.26, which does not tell the first.
	goroutines int
	handovers  int64
}

func petriReadMeter() petriMeter {
	m := petriMeter{threads: map[string][2]int64{}, goroutines: runtime.NumGoroutine()}
	started := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(started)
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
		if who == syscall.RUSAGE_CHILDREN {
			m.handovers = usage.Utime.Nano() + usage.Stime.Nano()
		}
	}
	if started[0].Value.Kind() == metrics.KindUint64 {
		m.handovers += int64(started[0].Value.Uint64()) + runtime.NumCgoCall()
	} else {
		m.handovers = -1
	}
	m.when = time.Now()
	return m
}

// since returns the fields of a Load. A thread's time in the queue counts by how much it
// ran: the runtime's own wake often and wait often, and nobody is waiting for them.
// The caller has so many goroutines of its own, of which one runs.
func (m petriMeter) since(own int) (cores, queued float64, peak int64, serial bool) {
	now := petriReadMeter()
	wall := float64(now.when.Sub(m.when))
	ran := func(thread string) float64 { return float64(now.threads[thread][0] - m.threads[thread][0]) }
	most := 1.0
	for thread := range now.threads {
		if ran(thread) > most {
			most = ran(thread)
		}
	}
	got := float64(now.cpu-m.cpu) / wall
	cores = got
	for thread, times := range now.threads {
		waited := float64(times[1]-m.threads[thread][1]) / wall
		cores += waited * ran(thread) / most
		if ran(thread) == most && waited < 1 {
			queued = waited
		}
	}
	// A collection moves a goroutine from thread to thread. On a busy machine they all queue, but it needs only one.
	serial = m.handovers >= 0 && now.handovers == m.handovers && m.goroutines <= own
	if serial && cores > 1 {
		cores = math.Max(got, 1)
	}
	status, _ := os.ReadFile("/proc/self/status")
	if at := strings.Index(string(status), "VmHWM:"); at >= 0 {
		fmt.Sscan(string(status[at+len("VmHWM:"):]), &peak)
	}
	return cores, queued, peak << 10, serial
}
