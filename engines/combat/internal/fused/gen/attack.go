package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// attack has a block for each slot, and goes through them in the order of the sequence. A block runs on
// into its army's next, unless it is the other army's turn.
func attack() {
	asm.Comment("Attack.")
	next, turn := pointTo(reg.RSI, at("sequence")), reg.RAX
	var blocks [fused.End + 1]string
	for n := range blocks {
		blocks[n] = newLabel()
	}
	sides := [2]string{newLabel(), newLabel()}
	asm.MOVBQZX(next, turn)
	asm.CMPQ(turn, operand.U8(0))
	asm.JNE(operand.LabelRef(blocks[fused.MaxGroups]))
	for n := range fused.End {
		side := n / fused.MaxGroups
		asm.Label(blocks[n])
		asm.INCQ(next.Base)
		asm.MOVBQZX(next, turn)
		blows(side, n%fused.MaxGroups)
		asm.CMPQ(turn, operand.U8(n+1))
		asm.JNE(operand.LabelRef(sides[1-side]))
	}
	asm.JMP(operand.LabelRef(blocks[fused.End]))
	for side, label := range sides {
		asm.Label(label)
		first := side * fused.MaxGroups
		search(turn, first, blocks[first:first+fused.MaxGroups], blocks[fused.End])
	}
	asm.Label(blocks[fused.End])
}

// search goes to the label of a value. The labels are for values from first upward, and beyond is for any greater one.
func search(value reg.Register, first int, labels []string, beyond string) {
	if len(labels) == 0 {
		asm.JMP(operand.LabelRef(beyond))
		return
	}
	middle, upper := (len(labels)-1)/2, newLabel()
	asm.CMPQ(value, operand.U8(first+middle))
	asm.JEQ(operand.LabelRef(labels[middle]))
	if middle > 0 {
		asm.JGT(operand.LabelRef(upper))
		search(value, first, labels[:middle], beyond)
		asm.Label(upper)
	}
	search(value, first+middle+1, labels[middle+1:], beyond)
}

func blows(side, attacker int) {
	strength, rate := z(0), z(1)
	asm.VPMAXSD_BCST(zero, units(side, attacker), strength)
	asm.VSUBPS_BCST(zero, strength, strength)
	asm.VPBROADCASTD(ids.Offset(4*attacker), x(2))
	unroll(sizes[1-side], 1, func(defender int) {
		asm.VPCMPEQB(at("chosenBy", defender, side), x(2), reg.K1)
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
