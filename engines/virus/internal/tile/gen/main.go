// Gen writes the assembly loops of Table.Cross. They say three things that the
// compiler does not: add the distance inside the load's address, shift without
// going through CL, and load the tile's contents apart from its word.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of a record.
const (
	planeField  = 4
	shiftField  = 6
	burstsField = 7
	recordSize  = 8
)

func main() {
	asm.ConstraintExpr("!purego")
	cross("crossNarrow", asm.MOVWLZX, 1)
	cross("crossWide", asm.MOVBLZX, recordSize)
	asm.Generate()
}

// cross finds a record at scale times what loadContents gives.
func cross(name string, loadContents func(from, to operand.Op), scale uint8) {
	asm.TEXT(name, asm.NOSPLIT, "func(records *byte, grid []uint32, index int64, plane, shift uint64, bias, mask, budget int64) (endIndex int64, endPlane uint64, left int64)")
	param := func(name string) reg.GPVirtual {
		r := asm.GP64()
		asm.Load(asm.Param(name), r)
		return r
	}
	records, plane, shift, distance := param("records"), param("plane"), param("shift"), param("index")
	bias, mask, left := param("bias"), param("mask"), param("budget")
	tile := asm.Load(asm.Param("grid").Base(), asm.GP64())
	threeRows, rowBack := asm.GP64(), asm.GP64()
	asm.LEAQ(operand.Mem{Base: bias, Index: bias, Scale: 2}, threeRows)
	asm.MOVQ(bias, rowBack)
	asm.NEGQ(rowBack)
	asm.SHLQ(operand.U8(2), distance)
	asm.ADDQ(records, plane)

	asm.Label("cross")
	contents, word, scratch := asm.GP64(), asm.GP64(), asm.GP64()
	next := operand.Mem{Base: tile, Index: distance, Scale: 1}
	record := operand.Mem{Base: plane, Index: contents, Scale: scale}
	asm.Comment("Load the tile that the ant enters.")
	loadContents(next, contents.As32())
	asm.MOVL(next, word.As32())
	asm.TESTL(word.As32(), word.As32())
	asm.JZ(operand.LabelRef("done"))
	asm.ADDQ(distance, tile)
	asm.Comment("Rewrite it at once: the ant often comes straight back.")
	asm.MOVL(record, scratch.As32())
	asm.MOVL(scratch.As32(), operand.Mem{Base: tile})
	asm.Comment("The next load waits only for these two.")
	asm.SHRXQ(shift, word, distance)
	asm.ANDQ(mask, distance)
	asm.Comment("The rest runs in its shadow.")
	asm.MOVBLZX(record.Offset(shiftField), shift.As32())
	asm.MOVBLZX(record.Offset(burstsField), scratch.As32())
	asm.MOVWLZX(record.Offset(planeField), plane.As32())
	asm.ADDQ(records, plane)
	asm.SUBQ(bias, tile)
	asm.Comment("Fetch the tiles two rows down and two rows up.")
	asm.PREFETCHT0(operand.Mem{Base: tile, Index: threeRows, Scale: 1})
	asm.PREFETCHT0(operand.Mem{Base: tile, Index: rowBack, Scale: 1})
	asm.SUBQ(scratch, left)
	asm.JG(operand.LabelRef("cross"))

	asm.Label("done")
	asm.ADDQ(distance, tile)
	asm.SUBQ(asm.Load(asm.Param("grid").Base(), asm.GP64()), tile)
	asm.SHRQ(operand.U8(2), tile)
	asm.SUBQ(records, plane)
	asm.Store(tile, asm.Return("endIndex"))
	asm.Store(plane, asm.Return("endPlane"))
	asm.Store(left, asm.Return("left"))
	asm.RET()
}
