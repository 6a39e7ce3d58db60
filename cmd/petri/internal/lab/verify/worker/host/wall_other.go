//go:build !linux && !darwin

package host

import (
	"fmt"
	"runtime"
)

// Wall fails, since only Linux and macOS have one.
func Wall(uint64) (string, error) {
	return "", fmt.Errorf("petri cannot confine a worker on %s", runtime.GOOS)
}
