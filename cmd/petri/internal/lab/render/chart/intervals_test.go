package chart

import "testing"

func TestTheTicksOfAChangeSpanMostOfIt(t *testing.T) {
	for reach := 0.05; reach < 4; reach *= 1.1 {
		farthest := 0.0
		for _, tick := range changeTicks(reach) {
			farthest = max(farthest, tick.Value)
		}
		if farthest < 0.39*reach {
			t.Errorf("with a reach of %.2f, the last is at %.2f", reach, farthest)
		}
	}
}
