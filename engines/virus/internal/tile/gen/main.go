// Gen writes the assembly twin of AheadInGo. It picks the next tile by two
// levels of conditional moves, so a crossing waits for one load and three
// instructions. It reads the layout from the Go type.
package main

import (
	"math/bits"
	"reflect"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/internal/layout"
	"example.com/petri/engines/virus/internal/tile"
)

// An entry is twice its heading plus its lane, and headings run up, right, down, left.
const (
	horizontal = 2
	downOrLeft = 4
)

var (
	tableType = reflect.TypeFor[tile.Table]()
	rowType   = layout.Field(tableType, "rows").Type.Elem()
)

// element addresses one of an array in the struct that base points to.
func element(t reflect.Type, base reg.Register, name string, index reg.Register) operand.Mem {
	f := layout.Field(t, name)
	return operand.Mem{Base: base, Disp: int(f.Offset), Index: index, Scale: uint8(f.Type.Elem().Size())}
}

func param(name string) reg.GPVirtual {
	r := asm.GP64()
	asm.Load(asm.Param(name), r)
	return r
}

func loadByte(from operand.Mem) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVBLZX(from, r.As32())
	return r
}

func main() {
	asm.ConstraintExpr("!purego")
	asm.TEXT("aheadInAssembly", asm.NOSPLIT,
		"func(t, tile *byte, entry int64, word, taut uint64) (moved, endEntry int64, endWord uint64)")
	table, here, row, word, taut := param("t"), param("tile"), param("entry"), param("word"), param("taut")
	findRow := func() { // from the entry in its register
		asm.SHLQ(operand.U8(bits.TrailingZeros(uint(rowType.Size()))), row)
		asm.LEAQ(operand.Mem{Base: table, Index: row, Scale: 1, Disp: int(layout.Field(tableType, "rows").Offset)}, row)
	}
	if bits.OnesCount(uint(rowType.Size())) != 1 {
		panic("the size of a row is no power of two")
	}
	width, back := asm.GP64(), asm.GP64()
	asm.MOVQ(operand.Mem{Base: table, Disp: int(layout.Field(tableType, "width").Offset)}, width)
	asm.MOVQ(width, back)
	asm.NEGQ(back)
	findRow()
	contents := loadByte(operand.Mem{Base: here})
	crossing := func(name string) operand.Mem { return element(rowType, row, name, contents) }

	asm.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(64)}})
	asm.Label("cross")
	asm.Comment("The exit goes first, since all else waits for it.")
	exit := loadByte(crossing("exit"))
	up := loadByte(operand.Mem{Base: here, Index: back, Scale: 1})
	down := loadByte(operand.Mem{Base: here, Index: width, Scale: 1})
	right, left := loadByte(operand.Mem{Base: here, Disp: 1}), loadByte(operand.Mem{Base: here, Disp: -1})
	asm.Comment("The store goes after the loads, or the processor would hold them back for it.")
	asm.MOVB(loadByte(crossing("after")).As8(), operand.Mem{Base: here})
	distance := asm.GP64()
	asm.MOVLQSX(crossing("distance"), distance)
	asm.ADDQ(distance, here)
	asm.ADDQ(loadByte(crossing("bursts")), word)

	asm.Comment("Pick within each axis, and then between the axes.")
	asm.TESTL(operand.U32(downOrLeft), exit.As32())
	asm.CMOVLNE(down.As32(), up.As32())
	asm.CMOVLNE(left.As32(), right.As32())
	asm.TESTL(operand.U32(horizontal), exit.As32())
	asm.CMOVLNE(right.As32(), up.As32())
	asm.MOVQ(up, contents)

	asm.ADDQ(element(tableType, table, "pulls", exit), word)
	asm.MOVL(exit.As32(), row.As32())
	findRow()
	asm.TESTQ(taut, word)
	asm.JZ(operand.LabelRef("cross"))

	asm.SUBQ(param("tile"), here)
	asm.Store(here, asm.Return("moved"))
	asm.Store(exit, asm.Return("endEntry"))
	asm.Store(word, asm.Return("endWord"))
	asm.RET()
	asm.Generate()
}
