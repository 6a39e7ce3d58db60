package duet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// slice is the least that Linux grants.
const slice = 100 * time.Microsecond

// beats are those of the metronomes. One alone falls silent whenever it wakes and
// is not chosen, and then a process keeps the core for milliseconds.
var beats = []time.Duration{600 * time.Microsecond, 770 * time.Microsecond, 910 * time.Microsecond}

// usableCores is read before Round raises GOMAXPROCS.
var usableCores = runtime.GOMAXPROCS(0)

// New fails if this process cannot pin its threads.
func New() (*Stage, error) {
	var allowed unix.CPUSet
	err := unix.SchedGetaffinity(0, &allowed)
	if err != nil {
		return nil, fmt.Errorf("cannot list the cores: %w", err)
	}
	limits := readLimits(os.DirFS("/"))
	s := &Stage{Machine: Machine{Cores: min(allowed.Count(), usableCores, limits.cores), Memory: limits.memory}}
	for core := 0; len(s.free) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			s.free = append(s.free, core)
		}
	}
	last := s.free[len(s.free)-1]
	var probe errgroup.Group
	probe.Go(func() error {
		err := pin(last)
		granted, _ := unix.SchedGetAttr(0, 0)
		s.Coarse = granted == nil || granted.Runtime != uint64(slice)
		return err
	})
	err = probe.Wait()
	if err != nil {
		return nil, err
	}
	if runTogether(func() { pin(last) }) {
		return nil, errors.New("threads that are pinned to one core still run at once, as under gVisor")
	}
	_, _, release, err := newBarrier(1)
	if err != nil {
		return nil, err
	}
	release()
	return s, nil
}

// Round calls all of takes at once, each on a thread from which its process
// inherits one core. Each would take about so long alone.
func (s *Stage) Round(ctx context.Context, takes []func(context.Context), each time.Duration) error {
	core := s.claim(currentCore())
	defer s.release(core)
	allowThreads(s.Cores * (len(takes) + len(beats) + 1))
	path, counts, release, err := newBarrier(len(takes))
	if err != nil {
		return err
	}
	defer release()
	patience := time.Duration(len(takes)) * (2*each + 100*time.Millisecond)

	var running atomic.Int64
	running.Store(int64(len(takes)))
	var threads errgroup.Group
	for _, beat := range beats {
		threads.Go(func() error {
			err := pin(core)
			pause := unix.NsecToTimespec(int64(beat))
			for running.Load() > 0 {
				unix.Nanosleep(&pause, nil) // time.Sleep would wake another thread
			}
			return err
		})
	}
	for seat, take := range takes {
		threads.Go(func() error {
			err := pin(core)
			if err == nil {
				take(child.WithEnv(ctx, fmt.Sprintf("%s=%s %d %d %d", harness.DuetVariable, path, seat, len(takes), patience)))
			}
			usedBarrier := atomic.SwapUint32(&counts[seat], harness.Gone) > 0
			running.Add(-1)
			for running.Load() > 0 && !usedBarrier { // or it has kept the others company itself
			}
			return err
		})
	}
	return threads.Wait()
}

// newBarrier makes the counts in a file that is on no disk.
func newBarrier(seats int) (path string, counts []uint32, release func(), err error) {
	file, err := unix.MemfdCreate("petri-duet", unix.MFD_CLOEXEC)
	if err != nil {
		return "", nil, nil, fmt.Errorf("cannot share memory with a duet: %w", err)
	}
	unix.Ftruncate(file, int64(4*seats)) // a file in memory is sparse
	shared, err := unix.Mmap(file, 0, 4*seats, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		unix.Close(file)
		return "", nil, nil, fmt.Errorf("cannot share memory with a duet: %w", err)
	}
	release = func() {
		unix.Munmap(shared)
		unix.Close(file)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file), unsafe.Slice((*uint32)(unsafe.Pointer(&shared[0])), seats), release, nil
}

var raising sync.Mutex

// allowThreads keeps the spinning threads from starving petri's other goroutines.
func allowThreads(count int) {
	raising.Lock()
	defer raising.Unlock()
	if runtime.GOMAXPROCS(0) < count {
		runtime.GOMAXPROCS(count)
	}
}
