package stats

// Runs alone are dear, so they are taken one round at a time, and stop as soon as
// they have shown enough. A bet allows that without any plan of looks.
//
// A gambler starts with 1, and before each round stakes a part of it on the next
// value lying under a bound. If the values are centred on the bound, or above it,
// the game is at best fair. A fair game reaches 20 at most 1 time in 20, however
// long it lasts (Ville's inequality). So a purse of 20 is a test at 5%.
//
// Wins and losses are capped, so the noise need only be symmetric, and one wild
// value costs no more than a bad one.

// A Finding is what a check has shown so far. They are in order of gravity.
type Finding uint8

// The findings.
const (
	Agrees Finding = iota
	Pending
	Disagrees
)

// stakes are those of several gamblers, who pool their purses. The bold one wins
// soonest on a quiet machine, and the careful one on a noisy one.
var stakes = []float64{0.45, 0.9}

// SurelyUnder reports whether some values have shown that their centre lies under a
// bound. A value that is a whole reach away from it counts in full.
func SurelyUnder(values []float64, bound, reach float64) bool {
	purses := make([]float64, len(stakes))
	for i := range purses {
		purses[i] = 1 / float64(len(stakes))
	}
	for _, value := range values {
		win := max(-1, min((bound-value)/reach, 1))
		pool := 0.0
		for i, stake := range stakes {
			purses[i] *= 1 + stake*win
			pool += purses[i]
		}
		if pool >= 1/Alpha {
			return true
		}
	}
	return false
}
