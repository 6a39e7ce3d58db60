package main

import (
	"os"
	"syscall"
)

func peak(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss }

// Here petri kills only the process group.
func adoptOrphans() {}
func killOrphans()  {}
