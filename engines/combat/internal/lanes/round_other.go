//go:build !amd64 || purego

package lanes

const hasAssembly = false

func rankAssembly(*Batch) Set        { panic("lanes: no assembly in this build") }
func attackAssembly(*Batch, Set) Set { panic("lanes: no assembly in this build") }
