//go:build !amd64 || purego

package lanes

var assembly kernel
