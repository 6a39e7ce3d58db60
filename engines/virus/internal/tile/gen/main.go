// Gen writes the assembly twin of AheadInGo. It picks the next tile by two
// levels of conditional moves, so a crossing waits for one load and three
// instructions. It reads the layout from the Go type.
package main

import (
	"reflect"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/internal/layout"
	"example.com/petri/engines/virus/internal/tile"
)

func offset(name string) int { return int(layout.Field(reflect.TypeFor[tile.Table](), name).Offset) }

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
	asm.TEXT("aheadInAssembly", asm.NOSPLIT, "func(t, box *byte, entry uint8, word, taut uint64) (endWord uint64, exit uint8)")
	table, box, door, word, taut := param("t"), param("box"), param("entry"), param("word"), param("taut")
	width := operand.Mem{Base: table, Disp: offset("width")}
	above, below, index := asm.GP64(), asm.GP64(), asm.GP64()
	asm.MOVQ(box, above)
	asm.SUBQ(width, above)
	asm.MOVQ(box, below)
	asm.ADDQ(width, below)
	tileIn := func(row reg.Register, column int) operand.Mem {
		return operand.Mem{Base: row, Index: index, Scale: 1, Disp: column}
	}

	// The door's crossings start at bytes in the planes of bytes, and at words in that of words.
	bytes, words, origin := asm.GP64(), asm.GP64(), asm.GP64()
	asm.IMUL3Q(operand.I8(-7), table, origin)
	enter := func() {
		asm.LEAQ(operand.Mem{Base: table, Index: door, Scale: 8}, bytes)
		asm.LEAQ(operand.Mem{Base: origin, Index: bytes, Scale: 8}, words)
	}
	enter()
	asm.MOVL(word.As32(), index.As32())
	contents := loadByte(tileIn(box, 0))

	asm.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(64)}})
	asm.Label("cross")
	asm.Comment("Read the table. The exit goes first, since all else waits for it.")
	asm.MOVBLZX(operand.Mem{Base: bytes, Index: contents, Scale: 1, Disp: offset("exit")}, door.As32())
	asm.ADDQ(operand.Mem{Base: words, Index: contents, Scale: 8, Disp: offset("pull")}, word)
	after := loadByte(operand.Mem{Base: bytes, Index: contents, Scale: 1, Disp: offset("after")})

	asm.Comment("Load the neighbours. The store goes after that, or the processor would hold them back for it.")
	up := contents
	asm.MOVBLZX(tileIn(above, 0), up.As32())
	down, right, left := loadByte(tileIn(below, 0)), loadByte(tileIn(box, 1)), loadByte(tileIn(box, -1))
	asm.MOVB(after.As8(), tileIn(box, 0))
	asm.MOVL(word.As32(), index.As32())

	asm.Comment("Pick within each axis, by the carry, and then between the axes, by the sign.")
	enter()
	asm.ADDB(door.As8(), door.As8())
	asm.CMOVLCS(down.As32(), up.As32())
	asm.CMOVLCS(left.As32(), right.As32())
	asm.CMOVLMI(right.As32(), up.As32())
	asm.TESTQ(taut, word)
	asm.JZ(operand.LabelRef("cross"))

	asm.Store(word, asm.Return("endWord"))
	asm.SUBQ(table, bytes)
	asm.SHRQ(operand.U8(3), bytes)
	asm.Store(bytes.As8(), asm.Return("exit"))
	asm.RET()
	asm.Generate()
}
