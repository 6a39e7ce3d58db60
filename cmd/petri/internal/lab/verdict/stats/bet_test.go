package stats

import (
	"math/rand/v2"
	"testing"
)

func TestABetIsSeldomWonAtTheBoundHoweverLongItLasts(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 1))
	for _, noise := range []float64{0.01, 0.1, 1} {
		won := 0
		for range trials {
			values := make([]float64, 200)
			for i := range values {
				values[i] = 0.1 + noise*random.NormFloat64()/random.Float64() // with heavy tails
			}
			if SurelyUnder(values, 0.1, 0.1) {
				won++
			}
		}
		if won > trials/20 {
			t.Errorf("with noise of %g, it was won %d times in %d", noise, won, trials)
		}
	}
}

func TestAQuietBetTakesSixRounds(t *testing.T) {
	if SurelyUnder(make([]float64, 5), 0.1, 0.1) || !SurelyUnder(make([]float64, 6), 0.1, 0.1) {
		t.Error("it does not")
	}
}
