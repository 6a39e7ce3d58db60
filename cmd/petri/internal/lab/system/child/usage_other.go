//go:build !linux

package child

import "os"

// Only duets need it, and only Linux has those.
func peakMemory(*os.ProcessState) int64 { return 0 }
