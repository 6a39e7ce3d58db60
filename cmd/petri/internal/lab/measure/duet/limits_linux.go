package duet

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"
)

// limits are what the machine and the control groups leave to this process.
type limits struct {
	// cores is the quota in whole cores, and at least 1. GOMAXPROCS will not do:
	// it rounds up, and to no less than 2.
	cores  int
	memory int64
}

func readLimits(root fs.FS) limits {
	l := limits{cores: math.MaxInt, memory: math.MaxInt64}
	info, _ := fs.ReadFile(root, "proc/meminfo")
	if _, rest, found := strings.Cut(string(info), "MemAvailable:"); found {
		fmt.Sscan(rest, &l.memory)
		l.memory <<= 10
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		// A line is "ID:CONTROLLERS:PATH". Version 2 names no controllers.
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		// Every group above this one limits it too.
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			l.narrow(root, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
	return l
}

// narrow reads the files of both versions. No limit is "max" or -1.
func (l *limits) narrow(root fs.FS, group string) {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, path.Join(group, name))
		return string(text) + " "
	}
	var quota, period, memory int64
	fmt.Sscan(read("cpu.max")+read("cpu.cfs_quota_us")+read("cpu.cfs_period_us"), &quota, &period)
	if quota > 0 && period > 0 {
		l.cores = min(l.cores, max(1, int(quota/period)))
	}
	fmt.Sscan(read("memory.max")+read("memory.limit_in_bytes"), &memory)
	if memory > 0 {
		l.memory = min(l.memory, memory)
	}
}
