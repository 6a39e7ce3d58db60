package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// attack emits the loop over the steps, and ORs all its kills together. It turns
// damage into kills by applying divide to it and a field of the slot, which is
// also its label.
func attack(allKills reg.VecVirtual, divisor string, divide func(divisor, damage, kills operand.Op)) {
	asm.Label(divisor)
	step, left := asm.Load(asm.Param("steps").Base(), asm.GP64()), asm.Load(asm.Param("steps").Len(), asm.GP64())

	asm.Label(divisor + "Step")
	asm.Comment("Skip the step unless it has some lane's attacker. A bid has its top bit set, which a shuffle turns into 0.")
	defender, chosenBy, factor := asm.GP64(), asm.YMM(), asm.YMM()
	asm.MOVQ(field(stepType, step, "defender"), defender)
	asm.VPMOVZXBW(slot(defender, 0, "attacker"), chosenBy)
	asm.VBROADCASTI128(field(stepType, step, "factors"), factor)
	asm.VPSHUFB(chosenBy, factor, factor)
	asm.VPTEST(factor, factor)
	asm.JZ(operand.LabelRef(divisor + "Next"))

	asm.Comment("Fetch each lane's attacker. A lane with none here gets the first, at a factor of 0.")
	attacker, count := asm.GP64(), asm.GP64()
	asm.MOVQ(field(stepType, step, "attackers"), attacker)
	asm.MOVQ(field(stepType, step, "attackers").Offset(sliceLength), count)
	units, hit := load(slot(attacker, 0, "units")), load(slot(attacker, 0, "damage"))
	unroll(count, func(a int) {
		if a == 0 {
			return
		}
		isAttacker := asm.YMM()
		asm.VPCMPEQW(slot(attacker, a, "id"), chosenBy, isAttacker)
		asm.VPBLENDVB(isAttacker, slot(attacker, a, "units"), units, units)
		asm.VPBLENDVB(isAttacker, slot(attacker, a, "damage"), hit, hit)
	})

	asm.Comment("Widen the damage to 32 bits, divide, and narrow again with saturation.")
	low, high, halves := asm.YMM(), asm.YMM(), [2]reg.VecVirtual{asm.YMM(), asm.YMM()}
	asm.VPMULLW(factor, hit, hit)
	asm.VPMULLW(hit, units, low)
	asm.VPMULHUW(hit, units, high)
	asm.VPUNPCKLWD(high, low, halves[0])
	asm.VPUNPCKHWD(high, low, halves[1])
	for _, half := range halves {
		asm.VCVTDQ2PS(half, half)
		divide(slot(defender, 0, divisor), half, half)
		asm.VCVTTPS2DQ(half, half)
	}
	kills, survivors := asm.YMM(), load(slot(defender, 0, "units"))
	asm.VPACKUSDW(halves[1], halves[0], kills)
	asm.VPSUBUSW(kills, survivors, survivors)
	asm.VMOVDQU(survivors, slot(defender, 0, "units"))
	asm.VPOR(kills, allKills, allKills)
	asm.Label(divisor + "Next")
	asm.ADDQ(operand.U8(stepType.Size()), step)
	asm.DECQ(left)
	asm.JNZ(operand.LabelRef(divisor + "Step"))
}
