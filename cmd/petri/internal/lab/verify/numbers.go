package verify

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// dice make the small choices of a search.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, among []T) T { return among[d.IntN(len(among))] }

// nudge is 0 as often as it is 1 or -1.
func (d dice) nudge() uint64 { return pick(d, []uint64{0, 0, 1, math.MaxUint64}) }

// number favours the places where behaviour turns: small numbers, powers, the source's
// own literals, and whatever the program already holds.
func (g *generator) number() (n uint64) {
	switch roll := g.IntN(100); {
	case roll < 10:
		n = 1<<g.IntN(65) + g.nudge()
	case roll < 17: // the ends of the machine's integers
		n = 1<<(8<<g.IntN(4)-g.IntN(2)) + g.nudge() - uint64(g.IntN(2))
	case roll < 26:
		n = uint64(math.Pow10(g.IntN(20))) + g.nudge()
	case roll < 36 && len(g.seeds.near.numbers) > 0:
		n = pick(g.dice, g.seeds.near.numbers) + g.nudge()
	case roll < 44 && len(g.seeds.numbers) > 0:
		n = pick(g.dice, g.seeds.numbers) + g.nudge()
	case roll < 56 && len(g.echoes) > 0:
		return pick(g.dice, g.echoes) + g.nudge()
	case roll < 66:
		n = g.Uint64() >> (g.IntN(2) * g.IntN(64))
	case roll < 70: // the ends of words, and of other blocks
		n = uint64(1+g.IntN(5))<<pick(g.dice, []int{3, 5, 6, 6, 8, 16}) + g.nudge()
	default:
		n = g.Uint64N(1 << g.IntN(8))
	}
	if g.chance(12) {
		return -n
	}
	return n
}

// nearby is a number like another.
func (g *generator) nearby(n uint64) uint64 {
	if g.chance(45) {
		return g.number()
	}
	return pick(g.dice, []uint64{n + 1, n - 1, n + 1, n - 1, 2 * n, uint64(int64(n) / 2), 10 * n, -n, n ^ 1<<g.IntN(64), n + g.number()})
}

var spareBits = [reflect.Uint64 + 1]int{
	reflect.Int8: 56, reflect.Uint8: 56, reflect.Int16: 48, reflect.Uint16: 48, reflect.Int32: 32, reflect.Uint32: 32,
}

// fit cuts a number to an integer type, and extends its sign again.
func fit(t *goType, n uint64) uint64 {
	spare := spareBits[t.Kind]
	if t.isSigned() {
		return uint64(int64(n<<spare) >> spare)
	}
	return n << spare >> spare
}

var oddFloats = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.MaxFloat64, math.SmallestNonzeroFloat64}

func (g *generator) float(t *goType) uint64 {
	f := float64(int64(g.number())) / pick(g.dice, []float64{1, 1, 2, 10, 1000, math.Pow10(g.IntN(40) - 20)})
	switch {
	case g.chance(20) && len(g.seeds.floats) > 0:
		f = pick(g.dice, g.seeds.floats)
	case g.chance(6):
		f = pick(g.dice, oddFloats)
	}
	if t.Kind == reflect.Float32 || t.Kind == reflect.Complex64 {
		f = float64(float32(f))
	}
	return math.Float64bits(f)
}

// length is that of a long run or a long list: just past a limit that the code may have.
func (g *generator) length(most int) int {
	n := 1 << g.IntN(bits.Len(uint(most)))
	if near := g.seeds.near.numbers; g.chance(50) && len(near) > 0 {
		n = int(min(pick(g.dice, near), uint64(most)))
	} else if g.chance(25) && len(g.seeds.numbers) > 0 {
		n = int(pick(g.dice, g.seeds.numbers) % uint64(most))
	}
	return max(1, n+g.IntN(4)-1)
}

// isLarge reports whether an argument may be what makes a call slow.
func isLarge(t *goType, v worker.Value) bool {
	const many = 2000
	switch {
	case v.Form != worker.Literal:
		return false
	case t.isInteger():
		return int64(v.N) > many || int64(v.N) < -many
	case len(v.S) > many || len(v.Items) > many/10:
		return true
	case t.Kind == reflect.Slice || t.Kind == reflect.Array:
		return slices.ContainsFunc(v.Items, func(item worker.Value) bool { return isLarge(t.elem, item) })
	}
	for i := 0; i < len(v.Items) && t.Kind == reflect.Struct; i++ {
		if isLarge(t.fields[i].goType, v.Items[i]) {
			return true
		}
	}
	return false
}
