package harness

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestNobodyPassesBeforeAllHaveCome(t *testing.T) {
	counts := make([]uint32, 3)
	counts[2] = Gone
	var arrived atomic.Bool
	go func() {
		time.Sleep(20 * time.Millisecond)
		arrived.Store(true)
		(&petriSeats{counts, 1, time.Hour}).await(8)
	}()
	(&petriSeats{counts, 0, time.Hour}).await(8)
	if !arrived.Load() {
		t.Error("the first passed before the second had come")
	}
}

// The other process may be waiting for a lock that this one holds.
func TestPatienceRunsOutOnce(t *testing.T) {
	s := petriSeats{make([]uint32, 2), 0, time.Millisecond}
	s.await(4)
	if s.patience != 0 {
		t.Errorf("it would wait for %s at the next place", s.patience)
	}
}
