//go:build !linux && !darwin

package worker

import (
	"errors"
	"os"
)

// Confine fails if a wall was asked for.
func Confine() error {
	if os.Getenv(WallVariable) != "" {
		return errors.New("only Linux and macOS can confine it")
	}
	return nil
}
