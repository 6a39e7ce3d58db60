package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/lanes"
)

// A ranker emits the ranking of an army.
type ranker struct {
	signBit operand.Mem
	// starts are the ranks in attacking order.
	starts [lanes.MaxGroups]operand.Mem
}

func newRanker() ranker {
	r := ranker{signBit: constant("signBit", 0x8000)}
	for i := range r.starts {
		r.starts[i] = constant(fmt.Sprint("rank", i), uint64(lanes.TopRank-i))
	}
	return r
}

// emit works up the slots as far as the army's size, and from there stores its way down again.
func (r ranker) emit(a army) {
	asm.Comment("Rank the groups. A power is two words; the low one is biased, to compare as unsigned.")
	ranked := func(size int) string { return fmt.Sprintf("side%dRanked%d", a.side, size) }
	size, none := asm.GP64(), zero()
	asm.MOVQ(a.field("size"), size)
	var ranks [lanes.MaxGroups]reg.VecVirtual
	for i := range ranks {
		if i > 0 {
			asm.CMPQ(size, operand.U8(i))
			asm.JEQ(operand.LabelRef(ranked(i)))
		}
		low, high := load(a.slot(i, "units")), asm.YMM()
		asm.VPMULHUW(a.slot(i, "damage"), low, high)
		asm.VPMULLW(a.slot(i, "damage"), low, low)
		asm.VPXOR(r.signBit, low, low)
		asm.VMOVDQU(high, a.slot(i, "powerHigh"))
		asm.VMOVDQU(low, a.slot(i, "powerLow"))
		ranks[i] = load(r.starts[i])
		for j := range i {
			outpowers := asm.YMM()
			asm.VPCMPGTW(a.slot(j, "powerLow"), low, outpowers)
			asm.VPSUBW(outpowers, high, outpowers)
			asm.VPCMPGTW(a.slot(j, "powerHigh"), outpowers, outpowers)
			asm.VPSUBW(outpowers, ranks[i], ranks[i])
			asm.VPADDW(outpowers, ranks[j], ranks[j])
		}
	}
	for i := len(ranks) - 1; i >= 0; i-- {
		asm.Label(ranked(i + 1))
		dead := asm.YMM()
		asm.VPCMPEQW(a.slot(i, "units"), none, dead)
		asm.VPANDN(ranks[i], dead, ranks[i])
		asm.VMOVDQU(ranks[i], a.slot(i, "bid"))
	}
}
