//go:build !windows

package child

import "time"

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }
