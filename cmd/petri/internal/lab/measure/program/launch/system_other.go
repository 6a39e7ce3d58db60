//go:build !linux && !darwin

package main

import (
	"os"
	"time"
)

// peak is not known here.
func peak(*os.ProcessState) int64 { return 0 }

// Here petri kills the process group, or the job.
func adoptOrphans() {}
func killOrphans()  {}

// watchQueue knows nothing here.
func watchQueue(int, time.Time) func() float64 { return func() float64 { return 0 } }
