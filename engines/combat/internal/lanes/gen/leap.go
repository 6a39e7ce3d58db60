package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func whileLeaping(f reg.Register, end string, emit func()) {
	asm.CMPB(field(fieldType, f, "leaping"), operand.U8(0))
	asm.JEQ(operand.LabelRef(end))
	emit()
	asm.Label(end)
}

// eachSlot gives body the addresses of a slot's fields.
func eachSlot(f reg.Register, body func(at func(name string) operand.Mem)) {
	for side := range 2 {
		a, size := army{f, side}, asm.GP64()
		asm.MOVQ(a.field("size"), size)
		unroll(size, func(i int) { body(func(name string) operand.Mem { return a.slot(i, name) }) })
	}
}

func stride(f reg.Register) {
	asm.Comment("Take each lane's stride.")
	strides, overflow := load(field(fieldType, f, "strides")), zero()
	eachSlot(f, func(at func(string) operand.Mem) {
		units, lost := load(at("units")), asm.YMM()
		asm.VMOVDQU(units, at("before"))
		asm.VPMULHUW(at("losses"), strides, lost)
		asm.VPOR(lost, overflow, overflow)
		asm.VPMULLW(at("losses"), strides, lost)
		asm.VPSUBUSW(lost, units, units)
		asm.VMOVDQU(units, at("units"))
		asm.VMOVDQU(units, at("moved"))
	})
	asm.VMOVDQU(overflow, field(fieldType, f, "overflow"))
}

// checkStride also gives kills to a lane that goes back, since its fight is not over.
func checkStride(f reg.Register, kills reg.VecVirtual, longest operand.Mem) {
	asm.Comment("Keep a stride if its round had the same ranking and the same losses, and else go back.")
	strides, differences := load(field(fieldType, f, "strides")), load(field(fieldType, f, "overflow"))
	none, ordinary := zero(), asm.YMM()
	asm.VPCMPEQW(none, strides, ordinary)
	compare := func(now reg.VecVirtual, kept operand.Mem) {
		asm.VPXOR(kept, now, now)
		asm.VPOR(now, differences, differences)
		asm.VPAND(ordinary, now, now)
		asm.VPXOR(kept, now, now)
		asm.VMOVDQU(now, kept)
	}
	eachSlot(f, func(at func(string) operand.Mem) {
		lost := load(at("moved"))
		asm.VPSUBW(at("units"), lost, lost)
		compare(lost, at("losses"))
		compare(load(at("bid")), at("steady"))
	})
	alike, missed := asm.YMM(), asm.YMM()
	asm.VPCMPEQW(none, differences, alike)
	asm.VPOR(alike, ordinary, missed)
	asm.VPCMPEQW(none, missed, missed)
	eachSlot(f, func(at func(string) operand.Mem) {
		units := asm.YMM()
		asm.VPAND(at("before"), missed, units)
		asm.VPMAXUW(at("units"), units, units)
		asm.VMOVDQU(units, at("units"))
	})
	skips := asm.YMM()
	asm.VPOR(missed, strides, skips)
	asm.VPADDW(field(fieldType, f, "skips"), skips, skips)
	asm.VMOVDQU(skips, field(fieldType, f, "skips"))

	asm.Comment("Double the stride where the rounds were alike and had a death, and else halve it.")
	grows, doubled := asm.YMM(), asm.YMM()
	asm.VPCMPEQW(none, kills, grows)
	asm.VPANDN(alike, grows, grows)
	asm.VPADDW(strides, strides, doubled)
	asm.VPSUBW(grows, doubled, doubled)
	asm.VPSRLW(operand.U8(1), strides, strides)
	asm.VPBLENDVB(grows, doubled, strides, strides)
	asm.VPMINUW(longest, strides, strides)
	asm.VMOVDQU(strides, field(fieldType, f, "strides"))
	asm.VPOR(missed, kills, kills)
}
