package duet

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

type cores struct {
	mu sync.Mutex
	// free are those that this process may use, and has no duet on.
	free []int
}

func currentCore() int {
	var core uint32
	unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0)
	return int(core)
}

// claim takes the core that the kernel has chosen for the caller, which is likely idle.
// Every job on a host would otherwise pick the same ones.
func (s *Stage) claim(current int) (core int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.free, current)
	if i < 0 {
		i = rand.IntN(len(s.free))
	}
	core = s.free[i]
	s.free = slices.Delete(s.free, i, i+1)
	return core
}

func (s *Stage) release(core int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, core)
}

// pin binds the goroutine to a core for good, so its thread ends with it.
func pin(core int) error {
	runtime.LockOSThread()
	var only unix.CPUSet
	only.Set(core)
	err := unix.SchedSetaffinity(0, &only)
	if err != nil {
		return fmt.Errorf("cannot pin a thread to core %d: %w", core, err)
	}
	// Only the slice changes: undoing the user's nice would need a privilege.
	attributes, err := unix.SchedGetAttr(0, 0)
	if err == nil {
		attributes.Runtime = uint64(slice)
		unix.SchedSetAttr(0, attributes, 0) // New has found out whether this works
	}
	return nil
}

// runTogether has two threads pass a token back and forth for a moment. On one core each
// pass waits for the end of a time slice, and on two it takes well under a microsecond.
func runTogether(pin func()) bool {
	const moment, many = 5 * time.Millisecond, 1000
	allowThreads(3)
	var token atomic.Int64
	var threads, pinned sync.WaitGroup
	pinned.Add(2)
	for turn := range int64(2) {
		threads.Go(func() {
			pin()
			pinned.Done()
			pinned.Wait()
			for start := time.Now(); time.Since(start) < moment && token.Load() < many; {
				if token.Load()%2 == turn {
					token.Add(1)
				}
			}
		})
	}
	threads.Wait()
	return token.Load() >= many
}
