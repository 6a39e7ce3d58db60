//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

var hasAssembly = cpu.X86.HasAVX2

//go:noescape
func rankAssembly(a *army)

//go:noescape
func chooseAssembly(attackers, defenders *army)

//go:noescape
func attackDividing(steps []step) (deaths Set)

//go:noescape
func attackMultiplying(steps []step) (deaths Set)
