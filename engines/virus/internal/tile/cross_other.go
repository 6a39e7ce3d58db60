//go:build !amd64 || purego

package tile

const hasAssembly = false

var crossAssembly = crossPortable
