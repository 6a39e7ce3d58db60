//go:build !linux

package host

import (
	"fmt"
	"runtime"
)

// Wall fails, since only Linux has one.
func Wall(uint64) (string, error) {
	return "", fmt.Errorf("petri cannot confine a worker on %s", runtime.GOOS)
}
