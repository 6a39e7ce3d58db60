//go:build !amd64 || purego

package lanes

const hasAssembly = false

func rankAssembly(*army)           { panic("lanes: no assembly in this build") }
func chooseAssembly(_, _ *army)    { panic("lanes: no assembly in this build") }
func attackDividing([]step) Set    { panic("lanes: no assembly in this build") }
func attackMultiplying([]step) Set { panic("lanes: no assembly in this build") }
