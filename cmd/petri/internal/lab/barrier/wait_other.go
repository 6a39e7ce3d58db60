//go:build !linux

package barrier

func petriWait(uint32) {}
