//go:build !linux

package verify

import (
	"fmt"
	"runtime"
)

func wallSetting(uint64) (string, error) {
	return "", fmt.Errorf("petri cannot confine a worker on %s", runtime.GOOS)
}
