package child

import "testing"

func TestItMovesWithinAFewReadings(t *testing.T) {
	watch := StartStopwatch()
	for range 1000 {
		if watch.Elapsed() > 0 {
			return
		}
	}
	t.Error("a thousand readings were all the same")
}
