package puzzles

import (
	"context"
	"regexp"
	"sync/atomic"
	"testing"

	"example.com/petri/engines/combat"
)

// A deadline that passes when the test says.
type deadline struct {
	context.Context
	passed atomic.Bool
}

func (d *deadline) Err() error {
	if d.passed.Load() {
		return context.DeadlineExceeded
	}
	return nil
}

func TestATimeOutGivesWhatTheSearchHasFound(t *testing.T) {
	d := &deadline{Context: t.Context()}
	ctx := WithReach(d, func(reach string) {
		if len(reach) > len("at boost 999") {
			d.passed.Store(true)
		}
	})
	_, _, err := Searcher("heap")(ctx, combat.Search{Armies: combat.Example(), MaxBoost: combat.MaxValue})
	if err == nil || !regexp.MustCompile(`part 1: 5216; part 2: every boost below 1\d\d\d loses`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
