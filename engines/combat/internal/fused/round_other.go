//go:build !amd64 || purego

package fused

var assembly kernel
