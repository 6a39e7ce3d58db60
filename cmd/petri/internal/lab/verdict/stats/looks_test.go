package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The signed-rank test is blind to the shape of the noise, so any one shape shows how often all looks together err.
func TestAllLooksTogetherClearARowOnItsThresholdWithinAlpha(t *testing.T) {
	const races = 40_000
	plan := Plan{Looks: Looks()}
	random := rand.New(rand.NewPCG(1, 1))
	cleared := 0
	for range races {
		// Sizes are kept in order, each with its sign, so a place is a rank.
		var isLoss []bool
		clears := func(look Look) bool {
			for len(isLoss) < look.Blocks {
				isLoss = slices.Insert(isLoss, random.IntN(len(isLoss)+1), random.IntN(2) == 0)
			}
			ranks := 0
			for i, loss := range isLoss {
				if loss {
					ranks += i + 1
				}
			}
			return signedRankTails(look.Blocks)[ranks] <= plan.ClearingLevel(look.Blocks)
		}
		if slices.ContainsFunc(plan.Looks, clears) {
			cleared++
		}
	}
	if rate := float64(cleared) / races; rate > Alpha || rate < 0.85*Alpha {
		t.Errorf("%.4f of them were cleared, want just under %v", rate, Alpha)
	}
}
