package main

import (
	"math/bits"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// exchanges sort so many values, whatever they are. This is Batcher's merge exchange.
func exchanges(n int) (pairs [][2]int) {
	top := 1 << bits.Len(uint(n-1)) >> 1
	for bit := top; bit > 0; bit /= 2 {
		distance, wanted := bit, 0
		for next := top; ; next /= 2 {
			for i := range n - distance {
				if i&bit == wanted {
					pairs = append(pairs, [2]int{i, i + distance})
				}
			}
			if next == bit {
				break
			}
			distance, wanted = next-bit, bit
		}
	}
	return pairs
}

// A network sorts registers lane by lane, the greatest first. No value is moved, so each ends in another
// register than it started in.
type network struct {
	// inputs are the registers that the values have to start in.
	inputs []int
	// Each step has two registers, and a free one for the greater value.
	steps [][3]int
}

// newNetwork ends with so many values in the first registers, and needs one more.
func newNetwork(size int) (n network) {
	// It is laid out backwards, from where the values have to end.
	spare := fused.MaxGroups
	for i := range size {
		n.inputs = append(n.inputs, i)
	}
	pairs := exchanges(size)
	n.steps = make([][3]int, len(pairs))
	for i := len(pairs) - 1; i >= 0; i-- {
		first, second := pairs[i][0], pairs[i][1]
		n.steps[i] = [3]int{spare, n.inputs[second], n.inputs[first]}
		n.inputs[first], spare = spare, n.inputs[first]
	}
	return n
}

func (n network) emit(register func(int) reg.VecPhysical, maximum, minimum func(...operand.Op)) {
	for _, step := range n.steps {
		first, second, greater := register(step[0]), register(step[1]), register(step[2])
		maximum(first, second, greater)
		minimum(first, second, second)
	}
}

func rank(side int) {
	asm.Comment("Rank each army.")
	bySize(sizes[side], fused.MaxGroups, func(size int) {
		n := newNetwork(size)
		for i, input := range n.inputs {
			key, power, alive := z(input), z(scratch-1), reg.K1
			asm.VPCMPGTD_BCST(zero, units(side, i), alive)
			asm.VMOVUPS(at("armies", side, "offset", i), power)
			asm.VFMADD231PS(at("armies", side, "damage", i), units(side, i), power)
			asm.VPSLLD(operand.U8(fused.TagBits), power, power)
			asm.VPBROADCASTD(deadTags.Offset(4*i), key)
			asm.VPORD_BCST(liveTags.Offset(4*i), power, alive, key)
		}
		n.emit(z, asm.VPMAXUD, asm.VPMINUD)
		for i := range size {
			asm.VPMOVDB(z(i), x(i))
			asm.VMOVDQU(x(i), at("ranked", i, side))
		}
	})
}
