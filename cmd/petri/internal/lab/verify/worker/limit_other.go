//go:build !linux

package worker

import (
	"os"
	"time"
)

// newLimit goes by the clock alone.
func newLimit() func(cpu, clock time.Duration) {
	self, _ := os.FindProcess(os.Getpid())
	timer := time.AfterFunc(time.Hour, func() { self.Kill() })
	return func(_, clock time.Duration) {
		if timer.Stop(); clock > 0 {
			timer.Reset(clock)
		}
	}
}
