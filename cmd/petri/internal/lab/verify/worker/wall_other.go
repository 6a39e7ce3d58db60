//go:build !linux

package worker

import (
	"errors"
	"os"
	"time"
)

// Confine fails if a wall was asked for.
func Confine() error {
	if os.Getenv(WallVariable) != "" {
		return errors.New("only Linux can confine it")
	}
	return nil
}

// newLimit goes by the clock alone.
func newLimit() func(time.Duration) {
	timer := time.AfterFunc(time.Hour, func() { os.Exit(1) })
	return func(d time.Duration) {
		if timer.Stop(); d > 0 {
			timer.Reset(4 * d)
		}
	}
}
