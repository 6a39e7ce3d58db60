//go:build !linux

package harness

// This file also becomes a part of package testing. Only Linux has duets, and only they need these.

func petriWait(uint32) {}

//lint:ignore U1000 the hooks in package testing call it
func petriRest() {}

type petriMeter struct{}

func petriReadMeter() petriMeter { return petriMeter{} }

func (petriMeter) since(int) (cores, queued float64, peak int64, serial bool) { return 0, 0, 0, false }

//lint:ignore U1000 the hooks in package testing call it
func petriInDuet() bool { return false }
