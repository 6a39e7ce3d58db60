package main

import (
	"os"
	"syscall"
	"time"
)

func peak(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss }

// Here petri kills only the process group.
func adoptOrphans() {}
func killOrphans()  {}

// watchQueue knows nothing here.
func watchQueue(int, time.Time) func() float64 { return func() float64 { return 0 } }
