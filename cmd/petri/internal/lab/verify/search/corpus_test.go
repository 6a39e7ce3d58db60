package search

import (
	"math/rand/v2"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

func ran(blocks ...uint32) (runs [2]host.Run) {
	for _, block := range blocks {
		runs[prog.New].Features = append(runs[prog.New].Features, block<<worker.FeatureBits)
	}
	return runs
}

func numbered(n int) worker.Program { return worker.Program{{Func: n}} }

func TestTheProgramOfARareBlockIsMutatedMost(t *testing.T) {
	d := prog.Dice{Rand: rand.New(rand.NewPCG(1, 0))}
	c := newCorpus([2][]Heat{prog.New: {Hot, Hot}})
	c.add(d, numbered(0), ran(0), true)
	c.add(d, numbered(1), ran(1), true)
	for range 1000 {
		c.add(d, numbered(0), ran(0), true)
	}
	var chosen [2]int
	for range 2000 {
		if p := c.choose(d); p != nil {
			chosen[p[0].Func]++
		}
	}
	if chosen[0] == 0 || chosen[1] < 4*chosen[0] {
		t.Errorf("the common and the rare were chosen %v times", chosen)
	}
}

func TestASearchGoesOnWhileItAdvances(t *testing.T) {
	// A new block is reached each second, up to some time.
	for lastAdvance, want := range map[int]int{2: 11, 7: 15, 30: 21} {
		second := 0
		s := &Search{Budget: 20 * time.Second, Least: 10 * time.Second, Searchers: 1, Heat: [2][]Heat{prog.New: make([]Heat, 40)}}
		s.Spent = func() time.Duration { return time.Duration(second) * time.Second }
		f := newFindings(s)
		f.start = time.Now().Add(time.Hour) // so that only its CPU time counts
		for !f.isOver(0) {
			if second++; second <= lastAdvance {
				f.corpus.add(prog.Dice{}, numbered(0), ran(uint32(second)), false)
			}
		}
		if second != want {
			t.Errorf("advancing until %d s, it ends after %d s, and not %d s", lastAdvance, second, want)
		}
	}
}

func TestLongShotsLeaveMostOfTheTimeToTheSearch(t *testing.T) {
	spent := time.Duration(0)
	s := &Search{Budget: time.Hour, Least: time.Hour, Searchers: 1, Spent: func() time.Duration { return spent }, Wanted: func(string) bool { return true }}
	f := newFindings(s)
	f.start = time.Now().Add(time.Hour)
	function := &prog.Function{}
	minor := results.Mismatch{Kind: "no longer panics", Blamed: function, Shown: function}
	grave := results.Mismatch{Kind: "now panics", Blamed: function, Shown: function}
	f.settle(minor, nil, time.Second)
	if spent = 2 * time.Second; f.isNews(minor, false) || !f.isNews(grave, false) {
		t.Error("half of the time has gone into minor differences, so only a grave one is worth more")
	}
	if spent = time.Minute; !f.isNews(minor, false) {
		t.Error("the minor one never gets its turn")
	}
}
