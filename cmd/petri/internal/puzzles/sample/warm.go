package sample

import (
	"context"
	"math"
	"os"
	"runtime"
	"time"

	"example.com/petri/bench"
)

// longEnough is the time of a run that a cold start adds little to.
const longEnough = 12 * time.Millisecond

// measureWarm is measure after a warm-up. A first run that is long enough not to need one is the sample itself.
func measureWarm(ctx context.Context, job bench.Job, request Request) (func() bench.Answer, means, error) {
	check, first, err := measure(ctx, job, Request{})
	if err != nil || request.Runs <= 1 && first.Ns > float64(longEnough) {
		return check, first, err
	}
	warmHeap(heapNeeded(first, request.WarmUp+time.Duration(first.Ns)*time.Duration(request.Runs)))
	_, _, err = measure(ctx, job, Request{AtLeast: request.WarmUp})
	if err != nil {
		return nil, means{}, err
	}
	return measure(ctx, job, request)
}

// heapNeeded is how many bytes a job may take from the system in span, judged by its first run.
func heapNeeded(first means, span time.Duration) int {
	const (
		// Warm runs may come twice as fast as the first.
		haste = 2
		// By this size the collector has begun to reuse pages.
		reused = 6 << 20
	)
	runs := math.Ceil(haste * float64(span) / first.Ns)
	return int(min(runs*first.Bytes, reused))
}

// warmHeap has the system hand over so many bytes now. A job that makes garbage
// would otherwise take a fault for each page on the clock, which can add a third.
func warmHeap(size int) {
	pages := make([]byte, size)
	for i := 0; i < size; i += os.Getpagesize() {
		pages[i] = 1
	}
	runtime.GC()
}
