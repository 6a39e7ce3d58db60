package race

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/duet"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// Whole races are simulated in package experiment. These are the rules that stand alone.

func TestHowGapsAreWeighed(t *testing.T) {
	for name, c := range map[string]struct {
		gaps []float64
		want stats.Finding
	}{
		"too few":               {[]float64{0}, stats.Pending},
		"small":                 {[]float64{0.01, -0.3}, stats.Pending},
		"small in the middle":   {[]float64{0.01, -0.3, 0.3}, stats.Agrees},
		"gross":                 {[]float64{0.11, 0.2, 0.3}, stats.Disagrees},
		"large, but early":      {[]float64{0.07, 0.07, 0.07}, stats.Pending},
		"large to the very end": {[]float64{0.07, 0.07, 0.07, 0.07, 0.07}, stats.Disagrees},
	} {
		check := check{other: make([]round, len(c.gaps))}
		if got := check.weigh(c.gaps, 0.05, 2, 5); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestARewindWakesTheArmsThatLoseBlocks(t *testing.T) {
	arm := func(blocks int) *Arm { return &Arm{Row: &record.Row{}, blocks: make([]block, blocks)} }
	early, late, running, failed := arm(2), arm(4), arm(6), arm(6)
	failed.Row.Failure = &record.Failure{}
	g := &Group{arms: []*Arm{early, late, running, failed}, running: []*Arm{running}, rounds: make([]round, 6), sampled: true}
	g.duets.Group = g
	g.rewind(2)
	if !slices.Equal(g.running, []*Arm{late, running}) || g.sampled || len(early.blocks) != 2 {
		t.Errorf("%d arms run", len(g.running))
	}
}

func TestTheQueueIsTakenOutOfTimesAndRates(t *testing.T) {
	taken := Taken{Load: harness.Load{Queued: 0.75}}
	taken.Values = []record.Value{{Amount: 400, Unit: record.Time}, {Amount: 5, Unit: "MB/s"}, {Amount: 3, Unit: record.Allocs}}
	if got := fmt.Sprint(taken.unqueued().Values); got != "[{100 ns/op} {20 MB/s} {3 allocs/op}]" {
		t.Errorf("got %s", got)
	}
}

// A crowd counts how many of its members are at work at once.
type crowd struct{ now, most atomic.Int64 }

func (c *crowd) work() {
	c.most.Store(max(c.most.Load(), c.now.Add(1)))
	time.Sleep(time.Millisecond)
	c.now.Add(-1)
}

type link struct{ *crowd }

func (l *link) Shuffle(context.Context, uint32) error {
	l.work()
	return nil
}

func TestNoMoreRunAtOnceThanTheMachineHasRoomFor(t *testing.T) {
	var links, duets crowd
	var groups []*Group
	for range 16 {
		a := &Arm{Program: &link{&links}}
		a.pace.last.Load.Peak = 3 << 30
		groups = append(groups, &Group{running: []*Arm{a}})
	}
	defer func(cores int) { usableCores = cores }(usableCores)
	usableCores = 1
	r := &Race{random: rand.New(rand.NewPCG(1, 1)), clashes: map[Program]int{}}
	r.Now, r.Progress = time.Now, func(Progress) {}
	r.Duets = &Duets{Machine: duet.Machine{Cores: 16, Memory: 8 << 30}}
	r.shuffleCode(t.Context(), groups)
	r.playAll(t.Context(), groups, func(*Group, context.Context) error {
		duets.work()
		return nil
	})
	if links.most.Load() != 1 || duets.most.Load() != 1 {
		t.Errorf("%d links and %d duets ran at once", links.most.Load(), duets.most.Load())
	}
}

type allSettled struct{}

func (allSettled) Open(int) []*record.Row { return nil }

func TestNothingStopsOrCountsAsCheckedWhileACheckIsPending(t *testing.T) {
	a := &Arm{Row: &record.Row{}}
	g := &Group{
		Plan: stats.Plan{Looks: stats.Looks()}, Rule: allSettled{},
		arms: []*Arm{a}, running: []*Arm{a}, rounds: make([]round, 8), race: &Race{}, long: check{finding: stats.Pending},
	}
	g.duets.Group = g
	g.race.Budget = time.Hour
	g.dropSettled()
	g.publish()
	if g.sampled || !a.Row.Unchecked {
		t.Errorf("sampled: %t, unchecked: %t", g.sampled, a.Row.Unchecked)
	}
}

func TestAPaceThatNoiseKeptFromHalvingIsStillFalling(t *testing.T) {
	probe := func(ns float64, runs int) Taken {
		return Taken{Sample: record.Sample{Runs: runs, Values: []record.Value{{Amount: ns, Unit: record.Time}}}}
	}
	if p := (pace{}).after(probe(110e6, 1), 1).after(probe(72e6, 2), 2); !p.falling {
		t.Errorf("got %+v", p)
	}
	stalled := probe(1e5, 30)
	stalled.Wall = time.Second
	if p := (pace{}).after(probe(3e6, 1), 1).after(probe(1e6, 3), 3).after(stalled, 30); !p.falling {
		t.Errorf("after a stall off the clock, got %+v", p)
	}
}

func TestASuspectThatStartsAgainGivesWay(t *testing.T) {
	r := &Race{Way: record.Pairs}
	taken := func(ns float64) (s Taken) {
		s.Values = []record.Value{{Amount: ns, Unit: record.Time}}
		return s
	}
	for i := range 40 {
		old, new := &Arm{Row: &record.Row{}}, &Arm{Row: &record.Row{}}
		both := round{old: taken(100), new: taken(200 - float64(i))}
		r.Groups = append(r.Groups, &Group{SameWork: true, arms: []*Arm{old, new}, running: []*Arm{old, new}, rounds: []round{both, both}})
	}
	r.begin()
	for turn := range mostSuspects + 2 {
		want := r.Groups[min(turn, mostSuspects-1)]
		if due := r.due(); !slices.Equal(due, []*Group{want}) {
			t.Fatalf("turn %d: %d groups are due, from number %d", turn, len(due), slices.Index(r.Groups, due[0]))
		}
		want.rewind(2)
	}
}

func TestOnlyDuetsOfTheSameCodeKeepTheirPages(t *testing.T) {
	if _, err := exec.LookPath("printenv"); err != nil {
		t.Skip("needs printenv")
	}
	t.Setenv("GODEBUG", "own=1")
	play := func(ctx context.Context, takes []func(context.Context), _ time.Duration) error {
		takes[0](ctx)
		return nil
	}
	for untouched, want := range map[bool]string{true: "madvdontneed=0,own=1", false: "own=1"} {
		var got string
		take := func(ctx context.Context, _ int) (taken Taken, err error) {
			got, err = child.Command{Argv: []string{"printenv", "GODEBUG"}}.Output(ctx)
			return taken, err
		}
		arms := []*Arm{{Take: take, Untouched: true}, {Untouched: untouched}}
		d := duetSampler{Group: &Group{SameWork: true, arms: arms, race: &Race{}}, playing: true}
		d.race.Duets = &Duets{Play: play}
		if d.play(t.Context(), []*attempt{{arm: arms[0]}}); got != want {
			t.Errorf("GODEBUG is %q, want %q", got, want)
		}
	}
}
