package worker

import (
	"errors"
	"time"
)

func mapShared(bool) ([]byte, error) { return nil, errors.ErrUnsupported }
func takePrinted([]byte) []byte      { return nil }
func connect(int) error              { return errors.ErrUnsupported }

// CPUTime is not known here, where there is no search.
func CPUTime() time.Duration { return 0 }
