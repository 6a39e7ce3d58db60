package child

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Package time reads a clock here that may stand still for longer than a solve takes.
var (
	kernel32       = windows.NewLazySystemDLL("kernel32.dll")
	counter        = kernel32.NewProc("QueryPerformanceCounter")
	ticksPerSecond = query(kernel32.NewProc("QueryPerformanceFrequency"))
)

func query(p *windows.LazyProc) (ticks int64) {
	p.Call(uintptr(unsafe.Pointer(&ticks))) // neither can fail on any Windows that runs Go
	return ticks
}

func now() time.Duration {
	ticks := query(counter)
	return time.Duration(ticks/ticksPerSecond)*time.Second + time.Duration(ticks%ticksPerSecond*1e9/ticksPerSecond)
}
