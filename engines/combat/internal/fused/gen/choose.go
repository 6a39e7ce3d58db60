package main

// Choosing needs only bytes, so half a register holds a defender of each army: first as the
// immune system's attackers see the infection's, and then the other way round.

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/fused"
)

// bothBytes is the size of a byte for each lane of both armies.
const bothBytes = 2 * fused.Count

func bid(defender int) reg.VecPhysical { return y(defender) }

// choose goes to a label if no lane's ranking has changed.
func choose(unchanged string) {
	bySize(larger, fused.MaxGroups, func(size int) { findBids(size, unchanged) })
	asm.Comment("Choose the targets.")
	turn := pointTo(reg.RSI, at("turns"))
	bySize(larger, fused.MaxGroups, func(size int) { repeat(smaller, func() { pick(turn, size, size) }) })

	asm.Comment("The larger army goes on, while there are groups left to choose.")
	picked, times := newLabel(), reg.RBX
	asm.MOVQ(larger, times)
	asm.SUBQ(smaller, times)
	asm.JZ(operand.LabelRef(picked))
	bySize(smaller, fused.MaxGroups-1, func(size int) {
		repeat(times, func() {
			leaveIfAllTaken(size, picked)
			pick(turn, size, fused.MaxGroups)
		})
	})
	asm.Label(picked)
	unroll(larger, 2, func(defender int) { asm.VMOVDQU(bid(defender), at("chosenBy", defender)) })
}

// findBids turns the order, which has a slot for each rank, into a rank for each slot. That is a second sort, by the ids.
func findBids(size int, unchanged string) {
	asm.Comment("Compare the ranking with the last. If no lane's has changed, the targets stand.")
	n := newNetwork(size)
	changes := y(scratch - 1)
	asm.VPXOR(changes, changes, changes)
	for rank, input := range n.inputs {
		asm.VMOVDQU(at("ranked", rank, 0), x(input))
		asm.VINSERTI128(operand.U8(1), at("ranked", rank, 1), y(input), y(input))
		asm.VPTERNLOGD(orWithXor, at("order", rank), y(input), changes)
		asm.VMOVDQU(y(input), at("order", rank))
	}
	asm.VPTEST(changes, changes)
	asm.JZ(operand.LabelRef(unchanged))
	asm.INCQ(at("plans"))

	asm.Comment("Turn the ranking into turns and bids.")
	for rank, input := range n.inputs {
		attackers := y(scratch - 1)
		asm.VPSRLD(operand.U8(4), y(input), attackers)
		asm.VPANDD_BCST(lowNibbles, attackers, attackers)
		asm.VMOVDQU(attackers, at("turns", rank))
		asm.VPANDD_BCST(ranks.Offset(4*rank), y(input), y(input))
	}
	n.emit(y, asm.VPMAXUB, asm.VPMINUB)
	table := y(scratch - 1)
	asm.VMOVDQU(bidOf, table)
	for defender := range size {
		const halvesExchanged = operand.U8(1)
		asm.VPANDD_BCST(lowNibbles, bid(defender), bid(defender))
		asm.VPSHUFB(bid(defender), table, bid(defender))
		asm.VPERM2I128(halvesExchanged, bid(defender), bid(defender), bid(defender))
	}
}

// pick is one turn of each army's, among so many defenders. It leaves the registers of so many bids alone.
func pick(turn operand.Mem, size, bids int) {
	// Two maxima grow side by side if there is a register to spare, since each turn waits for the one before.
	best, worth, other, attackers := y(scratch-1), y(scratch-2), y(scratch-3), operand.Op(turn)
	maxima := []reg.VecPhysical{best}
	if size > 3 && bids < fused.MaxGroups {
		maxima = append(maxima, other)
	}
	if bids < fused.MaxGroups-1 {
		attackers = y(scratch - 4)
		asm.VMOVDQU(turn, attackers)
	}
	for defender := range size {
		maximum, into := maxima[defender%len(maxima)], worth
		if defender < len(maxima) {
			into = maximum
		}
		asm.VMOVDQU(at("appeals", defender), into)
		asm.VPSHUFB(attackers, into, into)
		asm.VPAND(bid(defender), into, into)
		if defender == 0 {
			asm.VPMAXUB(noBid, best, best)
		} else if into == worth {
			asm.VPMAXUB(worth, maximum, maximum)
		}
	}
	if len(maxima) > 1 {
		asm.VPMAXUB(other, best, best)
	}
	asm.VPORD_BCST(flags, best, best)
	for defender := range size {
		chosen := worth
		asm.VPCMPEQB(best, bid(defender), chosen)
		asm.VPTERNLOGD(cWhereBSet, attackers, chosen, bid(defender))
	}
	advance(turn, bothBytes)
}

// leaveIfAllTaken goes to a label if no lane has a group of the smaller army left to choose.
func leaveIfAllTaken(size int, label string) {
	free := bid(0)
	for defender := 1; defender < size; defender++ {
		asm.VPOR(bid(defender), free, y(scratch-1))
		free = y(scratch - 1)
	}
	asm.VPMOVMSKB(free, reg.EAX)
	asm.TESTL(reg.EAX, at("largerSide"))
	asm.JZ(operand.LabelRef(label))
}
