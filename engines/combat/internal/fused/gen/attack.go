package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// attack has a block for each slot, and goes through them in the order of the sequence.
func attack() {
	asm.Comment("Attack.")
	next, turn := pointTo(reg.RSI, at("sequence")), reg.RAX
	again, done := newLabel(), newLabel()
	asm.Label(again)
	asm.MOVBQZX(next, turn)
	asm.INCQ(next.Base)
	asm.CMPQ(turn, operand.U8(fused.End))
	asm.JEQ(operand.LabelRef(done))
	branch(turn, 0, fused.End-1, again, func(n int) { blows(n/fused.MaxGroups, n%fused.MaxGroups) })
	asm.Label(done)
}

func blows(side, attacker int) {
	strength, rate := z(0), z(1)
	asm.VPMAXSD_BCST(zero, units(side, attacker), strength)
	asm.VSUBPS_BCST(zero, strength, strength)
	unroll(sizes[1-side], 1, func(defender int) {
		asm.KMOVW(at("targeted", attacker, defender, side), reg.K1)
		if side == 0 {
			asm.VMOVUPS(at("immuneRates", attacker, defender), rate)
		} else {
			asm.VBROADCASTSS(at("infectionRates", attacker, defender), rate)
		}
		asm.VFNMADD231PS_RU_SAE(rate, strength, reg.K1, units(1-side, defender))
	})
}

// prepare is the one in round.go.
func prepare() {
	asm.TEXT("prepareAssembly", asm.NOSPLIT, "func(f *byte, first float32)")
	loadSizes()
	boosts, damage, rate, hitPoints, empty := z(0), z(1), z(2), z(3), z(4)
	asm.VBROADCASTSS(asm.Load(asm.Param("first"), reg.X0), boosts)
	asm.VADDPS(laneNumbers, boosts, boosts)
	asm.VBROADCASTSS(zero, empty)
	for side, size := range sizes {
		// These step by a float, by a row, and by an attacker's rates.
		slot, row, rates := pointTo(reg.RSI, at()), pointTo(reg.RDX, at()), pointTo(reg.RAX, at("immuneRates"))
		of := func(pointer operand.Mem, path ...any) operand.Mem { return pointer.Offset(at(path...).Disp) }
		repeat(size, func() {
			asm.VADDPS_BCST(of(slot, "musters", side, "units"), empty, rate)
			asm.VMOVUPS(rate, of(row, "armies", side, "units"))
			asm.VBROADCASTSS(of(slot, "musters", side, "damage"), damage)
			if side == 0 {
				asm.VADDPS(boosts, damage, damage)
			}
			asm.VMOVUPS(damage, of(row, "armies", side, "damage"))
			asm.VBROADCASTSS(powerBase, rate)
			asm.VFNMADD231PS(damage, empty, rate)
			asm.VMOVUPS(rate, of(row, "armies", side, "offset"))
			if side == 0 {
				unroll(sizes[1], 1, func(defender int) {
					asm.VMULPS_BCST(of(row, "musters", 0, "factors", 0, defender), damage, rate)
					asm.VBROADCASTSS(at("musters", 1, "hitPoints", defender), hitPoints)
					asm.VDIVPS_RU_SAE(hitPoints, rate, rate)
					asm.VMOVUPS(rate, rates.Offset(defender*rowBytes))
				})
				advance(rates, fused.MaxGroups*rowBytes)
			} else {
				asm.VMULPS(of(row, "musters", 1, "factors"), damage, rate)
				asm.VMOVUPS(at("musters", 0, "hitPoints"), hitPoints)
				asm.VDIVPS_RU_SAE(hitPoints, rate, rate)
				asm.VMOVUPS(rate, of(row, "infectionRates"))
			}
			advance(slot, 4)
			advance(row, rowBytes)
		})
	}
	asm.VZEROUPPER()
	asm.RET()
}
