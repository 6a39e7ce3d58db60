// Gen writes the assembly twin of crossPortable. It says three things that the
// compiler does not: add the distance inside the load's address, shift without
// going through CL, and load the tile's number apart from its word.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets in a record.
const (
	planeField  = 8
	shiftField  = 10
	burstsField = 11
)

func main() {
	asm.ConstraintExpr("!purego")
	asm.TEXT("crossAssembly", asm.NOSPLIT, "func(records *byte, grid []uint64, index int64, plane, shift uint64, bias, mask, crossings int64) (endIndex int64, endPlane uint64, bursts int64)")
	param := func(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }
	records, plane, shift := param("records"), param("plane"), param("shift")
	bias, mask, crossings := param("bias"), param("mask"), param("crossings")
	tile, distance, bursts := asm.GP64(), asm.GP64(), asm.GP64()
	asm.Load(asm.Param("grid").Base(), tile)
	asm.Load(asm.Param("index"), distance)
	asm.SHLQ(operand.U8(3), distance)
	asm.ADDQ(records, plane)
	asm.XORL(bursts.As32(), bursts.As32())

	asm.Label("cross")
	number, word, scratch := asm.GP64(), asm.GP64(), asm.GP64()
	next := operand.Mem{Base: tile, Index: distance, Scale: 1}
	record := operand.Mem{Base: plane, Index: number, Scale: 1}
	asm.Comment("Load the tile that the ant enters.")
	asm.MOVWLZX(next, number.As32())
	asm.MOVQ(next, word)
	asm.ADDQ(distance, tile)
	asm.Comment("Rewrite it at once: the ant often comes straight back.")
	asm.MOVQ(record, scratch)
	asm.MOVQ(scratch, operand.Mem{Base: tile})
	asm.Comment("The next load waits only for these two.")
	asm.SHRXQ(shift, word, distance)
	asm.ANDQ(mask, distance)
	asm.Comment("The rest runs in its shadow.")
	asm.MOVBLZX(record.Offset(shiftField), shift.(reg.GPVirtual).As32())
	asm.MOVBLZX(record.Offset(burstsField), scratch.As32())
	asm.MOVWLZX(record.Offset(planeField), plane.(reg.GPVirtual).As32())
	asm.ADDQ(records, plane)
	asm.ADDQ(scratch, bursts)
	asm.PREFETCHT0(operand.Mem{Base: tile, Index: bias, Scale: 1})
	asm.SUBQ(bias, tile)
	asm.PREFETCHT0(operand.Mem{Base: tile})
	asm.DECQ(crossings)
	asm.JNZ(operand.LabelRef("cross"))

	asm.ADDQ(distance, tile)
	asm.SUBQ(asm.Load(asm.Param("grid").Base(), asm.GP64()), tile)
	asm.SHRQ(operand.U8(3), tile)
	asm.SUBQ(records, plane)
	asm.Store(tile, asm.Return("endIndex"))
	asm.Store(plane, asm.Return("endPlane"))
	asm.Store(bursts, asm.Return("bursts"))
	asm.RET()
	asm.Generate()
}
