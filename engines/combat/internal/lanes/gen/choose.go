package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/petri/engines/combat/internal/lanes"
	"example.com/petri/engines/internal/layout"
)

// A chooser emits the choice of targets, for both armies at once. There is a
// version for each size, so that its inner loop has no test of that.
type chooser struct {
	topRank, flags, noBid, minusOne operand.Mem
	f                               reg.Register
}

// The orders of a register's quarters that sort packed words into two halves, or back.
const (
	inOrder   = operand.U8(0b11_01_10_00)
	exchanged = operand.U8(0b10_00_11_01)
)

func (c chooser) emit() {
	size := asm.GP64()
	asm.MOVQ(field(fieldType, c.f, "size"), size)
	for n := lanes.MaxGroups; n > 1; n-- {
		asm.CMPQ(size, operand.U8(n))
		asm.JEQ(operand.LabelRef(fmt.Sprint("size", n)))
	}
	for n := 1; n <= lanes.MaxGroups; n++ {
		asm.Label(fmt.Sprint("size", n))
		bids := c.pack(n)
		c.pick(size, bids)
		c.unpack(bids)
		asm.JMP(operand.LabelRef("strike"))
	}
	asm.Label("strike")
}

func (c chooser) pair(i int, name string) operand.Mem {
	return field(fieldType, c.f, "pairs").Offset(i*int(pairType.Size()) + int(layout.Field(pairType, name).Offset))
}

// pack returns the bids of each half's defenders.
func (c chooser) pack(n int) (bids []reg.VecVirtual) {
	asm.Comment("Pack the bids into bytes. If none has changed in any lane, the targets stand.")
	changed := zero()
	for i := range n {
		packed, own := load(army{c.f, 0}.slot(i, "bid")), asm.YMM()
		asm.VPACKUSWB(army{c.f, 1}.slot(i, "bid"), packed, packed)
		asm.VPERMQ(inOrder, packed, own)
		asm.VPERMQ(exchanged, packed, packed)
		difference := asm.YMM()
		asm.VPXOR(c.pair(i, "bids"), own, difference)
		asm.VPOR(difference, changed, changed)
		asm.VMOVDQU(own, c.pair(i, "bids"))
		bids = append(bids, packed)
	}
	asm.VPTEST(changed, changed)
	asm.JZ(operand.LabelRef("strike"))
	asm.INCQ(field(fieldType, c.f, "plans"))
	return bids
}

// pick lets every attacker choose. Once the smaller army's have, only its groups
// are left to be chosen, and the rest need no turn if those are all taken.
func (c chooser) pick(size reg.Register, bids []reg.VecVirtual) {
	label := func(name string) string { return fmt.Sprint(name, len(bids)) }
	turn, smaller, left := load(c.topRank), asm.GP64(), asm.GP64()
	asm.MOVQ(field(fieldType, c.f, "smaller"), smaller)
	asm.MOVQ(smaller, left)
	asm.Label(label("both"))
	c.turn(turn, bids, func(body func(int)) {
		for d := range bids {
			body(d)
		}
	})
	asm.DECQ(left)
	asm.JNZ(operand.LabelRef(label("both")))

	asm.SUBQ(smaller, size)
	asm.JZ(operand.LabelRef(label("picked")))
	eachLeft := func(body func(int)) { unrollUpTo(len(bids), smaller, body) }
	asm.Label(label("larger"))
	free, mask := zero(), asm.GP32()
	eachLeft(func(d int) { asm.VPOR(bids[d], free, free) })
	asm.VPMOVMSKB(free, mask)
	asm.TESTL(mask, field(fieldType, c.f, "largerHalf"))
	asm.JZ(operand.LabelRef(label("picked")))
	c.turn(turn, bids, eachLeft)
	asm.DECQ(size)
	asm.JNZ(operand.LabelRef(label("larger")))
	asm.Label(label("picked"))
}

func (c chooser) turn(turn reg.VecVirtual, bids []reg.VecVirtual, eachDefender func(body func(d int))) {
	asm.Comment("Find the attacker whose turn it is.")
	id := zero()
	for a := range bids {
		isTurn := asm.YMM()
		asm.VPCMPEQB(c.pair(a, "bids"), turn, isTurn)
		asm.VPBLENDVB(isTurn, c.pair(a, "id"), id, id)
	}
	asm.Comment("Find the best bid that appeals to it, along two chains.")
	best := [2]reg.VecVirtual{load(c.noBid), zero()}
	eachDefender(func(d int) {
		offer := load(c.pair(d, "appeal"))
		asm.VPSHUFB(id, offer, offer)
		asm.VPAND(bids[d], offer, offer)
		asm.VPMAXUB(offer, best[d%2], best[d%2])
	})
	asm.VPMAXUB(best[1], best[0], best[0])
	asm.Comment("Put its id in place of that bid.")
	asm.VPOR(c.flags, best[0], best[0])
	eachDefender(func(d int) {
		chosen := asm.YMM()
		asm.VPCMPEQB(bids[d], best[0], chosen)
		asm.VPBLENDVB(chosen, id, bids[d], bids[d])
	})
	asm.VPADDB(c.minusOne, turn, turn)
}

func (c chooser) unpack(bids []reg.VecVirtual) {
	asm.Comment("Tell each defender who chose it.")
	for d, bid := range bids {
		asm.VMOVDQU(bid.AsX(), army{c.f, 1}.slot(d, "attacker"))
		asm.VEXTRACTI128(operand.U8(1), bid, army{c.f, 0}.slot(d, "attacker"))
	}
}
