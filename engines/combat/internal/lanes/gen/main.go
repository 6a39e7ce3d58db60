// Gen writes the assembly twins of Batch.rank and Batch.attack. It reads the
// layout from the Go types, so run it again when those change.
package main

import (
	"math/bits"
	"reflect"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/lanes"
)

const (
	groups  = lanes.MaxGroups
	rowSize = 4 * lanes.Count
)

var (
	batchType  = reflect.TypeFor[lanes.Batch]()
	plansType  = fieldOf(batchType, "plans").Type
	strikeType = fieldOf(batchType, "strikes").Type.Elem()
)

func main() {
	asm.ConstraintExpr("!purego")
	rank()
	attack()
	asm.Generate()
}

func fieldOf(t reflect.Type, name string) reflect.StructField {
	f, ok := t.FieldByName(name)
	if !ok {
		panic("no field " + name)
	}
	return f
}

func offset(t reflect.Type, name string) int { return int(fieldOf(t, name).Offset) }

// field addresses a field of the Batch at base.
func field(name string, base reg.Register) operand.Mem {
	return operand.Mem{Base: base, Disp: offset(batchType, name)}
}

func rank() {
	asm.TEXT("rankAssembly", asm.NOSPLIT, "func(b *byte) (stalled uint32)")
	b := asm.Load(asm.Param("b"), asm.GP64())
	zero, total := asm.YMM(), asm.YMM()
	asm.VPXOR(zero, zero, zero)
	asm.VPXOR(total, total, total)
	for side := range 2 {
		key := asm.YMM()
		asm.VMOVDQU(field("unarmed", b), key)
		var powers []reg.VecVirtual
		for group := range groups {
			asm.Commentf("Side %d, group %d. A comparison that holds gives -1.", side, group)
			row := (side*groups + group) * rowSize
			power, digit := asm.YMM(), asm.YMM()
			asm.VMOVDQU(field("units", b).Offset(row), power)
			asm.VPADDD(power, total, total)
			asm.VPCMPGTD(zero, power, digit)
			asm.VPMULLD(field("damage", b).Offset(row), power, power)
			for _, earlier := range powers {
				outpowers := asm.YMM()
				asm.VPCMPGTD(earlier, power, outpowers)
				asm.VPADDD(outpowers, digit, digit)
			}
			asm.VPSLLD(operand.U8(bits.Len(uint(group+1))), key, key)
			asm.VPSUBD(digit, key, key)
			powers = append(powers, power)
		}
		asm.VMOVDQU(key, field("keys", b).Offset(side*rowSize))
	}
	same, stalled := asm.YMM(), asm.GP32()
	asm.VPCMPEQD(field("total", b), total, same)
	asm.VMOVDQU(total, field("total", b))
	asm.VMOVMSKPS(same, stalled)
	asm.VZEROUPPER()
	asm.Store(stalled, asm.Return("stalled"))
	asm.RET()
}

func attack() {
	asm.TEXT("attackAssembly", asm.NOSPLIT, "func(b *byte, set uint32) (missed uint32)")
	b := asm.Load(asm.Param("b"), asm.GP64())
	set := asm.Load(asm.Param("set"), asm.GP32())
	missed, hash := asm.GP32(), asm.GP64()
	asm.XORL(missed, missed)
	asm.MOVQ(operand.U64(lanes.KeyHash), hash)
	asm.TESTL(set, set)
	asm.JZ(operand.LabelRef("done"))

	asm.Label("lane")
	lane, column, key, plan := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	asm.TZCNTL(set, lane.As32())
	asm.LEAQ(operand.Mem{Base: b, Index: lane, Scale: 4}, column)
	asm.MOVL(field("keys", column).Offset(rowSize), key.As32())
	asm.MOVL(field("keys", column), plan.As32())
	asm.SHLQ(operand.U8(32), key)
	asm.ORQ(plan, key)
	asm.MOVQ(key, plan)
	asm.IMULQ(hash, plan)
	asm.SHRQ(operand.U8(64-bits.Len(uint(plansType.Len()-1))), plan)
	asm.SHLQ(operand.U8(6), plan)
	asm.CMPQ(key, operand.Mem{Base: b, Index: plan, Scale: 1})
	asm.JEQ(operand.LabelRef("found"))
	asm.XORQ(operand.U8(64), plan)
	asm.CMPQ(key, operand.Mem{Base: b, Index: plan, Scale: 1})
	asm.JEQ(operand.LabelRef("found"))
	asm.BTSL(lane.As32(), missed)
	asm.JMP(operand.LabelRef("next"))

	asm.Label("found")
	asm.ADDQ(b, plan)
	asm.Label("strike")
	strike, attacker, defender, kills := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	asm.MOVWLZX(operand.Mem{Base: plan, Disp: offset(plansType.Elem(), "strikes")}, strike.As32())
	asm.TESTL(strike.As32(), strike.As32())
	asm.JZ(operand.LabelRef("next"))
	asm.ADDQ(operand.U8(2), plan)
	ofStrike := field("strikes", b).Idx(strike, 1)
	asm.MOVL(ofStrike.Offset(offset(strikeType, "attacker")), attacker.As32())
	asm.MOVL(ofStrike.Offset(offset(strikeType, "defender")), defender.As32())
	asm.MOVL(field("units", column).Idx(attacker, 1), reg.EDX)
	asm.IMULL(field("damage", column).Idx(attacker, 1), reg.EDX)
	asm.MULXQ(ofStrike, kills, kills)
	asm.SUBL(kills.As32(), field("units", column).Idx(defender, 1))
	asm.JCC(operand.LabelRef("strike"))
	asm.MOVL(operand.U32(0), field("units", column).Idx(defender, 1))
	asm.JMP(operand.LabelRef("strike"))

	asm.Label("next")
	asm.BLSRL(set, set)
	asm.JNZ(operand.LabelRef("lane"))
	asm.Label("done")
	asm.Store(missed, asm.Return("missed"))
	asm.RET()
}
