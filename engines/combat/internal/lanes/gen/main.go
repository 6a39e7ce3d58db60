// Gen writes the assembly twin of the rounds in round.go: rank, choose and attack,
// each for all lanes at once. It reads the layout from the Go types, so run it again when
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
	"example.com/petri/engines/internal/layout"
)

var (
	fieldType = layout.Field(reflect.TypeFor[lanes.Batch](), "field").Type.Elem()
	armyType  = layout.Field(fieldType, "armies").Type.Elem()
	pairType  = layout.Field(fieldType, "pairs").Type.Elem()
	slotType  = layout.Field(armyType, "slots").Type.Elem()
	stepType  = layout.Field(reflect.TypeFor[lanes.Batch](), "steps").Type.Elem()
)

func main() {
	asm.ConstraintExpr("!purego")
	const inBothBytes = 0x0101
	r := newRanker()
	c := chooser{
		topRank: constant("topRankBytes", lanes.TopRank*inBothBytes), minusOne: constant("minusOne", 0xffff),
		flags: constant("flags", lanes.Flags*inBothBytes), noBid: constant("noBid", lanes.NoBid*inBothBytes),
	}
	longest := constant("longestStride", lanes.LongestStride)
	asm.TEXT("runAssembly", asm.NOSPLIT,
		"func(f *byte, steps []byte, multiply bool, busy uint32, rounds int64) (over uint32, done int64)")
	c.f = asm.Load(asm.Param("f"), asm.GP64())
	done, over := asm.GP64(), asm.GP32()
	asm.XORQ(done, done)

	asm.Label("round")
	whileLeaping(c.f, "strode", func() { stride(c.f) })
	for side := range 2 {
		r.emit(army{c.f, side})
	}
	c.emit()
	kills := zero()
	asm.CMPB(asm.Load(asm.Param("multiply"), asm.GP8()), operand.U8(0))
	asm.JNE(operand.LabelRef("reciprocal"))
	attack(kills, "hitPoints", func(h, damage, kills operand.Op) { asm.VDIVPS(h, damage, kills) })
	asm.JMP(operand.LabelRef("struck"))
	attack(kills, "reciprocal", func(r, damage, kills operand.Op) { asm.VMULPS(r, damage, kills) })
	asm.Label("struck")
	whileLeaping(c.f, "checked", func() { checkStride(c.f, kills, longest) })

	asm.Comment("Stop if a busy lane had no death.")
	upper := asm.XMM()
	asm.VPCMPEQW(zero(), kills, kills)
	asm.VEXTRACTI128(operand.U8(1), kills, upper)
	asm.VPACKSSWB(upper, kills.AsX(), upper)
	asm.VPMOVMSKB(upper, over)
	asm.ANDL(asm.Load(asm.Param("busy"), asm.GP32()), over)
	asm.JNZ(operand.LabelRef("stop"))
	asm.INCQ(done)
	asm.CMPQ(done, asm.Load(asm.Param("rounds"), asm.GP64()))
	asm.JLT(operand.LabelRef("round"))
	asm.Label("stop")
	asm.VZEROUPPER()
	asm.Store(over, asm.Return("over"))
	asm.Store(done, asm.Return("done"))
	asm.RET()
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

func field(t reflect.Type, base reg.Register, name string) operand.Mem {
	return operand.Mem{Base: base, Disp: int(layout.Field(t, name).Offset)}
}

// slot addresses a field of the ith slot after base.
func slot(base reg.Register, i int, name string) operand.Mem {
	return field(slotType, base, name).Offset(i * int(slotType.Size()))
}

// An army addresses one side of the field that a register points to.
type army struct {
	base reg.Register
	side int
}

func (a army) field(name string) operand.Mem {
	return field(fieldType, a.base, "armies").Offset(a.side*int(armyType.Size()) + int(layout.Field(armyType, name).Offset))
}

func (a army) slot(i int, name string) operand.Mem {
	return a.field("slots").Offset(slot(a.base, i, name).Disp)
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

// sliceLength is where a slice keeps its length: after its pointer.
var sliceLength = int(reflect.TypeFor[uintptr]().Size())

var labels int

// unroll emits body for each of the first size groups; there is at least one.
func unroll(size reg.Register, body func(i int)) { unrollUpTo(lanes.MaxGroups, size, body) }

func unrollUpTo(most int, size reg.Register, body func(i int)) {
	labels++
	done := fmt.Sprint("done", labels)
	for i := range most {
		if i > 0 {
			asm.CMPQ(size, operand.U8(i))
			asm.JEQ(operand.LabelRef(done))
		}
		body(i)
	}
	asm.Label(done)
}
