package main

// While lanes leap, the field keeps the units from before the stride, to go back to.

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// alike are the lanes whose round has matched their last ordinary one.
var alike = reg.K5

func stride(longest reg.GPPhysical) {
	asm.Comment("Take each lane's stride.")
	strides := z(0)
	asm.VPBROADCASTD(longest.As32(), strides)
	asm.VPMINSD(at("strides"), strides, strides)
	asm.VMOVDQU32(strides, at("strides"))
	asm.VCVTDQ2PS(strides, strides)
	eachRow(func(side, i int) {
		asm.VMOVUPS(units(side, i), at("armies", side, "units", i))
		asm.VFNMADD231PS(at("armies", side, "losses", i), strides, units(side, i))
	})
}

func checkStride() {
	asm.Comment("Keep a stride if its round had the same ranking and the same losses, and else go back.")
	strides, rounds, differences, expected := z(0), z(1), z(2), z(3)
	ordinary := reg.K1
	asm.VMOVDQU32(at("strides"), strides)
	asm.VPTESTNMD(strides, strides, ordinary)
	asm.VPADDD_BCST(one, strides, rounds)
	asm.VCVTDQ2PS(rounds, rounds)
	sameRanking(ordinary)
	asm.VPXORD(differences, differences, differences)
	eachRow(func(side, i int) {
		asm.VMOVUPS(at("armies", side, "units", i), expected)
		asm.VFNMADD231PS(at("armies", side, "losses", i), rounds, expected)
		asm.VPTERNLOGD(orWithXor, units(side, i), expected, differences)
	})
	asm.VPTESTNMD(differences, differences, alike, alike)
	asm.KORW(ordinary, alike, missed)
	asm.KNOTW(missed, missed)
	before, losses := z(0), z(1)
	eachRow(func(side, i int) {
		asm.VMOVUPS(at("armies", side, "units", i), before)
		asm.VMOVUPS(at("armies", side, "losses", i), losses)
		asm.VSUBPS(units(side, i), before, ordinary, losses)
		asm.VMOVUPS(losses, at("armies", side, "losses", i))
		asm.VMOVAPS(before, missed, units(side, i))
	})
}

// sameRanking sets alike by the ranking alone. An ordinary round's becomes the one to match.
func sameRanking(ordinary reg.OpmaskPhysical) {
	changes, tags, both := y(2), y(3), reg.K2
	asm.KUNPCKWD(ordinary, ordinary, both)
	asm.VPXOR(changes, changes, changes)
	unroll(larger, 1, func(rank int) {
		asm.VMOVDQU(at("order", rank), tags)
		asm.VPTERNLOGD(orWithXor, at("steady", rank), tags, changes)
		asm.VMOVDQU8(tags, both, at("steady", rank))
	})
	asm.VPTESTNMB(changes, changes, alike)
	asm.KSHIFTRD(operand.U8(fused.Count), alike, both)
	asm.KANDW(both, alike, alike)
}

func nextStride(died reg.OpmaskPhysical) {
	last, next := z(0), z(1)
	asm.KANDW(died, alike, alike)
	asm.VMOVDQU32(at("strides"), last)
	asm.VPSRLD(operand.U8(1), last, next)
	asm.VPADDD(last, last, last)
	asm.VPADDD_BCST(one, last, alike, next)
	asm.VMOVDQU32(next, at("strides"))
}
