package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
	"example.com/petri/engines/internal/layout"
)

const rowBytes = 4 * fused.Count

// at addresses a part of the field, by the names and the indexes that lead to it.
func at(path ...any) operand.Mem {
	t, address := layout.Field(reflect.TypeFor[fused.Batch](), "field").Type.Elem(), operand.Mem{Base: base}
	for _, step := range path {
		if index, ok := step.(int); ok {
			t = t.Elem()
			address.Disp += index * int(t.Size())
			continue
		}
		field := layout.Field(t, step.(string))
		t = field.Type
		address.Disp += int(field.Offset)
	}
	return address
}

func z(n int) reg.VecPhysical { return reg.Vector.Lookup(reg.Index(n), reg.S512).(reg.VecPhysical) }
func x(n int) reg.VecPhysical { return reg.Vector.Lookup(reg.Index(n), reg.S128).(reg.VecPhysical) }
func y(n int) reg.VecPhysical { return reg.Vector.Lookup(reg.Index(n), reg.S256).(reg.VecPhysical) }

const scratch = 12

func units(side, i int) reg.VecPhysical { return z(scratch + side*fused.MaxGroups + i) }

// The truth tables of VPTERNLOGD, whose operands are c, b and a, and whose result goes to a.
const (
	orWithXor  = operand.U8(0xf6) // a | (b ^ c)
	cWhereBSet = operand.U8(0xb8) // b ? c : a
)

// The constants. Those of four bytes are broadcast, and the tables have one such for each slot.
var (
	zero, powerBase, one, oneFloat, flags, lowNibbles, noBid operand.Mem
	deadTags, liveTags, ids, ranks                           operand.Mem
	laneNumbers, bidOf                                       operand.Mem
)

func defineConstants() {
	const everyByte = 0x01010101
	single := func(name string, value uint32) operand.Mem { return words(name, 1, func(int) uint32 { return value }) }
	zero = single("zero", math.Float32bits(fused.Zero))
	powerBase = single("powerBase", math.Float32bits(fused.PowerBase))
	one = single("one", 1)
	oneFloat = single("oneFloat", math.Float32bits(1))
	flags = single("flags", fused.Flags*everyByte)
	lowNibbles = single("lowNibbles", 0x0f*everyByte)
	noBid = words("noBid", bothBytes/4, func(int) uint32 { return fused.NoBid * everyByte })

	deadTags = words("deadTags", fused.MaxGroups, fused.DeadTag)
	liveTags = words("liveTags", fused.MaxGroups, func(i int) uint32 { return fused.DeadTag(i) | fused.Alive })
	ids = words("ids", fused.MaxGroups, func(i int) uint32 { return uint32(fused.ID(i)) * everyByte })
	ranks = words("ranks", fused.MaxGroups, func(rank int) uint32 { return uint32(0xf0|(fused.MaxGroups-rank)) * everyByte })

	laneNumbers = words("laneNumbers", fused.Count, func(lane int) uint32 { return math.Float32bits(float32(lane)) })
	bidOf = words("bidOf", bothBytes/4, func(i int) uint32 {
		var bids [4]byte
		for j := range bids {
			if rank := byte(i%4*4 + j); rank > 0 {
				bids[j] = fused.Flags | rank
			}
		}
		return binary.LittleEndian.Uint32(bids[:])
	})
}

func words(name string, count int, value func(i int) uint32) operand.Mem {
	table := asm.GLOBL(name, asm.RODATA|asm.NOPTR)
	for i := range count {
		asm.DATA(4*i, operand.U32(value(i)))
	}
	return table
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprint("l", labels)
}

// unroll emits body for each slot, and leaves at an army's size. It looks at that only every so many.
func unroll(size reg.Register, every int, body func(i int)) {
	done := newLabel()
	for i := range fused.MaxGroups {
		if i > 0 && i%every == 0 {
			asm.CMPQ(size, operand.U8(i))
			asm.JLE(operand.LabelRef(done))
		}
		body(i)
	}
	asm.Label(done)
}

// eachRow may take one spare slot along, which is dead.
func eachRow(body func(side, i int)) {
	for side, size := range sizes {
		unroll(size, 2, func(i int) { body(side, i) })
	}
}

// branch emits a version of body for each value from first to last, and goes to the one that a register holds.
// Each goes on at a label.
func branch(value reg.Register, first, last int, next string, body func(n int)) {
	if first == last {
		body(first)
		asm.JMP(operand.LabelRef(next))
		return
	}
	middle, upper := (first+last)/2, newLabel()
	asm.CMPQ(value, operand.U8(middle))
	asm.JGT(operand.LabelRef(upper))
	branch(value, first, middle, next, body)
	asm.Label(upper)
	branch(value, middle+1, last, next, body)
}

// bySize emits a version of body for each size from 1.
func bySize(size reg.Register, largest int, body func(n int)) {
	done := newLabel()
	branch(size, 1, largest, done, body)
	asm.Label(done)
}

// repeat runs body so many times, which is at least once.
func repeat(times reg.Register, body func()) {
	counter, again := reg.RCX, newLabel()
	asm.MOVQ(times, counter)
	asm.Label(again)
	body()
	asm.DECQ(counter)
	asm.JNZ(operand.LabelRef(again))
}

func pointTo(pointer reg.Register, address operand.Mem) operand.Mem {
	asm.LEAQ(address, pointer)
	return operand.Mem{Base: pointer}
}

func advance(pointer operand.Mem, bytes int) { asm.ADDQ(operand.U32(bytes), pointer.Base) }
