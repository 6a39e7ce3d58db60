// Gen writes the assembly twin of round.go and leap.go. It reads the layout from the Go types, so run it
// again when those change.
//
// The rows of units stay in twenty registers for a whole call, and the other twelve are scratch. Code is
// chosen by the armies' sizes, through branches that go the same way until a group leaves.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// The registers that keep their meaning throughout.
var (
	base            = reg.RDI
	sizes           = [2]reg.GPPhysical{reg.R8, reg.R9}
	smaller, larger = reg.R10, reg.R11
	// missed are the lanes whose stride has failed in this round.
	missed = reg.K7
	ended  = reg.K6
)

func main() {
	asm.ConstraintExpr("!purego")
	defineConstants()
	prepare()
	fight()
	asm.Generate()
}

func loadSizes() {
	asm.Load(asm.Param("f"), base)
	for side, size := range sizes {
		asm.MOVQ(at("sizes", side), size)
	}
}

func fight() {
	asm.TEXT("fightAssembly", asm.NOSPLIT, "func(f *byte, busy uint32, rounds, longest int64)")
	loadSizes()
	asm.MOVQ(at("smaller"), smaller)
	asm.MOVQ(at("larger"), larger)
	left, longest := reg.R12, reg.R13
	asm.Load(asm.Param("rounds"), left)
	asm.Load(asm.Param("longest"), longest)
	asm.KMOVW(asm.Load(asm.Param("busy"), reg.EAX), reg.K1)
	asm.Comment("Load the busy lanes.")
	eachRow(func(side, i int) {
		asm.VBROADCASTSS(zero, units(side, i))
		asm.VMOVUPS(at("armies", side, "units", i), reg.K1, units(side, i))
	})
	asm.VMOVDQU32(sum(), at("total"))
	asm.KXORW(missed, missed, missed)

	whileLeaping := func(emit func()) {
		skip := newLabel()
		asm.TESTQ(longest, longest)
		asm.JZ(operand.LabelRef(skip))
		emit()
		asm.Label(skip)
	}
	asm.Label("round")
	whileLeaping(func() { stride(longest) })
	for side := range sizes {
		rank(side)
	}
	choose("attack")
	asm.Label("attack")
	attack()
	whileLeaping(checkStride)
	died := countRound()
	whileLeaping(func() { nextStride(died) })
	asm.DECQ(left)
	asm.JNZ(operand.LabelRef("round"))

	asm.Comment("Look at how the fights stand.")
	asm.KMOVW(ended, at("ended"))
	eachRow(func(side, i int) {
		asm.VMOVUPS(units(side, i), at("armies", side, "units", i))
		asm.VPCMPGTD_BCST(zero, units(side, i), reg.K1)
		asm.KMOVW(reg.K1, at("alive", side, i))
	})
	findHopeless()
	asm.VZEROUPPER()
	asm.RET()
}

// sum adds the rows up as integers. A positive float's bits fall as it does, and twenty
// of them never fall by 2^32 together, so the sum changes exactly if a unit dies.
func sum() reg.VecPhysical {
	for side := range sizes {
		asm.VPXORD(z(side), z(side), z(side))
	}
	eachRow(func(side, i int) { asm.VPADDD(units(side, i), z(side), z(side)) })
	asm.VPADDD(z(1), z(0), z(0))
	return z(0)
}

// countRound returns the lanes in which a unit died.
func countRound() reg.OpmaskPhysical {
	asm.Comment("Count the round where a unit died.")
	const notEqual = operand.U8(4)
	died, total, rounds := reg.K1, sum(), z(1)
	asm.VPCMPD(notEqual, at("total"), total, died)
	asm.VMOVDQU32(total, at("total"))
	asm.VMOVDQU32(at("rounds"), rounds)
	asm.VPADDD(at("strides"), rounds, died, rounds)
	asm.VPADDD_BCST(one, rounds, died, rounds)
	asm.VMOVDQU32(rounds, at("rounds"))
	asm.KXNORW(died, missed, ended) // a lane that has missed has had no death
	return died
}

// findHopeless is the end of look, in round.go.
func findHopeless() {
	asm.Comment("Find the lanes in which an infection group is safe.")
	unroll(sizes[0], 1, func(i int) {
		asm.VPMAXSD_BCST(zero, units(0, i), units(0, i))
		asm.VSUBPS_BCST(zero, units(0, i), units(0, i))
	})
	const less = operand.U8(1)
	hopeless, most, hit := reg.K2, z(0), z(1)
	asm.KXORW(hopeless, hopeless, hopeless)
	rates, alive := pointTo(reg.RSI, at("immuneRates")), pointTo(reg.RDX, at("alive", 1))
	repeat(sizes[1], func() {
		asm.VPXORD(most, most, most)
		unroll(sizes[0], 1, func(i int) {
			asm.VMULPS(rates.Offset(i*fused.MaxGroups*rowBytes), units(0, i), hit)
			asm.VPMAXSD(hit, most, most)
		})
		asm.KMOVW(alive, reg.K1)
		asm.VCMPPS_BCST(less, oneFloat, most, reg.K1, reg.K1)
		asm.KORW(reg.K1, hopeless, hopeless)
		advance(rates, rowBytes)
		advance(alive, 2)
	})
	asm.KMOVW(hopeless, at("hopeless"))
}
