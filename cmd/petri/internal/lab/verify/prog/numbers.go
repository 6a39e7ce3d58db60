package prog

import (
	"math"
	"math/bits"
	"reflect"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// nudge is 0 as often as it is 1 or -1.
func (d Dice) nudge() uint64 { return Pick(d, []uint64{0, 0, 1, math.MaxUint64}) }

// number favours the places where behaviour turns: small numbers, powers, the source's
// own literals, and whatever the program already holds.
func (g *Generator) number() (n uint64) {
	switch roll := g.Roll(); {
	case g.tame:
		return g.Uint64N(10)
	case roll.Takes(powerOfTwoWeight):
		n = 1<<g.IntN(65) + g.nudge()
	case roll.Takes(integerEndWeight): // the ends of the machine's integers
		n = 1<<(8<<g.IntN(4)-g.IntN(2)) + g.nudge() - uint64(g.IntN(2))
	case roll.Takes(powerOfTenWeight):
		n = uint64(math.Pow10(g.IntN(20))) + g.nudge()
	case roll.Takes(nearNumberWeight) && len(g.seeds.near.numbers) > 0:
		n = Pick(g.Dice, g.seeds.near.numbers) + g.nudge()
	case roll.Takes(seedNumberWeight) && len(g.seeds.numbers) > 0:
		n = Pick(g.Dice, g.seeds.numbers) + g.nudge()
	case roll.Takes(echoWeight) && len(g.echoes) > 0:
		return Pick(g.Dice, g.echoes) + g.nudge()
	case roll.Takes(anyBitsWeight):
		n = g.Uint64() >> (g.IntN(2) * g.IntN(64))
	case roll.Takes(blockEndWeight): // the ends of words, and of other blocks
		n = uint64(1+g.IntN(5))<<Pick(g.Dice, []int{3, 5, 6, 6, 8, 16}) + g.nudge()
	default:
		n = g.Uint64N(1 << g.IntN(8))
	}
	if g.Chance(seldom) {
		return -n
	}
	return n
}

// nearby is a number like another.
func (g *Generator) nearby(n uint64) uint64 {
	if g.Chance(evenly) {
		return g.number()
	}
	return Pick(g.Dice, []uint64{n + 1, n - 1, n + 1, n - 1, 2 * n, uint64(int64(n) / 2), 10 * n, -n, n ^ 1<<g.IntN(64), n + g.number()})
}

var spareBits = [reflect.Uint64 + 1]int{
	reflect.Int8: 56, reflect.Uint8: 56, reflect.Int16: 48, reflect.Uint16: 48, reflect.Int32: 32, reflect.Uint32: 32,
}

// fit cuts a number to an integer type, and extends its sign again.
func fit(t *Type, n uint64) uint64 {
	spare := spareBits[t.Kind]
	if t.isSigned() {
		return uint64(int64(n<<spare) >> spare)
	}
	return n << spare >> spare
}

var oddFloats = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64, math.SmallestNonzeroFloat64}

func (g *Generator) float(t *Type) uint64 {
	f := float64(int64(g.number())) / Pick(g.Dice, []float64{1, 1, 2, 10, 1000, math.Pow10(g.IntN(40) - 20)})
	switch {
	case g.tame:
		f = float64(g.number())
	case g.Chance(sometimes) && len(g.seeds.floats) > 0:
		f = Pick(g.Dice, g.seeds.floats)
	case g.Chance(rarely):
		f = Pick(g.Dice, oddFloats)
	}
	return floatBits(t, f)
}

func (g *Generator) nearbyFloat(t *Type, bits uint64) uint64 {
	f := math.Float64frombits(bits)
	return floatBits(t, Pick(g.Dice, []float64{f / 2, f * 2, f + 1, f - 1, -f, f * g.Float64()}))
}

func floatBits(t *Type, f float64) uint64 {
	if t.Kind == reflect.Float32 || t.Kind == reflect.Complex64 {
		f = float64(float32(f))
	}
	return math.Float64bits(f)
}

// length is that of a long run or a long list: just past a limit that the code may have.
func (g *Generator) length(most int) int {
	n := 1 << g.IntN(bits.Len(uint(most)))
	if near := g.seeds.near.numbers; g.Chance(evenly) && len(near) > 0 {
		n = int(min(Pick(g.Dice, near), uint64(most)))
	} else if g.Chance(sometimes) && len(g.seeds.numbers) > 0 {
		n = int(Pick(g.Dice, g.seeds.numbers) % uint64(most))
	}
	return max(1, n+g.IntN(4)-1)
}

// IsLarge reports whether an argument of the type may be what makes a call slow.
func (a *API) IsLarge(t *Type, v worker.Value) bool {
	const many = 2000
	if v.Form == worker.Literal && t.isInteger() {
		return int64(v.N) > many || int64(v.N) < -many
	}
	for i, item := range v.Items {
		if a.IsLarge(a.typeOfItem(t, v, i), item) {
			return true
		}
	}
	return len(v.S) > many || len(v.Items) > many/10
}

// A count of one value may wrap, and another argument may be the value that it counts. So the value of a long run is
// likely to be one that the program has, and later numbers are likely to be that value.

func (g *Generator) runValue(mask uint64) uint64 {
	n := g.number()
	if len(g.echoes) > 0 && g.Chance(often) {
		n = Pick(g.Dice, g.echoes)
	}
	g.runs = append(g.runs, n&mask)
	return n & mask
}

func (g *Generator) runLength() int { return Pick(g.Dice, []int{256, 257, g.length(600)}) }
