package harness

// This file also becomes a part of package testing, in whichever release of Go
// the user has. Hence its names, and its old-fashioned loops.

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var petriDuet = petriJoin()

type petriSeats struct {
	counts   []uint32
	own      int
	patience time.Duration
}

// petriJoin returns no counts outside a duet.
func petriJoin() (s petriSeats) {
	var path string
	var seats int
	_, err := fmt.Sscan(os.Getenv("PETRI_DUET"), &path, &s.own, &seats, &s.patience)
	if err != nil {
		return s
	}
	os.Unsetenv("PETRI_DUET") // a child of this process has no seat
	file, err := syscall.Open(path, syscall.O_RDWR, 0)
	if err != nil {
		return s
	}
	defer syscall.Close(file)
	shared, err := syscall.Mmap(file, 0, 4*seats, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err == nil {
		s.counts = unsafe.Slice((*uint32)(unsafe.Pointer(&shared[0])), seats)
	}
	return s
}

// A count is four times the place that a process has reached, plus its state there.
const (
	petriArrived = iota
	petriAwake
	petriTimed
	petriUntimed
)

// petriWait returns when all are at a place or past it, and awake.
func petriWait(place uint32) {
	petriDuet.await(4*place + petriArrived)
	petriDuet.await(4*place + petriAwake)
	petriDuet.set(4*place + petriTimed)
}

// petriRest says that nothing is timed here until the next place.
//
//lint:ignore U1000 the hooks in package testing call it
func petriRest() {
	if s := &petriDuet; s.counts != nil && s.counts[s.own] > 0 {
		s.set(s.counts[s.own] | petriUntimed)
	}
}

func (s *petriSeats) set(count uint32) {
	if s.counts != nil {
		atomic.StoreUint32(&s.counts[s.own], count)
	}
}

// await spins beside a process that is timed, and leaves the core to one that is
// starting up. It gives up for good if another is too long in coming: that one may
// be waiting for a lock that this one holds.
func (s *petriSeats) await(count uint32) {
	s.set(count)
	start := time.Now()
	for {
		waiting, spin := false, count%4 == petriAwake
		for i := range s.counts {
			if theirs := atomic.LoadUint32(&s.counts[i]); theirs < count {
				waiting = true
				spin = spin || theirs%4 == petriTimed
			}
		}
		if !waiting {
			return
		}
		if time.Since(start) >= s.patience {
			s.patience = 0
			return
		}
		if !spin {
			syscall.Nanosleep(&syscall.Timespec{Nsec: 200_000}, nil)
		}
	}
}

//lint:ignore U1000 the hooks in package testing call it
func petriInDuet() bool { return petriDuet.counts != nil }
