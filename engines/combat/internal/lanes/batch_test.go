package lanes

import "testing"

// The assembly's float arithmetic, one lane at a time. A wrong kill count needs a
// hit on, or one short of, a multiple of the hit points; the largest are worst.
func TestFloatKillsAreExact(t *testing.T) {
	for hitPoints := int64(1); hitPoints < 1<<25; hitPoints += 1 + hitPoints/5000 {
		r := reciprocalUp(float32(hitPoints))
		for power, kills := range map[int64]func(hit float32) float32{
			multiplyPower: func(hit float32) float32 { return hit * r },
			MaxPower:      func(hit float32) float32 { return hit / float32(hitPoints) },
		} {
			for n := max(2*power/hitPoints-20, 1); n*hitPoints <= 2*power+hitPoints; n++ {
				for _, hit := range []int64{min(n*hitPoints-1, 2*power), min(n*hitPoints, 2*power)} {
					if got := int64(kills(float32(hit))); got != hit/hitPoints {
						t.Fatalf("%d damage on %d hit points kills %d, want %d", hit, hitPoints, got, hit/hitPoints)
					}
				}
			}
		}
	}
}
