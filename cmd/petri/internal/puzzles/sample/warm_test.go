package sample

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheHeapIsWarmedForASamplesGarbage(t *testing.T) {
	const span, millisecond = 12 * time.Millisecond, 1e6
	for _, c := range []struct {
		name        string
		first       means
		least, most int
	}{
		{"no garbage", means{Ns: millisecond}, 0, 0},
		{"some", means{Ns: millisecond, Bytes: 30e3}, 12 * 30e3, 1 << 20},
		{"more than the collector lets pile up", means{Ns: millisecond, Bytes: 1e9}, 4 << 20, 8 << 20},
	} {
		if got := heapNeeded(c.first, span); got < c.least || got > c.most {
			t.Errorf("%s: %d bytes, want %d to %d", c.name, got, c.least, c.most)
		}
	}
}

func TestAWarmHeapKeepsItsPages(t *testing.T) {
	const size = 6 << 20
	// Without a goal for the heap, the runtime hands nothing back in the background.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	debug.FreeOSMemory()
	warmHeap(size)
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	if ready := heap.HeapIdle - heap.HeapReleased; ready < size/2 {
		t.Errorf("%d bytes are free and in hand, want most of %d", ready, size)
	}
}
