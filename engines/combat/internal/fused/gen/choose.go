package main

// Choosing needs only bytes, so one register holds four times sixteen lanes: two defenders,
// each as the immune system's attackers see it and as the infection's do.

import (
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

const mostPairs = fused.MaxGroups / 2

func bids(pair int) reg.VecPhysical { return z(pair) }

func choose() {
	bySize(larger, fused.MaxGroups, findBids)
	asm.Comment("Choose the targets.")
	turn := pointTo(reg.RSI, at("turns"))
	picked := newLabel()
	eachAttacker(func(pairs int, late bool) {
		if late {
			leaveIfAllTaken(pairs, picked)
		}
		pick(turn, pairs)
		advance(turn, rowBytes)
	})
	asm.Label(picked)
	asm.Comment("Note the lanes in which each group has each target.")
	id, targeted := pointTo(reg.RSI, ids), pointTo(reg.RDX, at("targeted"))
	eachAttacker(func(pairs int, _ bool) {
		own := z(scratch - 1)
		asm.VPBROADCASTD(id, own)
		for pair := range pairs {
			asm.VPCMPEQB(own, bids(pair), reg.K1)
			asm.KMOVQ(reg.K1, targeted.Offset(at("targeted", 0, 2*pair).Disp-at("targeted").Disp))
		}
		advance(id, 4)
		advance(targeted, at("targeted", 1).Disp-at("targeted").Disp)
	})
}

// eachAttacker repeats body for each slot, with the pairs of defenders that it has to look at. Once the smaller
// army's slots are done, only that army's groups are left to be chosen.
func eachAttacker(body func(pairs int, late bool)) {
	times, pairs := reg.RBX, reg.RAX
	among := func(defenders reg.Register, late bool) {
		asm.LEAQ(operand.Mem{Base: defenders, Disp: 1}, pairs)
		asm.SHRQ(operand.U8(1), pairs)
		bySize(pairs, mostPairs, func(n int) { repeat(times, func() { body(n, late) }) })
	}
	asm.MOVQ(smaller, times)
	among(larger, false)
	done := newLabel()
	asm.MOVQ(larger, times)
	asm.SUBQ(smaller, times)
	asm.JZ(operand.LabelRef(done))
	among(smaller, true)
	asm.Label(done)
}

// findBids turns the order, which has a slot for each rank, into a rank for each slot. That is a second sort, by the ids.
func findBids(size int) {
	asm.Comment("Turn the ranking into turns and bids.")
	outputs := make([]int, size)
	for i := range outputs {
		outputs[i] = i/2 + i%2*mostPairs
	}
	n := newNetwork(outputs, fused.MaxGroups)
	const spare = scratch - 1
	asm.VMOVDQU32(spreadTags, z(spare))
	for rank, input := range n.inputs {
		tags := z(input)
		asm.VMOVDQU32(at("order", rank), tags)
		asm.VPSHUFB(gatherTags, tags, tags)
		asm.VPERMD(tags, z(spare), tags)
		attackers := z(freeRegister(n.inputs))
		asm.VPSRLD(operand.U8(4), tags, attackers)
		asm.VPANDD_BCST(lowNibbles, attackers, attackers)
		asm.VMOVDQU32(attackers, at("turns", rank))
		asm.VPANDD_BCST(ranks.Offset(4*rank), y(input), y(input))
	}
	n.emit(y, asm.VPMAXUB)
	order, table := z(spare), z(spare-1)
	asm.VMOVDQU32(pairBids, order)
	asm.VMOVDQU32(bidOf, table)
	for pair := range (size + 1) / 2 { // an odd one's partner appeals to nobody, whatever it bids
		asm.VPERMT2D(z(mostPairs+pair), order, bids(pair))
		asm.VPANDD_BCST(lowNibbles, bids(pair), bids(pair))
		asm.VPSHUFB(bids(pair), table, bids(pair))
	}
}

func freeRegister(taken []int) (free int) {
	for slices.Contains(taken, free) {
		free++
	}
	return free
}

// pick is one turn of each army's.
func pick(attackers operand.Mem, pairs int) {
	worth := func(pair int) reg.VecPhysical { return z(mostPairs + pair) }
	for pair := range pairs {
		asm.VMOVDQU32(at("appeals", 2*pair), worth(pair))
		asm.VPSHUFB(attackers, worth(pair), worth(pair))
		asm.VPANDD(bids(pair), worth(pair), worth(pair))
	}
	// Two maxima grow side by side, since each turn waits for the one before.
	best, other := z(scratch-2), z(scratch-1)
	asm.VPMAXUB(noBid, worth(0), best)
	if pairs == 2 {
		asm.VPMAXUB(worth(1), best, best)
	} else if pairs > 2 {
		asm.VPMAXUB(worth(1), worth(2), other)
		for pair := 3; pair < pairs; pair++ {
			into := []reg.VecPhysical{other, best}[pair%2]
			asm.VPMAXUB(worth(pair), into, into)
		}
		asm.VPMAXUB(other, best, best)
	}
	const halvesExchanged = operand.U8(0b01_00_11_10)
	asm.VSHUFI64X2(halvesExchanged, best, best, other)
	asm.VPMAXUB(other, best, best)
	asm.VMOVDQU32(attackers, other)
	for pair := range pairs {
		asm.VPCMPEQB(best, worth(pair), reg.K1)
		asm.VMOVDQU8(other, reg.K1, bids(pair))
	}
}

// leaveIfAllTaken goes to a label if no lane has a group of the smaller army left to choose.
func leaveIfAllTaken(pairs int, label string) {
	free := bids(0)
	for pair := 1; pair < pairs; pair++ {
		asm.VPORD(bids(pair), free, z(scratch-1))
		free = z(scratch - 1)
	}
	asm.VPMOVB2M(free, reg.K1)
	asm.KMOVQ(reg.K1, reg.RAX)
	asm.TESTQ(reg.RAX, at("largerSide"))
	asm.JZ(operand.LabelRef(label))
}
