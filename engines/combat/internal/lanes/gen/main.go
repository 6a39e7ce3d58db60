// Gen writes the assembly twins of rank, choose and attack in round.go, each for
// all lanes at once. It reads the layout from the Go types, so run it again when
// those change.
//
// Loops over groups are unrolled, so that each group can have a register, and
// leave early at the army's size. A comparison that holds gives -1.
package main

import (
	"fmt"
	"reflect"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/lanes"
)

var (
	armyType = fieldOf(reflect.TypeFor[lanes.Batch](), "armies").Type.Elem().Elem()
	slotType = fieldOf(armyType, "slots").Type.Elem()
	stepType = fieldOf(reflect.TypeFor[lanes.Batch](), "steps").Type.Elem()
)

func main() {
	asm.ConstraintExpr("!purego")
	topRank, flags, noBid, signBit := constant("topRank", lanes.TopRank), constant("flags", lanes.Flags), constant("noBid", lanes.NoBid), constant("signBit", 0x8000)
	minusOne := constant("minusOne", 0xffff)
	rank(topRank, signBit, minusOne)
	choose(topRank, flags, noBid, minusOne)
	attack("attackDividing", "hitPoints", func(h, damage, kills operand.Op) { asm.VDIVPS(h, damage, kills) })
	attack("attackMultiplying", "reciprocal", func(r, damage, kills operand.Op) { asm.VMULPS(r, damage, kills) })
	asm.Generate()
}

// constant defines a row with the same number in every lane.
func constant(name string, value uint64) operand.Mem {
	row := asm.GLOBL(name, asm.RODATA|asm.NOPTR)
	for offset := 0; offset < 2*lanes.Count; offset += 8 {
		asm.DATA(offset, operand.U64(value*0x0001_0001_0001_0001))
	}
	return row
}

func fieldOf(t reflect.Type, name string) reflect.StructField {
	f, ok := t.FieldByName(name)
	if !ok {
		panic("no field " + name)
	}
	return f
}

func field(t reflect.Type, base reg.Register, name string) operand.Mem {
	return operand.Mem{Base: base, Disp: int(fieldOf(t, name).Offset)}
}

// slot addresses a field of the ith slot after base. An army starts with its slots.
func slot(base reg.Register, i int, name string) operand.Mem {
	return field(slotType, base, name).Offset(i * int(slotType.Size()))
}

func load(from operand.Mem) reg.VecVirtual {
	row := asm.YMM()
	asm.VMOVDQU(from, row)
	return row
}

func zero() reg.VecVirtual {
	row := asm.YMM()
	asm.VPXOR(row, row, row)
	return row
}

func armyParam(name string) (base, size reg.Register) {
	base, size = asm.Load(asm.Param(name), asm.GP64()), asm.GP64()
	asm.MOVQ(field(armyType, base, "size"), size)
	return base, size
}

var labels int

// unroll emits body for each of the first size groups; there is at least one.
func unroll(size reg.Register, body func(i int)) {
	labels++
	done := fmt.Sprint("done", labels)
	for i := range lanes.MaxGroups {
		if i > 0 {
			asm.CMPQ(size, operand.U8(i))
			asm.JEQ(operand.LabelRef(done))
		}
		body(i)
	}
	asm.Label(done)
}

func rank(topRank, signBit, minusOne operand.Mem) {
	asm.TEXT("rankAssembly", asm.NOSPLIT, "func(a *byte)")
	a, size := armyParam("a")
	start := load(topRank)
	var ranks [lanes.MaxGroups]reg.VecVirtual
	for i := range ranks {
		ranks[i] = zero()
	}
	unroll(size, func(i int) {
		asm.Commentf("Group %d. Its power is two words; the low one is biased, to compare as unsigned.", i)
		low, high := load(slot(a, i, "units")), asm.YMM()
		asm.VMOVDQU(low, slot(a, i, "striking"))
		asm.VPMULHUW(slot(a, i, "damage"), low, high)
		asm.VPMULLW(slot(a, i, "damage"), low, low)
		asm.VPXOR(signBit, low, low)
		asm.VMOVDQU(high, slot(a, i, "powerHigh"))
		asm.VMOVDQU(low, slot(a, i, "powerLow"))
		asm.VMOVDQU(start, ranks[i])
		asm.VPADDW(minusOne, start, start)
		for j := range i {
			outpowers := asm.YMM()
			asm.VPCMPGTW(slot(a, j, "powerLow"), low, outpowers)
			asm.VPSUBW(outpowers, high, outpowers)
			asm.VPCMPGTW(slot(a, j, "powerHigh"), outpowers, outpowers)
			asm.VPSUBW(outpowers, ranks[i], ranks[i])
			asm.VPADDW(outpowers, ranks[j], ranks[j])
		}
	})
	unroll(size, func(i int) { asm.VMOVDQU(ranks[i], slot(a, i, "rank")) })
	asm.VZEROUPPER()
	asm.RET()
}

func choose(topRank, flags, noBid, minusOne operand.Mem) {
	asm.TEXT("chooseAssembly", asm.NOSPLIT, "func(attackers, defenders *byte)")
	attackers, attackerCount := armyParam("attackers")
	defenders, defenderCount := armyParam("defenders")
	var bids [lanes.MaxGroups]reg.VecVirtual
	for d := range bids {
		bids[d] = zero()
	}
	unroll(defenderCount, func(d int) {
		asm.VPCMPEQW(slot(defenders, d, "units"), bids[d], bids[d])
		asm.VPANDN(slot(defenders, d, "rank"), bids[d], bids[d])
	})
	turn, left := load(topRank), asm.GP64()
	asm.MOVQ(attackerCount, left)

	asm.Label("pick")
	asm.Comment("Find the attacker whose turn it is.")
	id := zero()
	unroll(attackerCount, func(a int) {
		isTurn := asm.YMM()
		asm.VPCMPEQW(slot(attackers, a, "rank"), turn, isTurn)
		asm.VPBLENDVB(isTurn, slot(attackers, a, "id"), id, id)
	})
	asm.Comment("Find the best bid that appeals to it.")
	best := load(noBid)
	unroll(defenderCount, func(d int) {
		offer := load(slot(defenders, d, "appeal"))
		asm.VPSHUFB(id, offer, offer)
		asm.VPAND(bids[d], offer, offer)
		asm.VPMAXUW(offer, best, best)
	})
	asm.Comment("Put its id in place of that bid.")
	asm.VPOR(flags, best, best)
	unroll(defenderCount, func(d int) {
		chosen := asm.YMM()
		asm.VPCMPEQW(bids[d], best, chosen)
		asm.VPBLENDVB(chosen, id, bids[d], bids[d])
	})
	asm.VPADDW(minusOne, turn, turn)
	asm.DECQ(left)
	asm.JNZ(operand.LabelRef("pick"))

	asm.Comment("Look up each attacker's damage. A bid has its top bit set, which a shuffle turns into 0.")
	damageLow, damageHigh := load(field(armyType, attackers, "damageLow")), load(field(armyType, attackers, "damageHigh"))
	unroll(defenderCount, func(d int) {
		hit, high, factor := asm.YMM(), asm.YMM(), load(slot(defenders, d, "appeal"))
		asm.VMOVDQU(bids[d], slot(defenders, d, "attacker"))
		asm.VPSHUFB(bids[d], damageLow, hit)
		asm.VPSHUFB(bids[d], damageHigh, high)
		asm.VPSHUFB(bids[d], factor, factor)
		asm.VPSLLW(operand.U8(8), high, high)
		asm.VPSRLW(operand.U8(6), factor, factor)
		asm.VPADDW(field(armyType, attackers, "boost"), hit, hit)
		asm.VPADDW(high, hit, hit)
		asm.VPMULLW(factor, hit, hit)
		asm.VMOVDQU(hit, slot(defenders, d, "hit"))
	})
	asm.VZEROUPPER()
	asm.RET()
}

// attack turns damage into kills by applying divide to it and a field of the slot.
func attack(name, divisor string, divide func(divisor, damage, kills operand.Op)) {
	asm.TEXT(name, asm.NOSPLIT, "func(steps []byte) (deaths uint32)")
	step, left := asm.Load(asm.Param("steps").Base(), asm.GP64()), asm.Load(asm.Param("steps").Len(), asm.GP64())
	allKills := zero()

	asm.Label("step")
	defender, attacker, count, also := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	asm.MOVQ(field(stepType, step, "defender"), defender)
	asm.MOVQ(field(stepType, step, "attackers"), attacker)
	asm.MOVQ(field(stepType, step, "attackers").Offset(8), count)
	asm.MOVQ(field(stepType, step, "also"), also)
	chosenBy, units := load(slot(defender, 0, "attacker")), zero()
	unroll(count, func(a int) {
		isAttacker := asm.YMM()
		asm.VPCMPEQW(slot(attacker, a, "id"), chosenBy, isAttacker)
		asm.VPBLENDVB(isAttacker, slot(attacker, a, "striking"), units, units)
	})
	asm.Comment("Widen the damage to 32 bits, divide, and narrow again with saturation.")
	low, high, halves := asm.YMM(), asm.YMM(), [2]reg.VecVirtual{asm.YMM(), asm.YMM()}
	asm.VPMULLW(slot(defender, 0, "hit"), units, low)
	asm.VPMULHUW(slot(defender, 0, "hit"), units, high)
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
	asm.VMOVDQU(survivors, operand.Mem{Base: also})
	asm.VMOVDQU(survivors, slot(defender, 0, "units"))
	asm.VPOR(kills, allKills, allKills)
	asm.ADDQ(operand.U8(stepType.Size()), step)
	asm.DECQ(left)
	asm.JNZ(operand.LabelRef("step"))

	upper, deaths := asm.XMM(), asm.GP32()
	asm.VPCMPEQW(zero(), allKills, allKills)
	asm.VEXTRACTI128(operand.U8(1), allKills, upper)
	asm.VPACKSSWB(upper, allKills.AsX(), upper)
	asm.VPMOVMSKB(upper, deaths)
	asm.XORL(operand.U32(1<<lanes.Count-1), deaths)
	asm.VZEROUPPER()
	asm.Store(deaths, asm.Return("deaths"))
	asm.RET()
}
