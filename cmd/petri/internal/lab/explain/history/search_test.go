package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A fake is a line of commits with one benchmark, whose samples vary by 3%.
type fake struct {
	commits int
	// time is that of a commit in microseconds: 0 if it lacks the benchmark, and below 0 if that fails.
	time   func(commit int) float64
	broken []int
	// edited is the commit that changes the benchmark's source, if not 0.
	edited int
	random *rand.Rand
	built  map[int]bool
	// onDisk are the commits that are built and not freed, and mostOnDisk their greatest number.
	onDisk     map[int]bool
	mostOnDisk int
	// better is set if it reports hits, and not times.
	better string
	// samples are left before the user interrupts, if that is not 0.
	samples int
	// confirming is set once a step is raced against its parent.
	confirming bool
	// interrupt, if it is set, has the user interrupt the first build.
	interrupt context.CancelFunc
}

var theRow = record.ID{Name: "It"}

func (f *fake) Relevant(context.Context) (all []int) {
	for commit := range f.commits + 1 {
		all = append(all, commit)
	}
	return all
}

func (f *fake) Edits(context.Context) []gotest.Edit { return nil }
func (f *fake) NoMatch() error                      { return errors.New("no match") }

func (f *fake) SameTest(old, new int, _ record.ID) bool { return f.edited <= old || f.edited > new }

func (f *fake) Build(_ context.Context, commit int) error {
	f.built[commit] = true
	f.onDisk[commit] = true
	f.mostOnDisk = max(f.mostOnDisk, len(f.onDisk))
	if f.interrupt != nil {
		f.interrupt()
	}
	if slices.Contains(f.broken, commit) {
		return errors.New("syntax error")
	}
	return nil
}

func (f *fake) Keep(commits []int) {
	maps.DeleteFunc(f.onDisk, func(commit int, _ bool) bool { return !slices.Contains(commits, commit) })
}

func (f *fake) enter(field *race.Field, commit int, wanted func(record.ID) bool) {
	field.Traits = map[string]record.Traits{"hits": {Better: f.better}}
	row := &record.Row{ID: theRow, Input: "It", Role: record.Benchmark}
	switch ns := 1000 * f.time(commit); {
	case ns == 0 || !wanted(theRow):
	case ns < 0:
		row.Failure = &record.Failure{Status: record.Failed, Detail: "panic"}
		field.Add(row)
	default:
		field.Enter(&race.Arm{Row: row, Kind: race.Steady, Take: func(_ context.Context, runs int) (race.Taken, error) {
			if f.samples--; f.samples == 0 {
				return race.Taken{}, context.Canceled
			}
			values := []record.Value{{Amount: ns * math.Exp(0.03*f.random.NormFloat64()), Unit: record.Time}}
			if f.better != "" {
				values = append(values, record.Value{Amount: values[0].Amount, Unit: "hits"})
			}
			return race.Taken{Sample: record.Sample{Runs: runs, Values: values}, Usage: child.Usage{Wall: 25 * time.Millisecond}}, nil
		}})
	}
}

func (f *fake) Enter(_ context.Context, commits []int, e race.Entry, wanted func(record.ID) bool) error {
	for i, commit := range commits {
		f.enter(e.Fields[i], commit, wanted)
	}
	return nil
}

type between func(race.Entry)

func (b between) Enter(_ context.Context, e race.Entry) error {
	b(e)
	return nil
}

func (f *fake) Between(old, new int, wanted func(record.ID) bool) experiment.Subject {
	return between(func(e race.Entry) {
		f.confirming = true
		f.enter(e.Fields[0], old, wanted)
		f.enter(e.Newest(), new, wanted)
	})
}

// search goes on from an earlier history, unless that is nil.
func (f *fake) search(t *testing.T, seed uint64, h *History) (*History, error) {
	return f.searchUnder(t.Context(), t, seed, h)
}

func (f *fake) searchUnder(ctx context.Context, t *testing.T, seed uint64, h *History) (*History, error) {
	f.random = rand.New(rand.NewPCG(seed, 0))
	f.built = map[int]bool{}
	f.onDisk = map[int]bool{}
	if h == nil {
		h = &History{Format: formatVersion, Out: t.TempDir(), Progress: &progress{}}
		for commit := range f.commits + 1 {
			h.Commits = append(h.Commits, revision.Commit{Hash: fmt.Sprint(commit)})
		}
	}
	var m experiment.Method
	m.Options = race.Options{
		Budget: 10 * time.Second, SampleTime: race.ShortestSample, Fitted: true, Progress: func(race.Progress) {},
		Now: func() time.Time { return time.Time{} },
	}
	m.Policy, _ = policy.New(policy.Default())
	if f.better != "" {
		m.Policy.Units = []string{"hits"}
	}
	return h, (&search{History: h, method: m, timeline: f}).run(ctx)
}

func (f *fake) run(t *testing.T, seed uint64) *History {
	t.Helper()
	h, err := f.search(t, seed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// levels is the time that starts at 100, and changes at some commits to another.
func levels(changes ...float64) func(int) float64 {
	return func(commit int) float64 {
		level := 100.0
		for i := 0; i < len(changes) && int(changes[i]) <= commit; i += 2 {
			level = changes[i+1]
		}
		return level
	}
}

func found(h *History) string {
	var parts []string
	for _, s := range h.Steps {
		parts = append(parts, fmt.Sprint(s.Verdict, " at ", s.Hash, " ", s.Candidates))
	}
	for _, m := range h.Marks {
		parts = append(parts, fmt.Sprint(m.Event, " at ", m.Hash))
	}
	for _, d := range h.Drifts {
		parts = append(parts, fmt.Sprint("drift: ", d.Verdict))
	}
	return strings.Join(parts, "; ")
}

func TestWhatASearchFinds(t *testing.T) {
	for _, c := range []struct {
		fake
		want string
	}{
		{fake{commits: 64, time: levels(37, 130)}, "regression at 37 [37]"},
		{fake{commits: 1, time: levels(1, 70)}, "improvement at 1 [1]"},
		{fake{commits: 64, time: levels(9, 130, 50, 100)}, "regression at 9 [9]; improvement at 50 [50]"},
		{fake{commits: 64, time: levels(32, 130), broken: []int{0, 31, 32, 64}}, "regression at 33 [31 32 33]"},
		{fake{commits: 64, time: levels(20, -1, 22, 130)}, "regression at 22 [20 21 22]"},
		{fake{commits: 64, time: levels(0, 0, 11, 100, 40, 150, 60, 0)}, "regression at 40 [40]; appears at 11; vanishes at 60"},
		{fake{commits: 64, time: levels(21, 300), edited: 21}, "changes its own source at 21"},
		{fake{commits: 64, time: func(commit int) float64 { return 100 + float64(commit)/2 }}, "drift: regression"},
		{fake{commits: 64, time: func(commit int) float64 { return 100 + float64(commit)/2 }, better: "higher"}, "drift: improvement"},
	} {
		if got := found(c.run(t, 1)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTheCostGrowsWithTheLogarithm(t *testing.T) {
	f := fake{commits: 4096, time: levels(1234, 130)}
	if h := f.run(t, 1); found(h) != "regression at 1234 [1234]" || len(f.built) > 24 || f.mostOnDisk > 11 || h.WidestGap < 300 {
		t.Errorf("%s after %d builds, with a gap of %d", found(h), len(f.built), h.WidestGap)
	}
}

func TestNoiseIsNoStep(t *testing.T) {
	alarms := 0
	for seed := range uint64(100) {
		f := fake{commits: 64, time: levels()}
		if found(f.run(t, seed)) != "" {
			alarms++
		}
	}
	if alarms > 2 {
		t.Errorf("%d of 100 flat histories had a finding", alarms)
	}
}

func TestDriftHasItsRange(t *testing.T) {
	f := fake{commits: 100, time: func(commit int) float64 { return 100 + 1.5*float64(min(max(commit-50, 0), 25)) }}
	h := f.run(t, 1)
	if len(h.Drifts) != 1 || h.Index(h.Drifts[0].From) < 40 || h.Index(h.Drifts[0].To) > 85 {
		t.Errorf("got %+v", h.Drifts)
	}
}

func TestAnInterruptedSearchGoesOn(t *testing.T) {
	f := fake{commits: 64, time: levels(9, 130, 50, 100), samples: 250}
	h, err := f.search(t, 1, nil)
	if !errors.Is(err, context.Canceled) || !h.Progress.Surveyed {
		t.Fatalf("got %v", err)
	}
	h, err = Load(h.Out)
	if err == nil {
		_, err = f.search(t, 2, h)
	}
	if err != nil || found(h) != "regression at 9 [9]; improvement at 50 [50]" || f.built[64] && f.built[38] || h.Progress != nil {
		t.Errorf("%s after building %v, with %v", found(h), f.built, err)
	}
}

func TestAClearedTotalShowsTheBoundThatClearedIt(t *testing.T) {
	shown := 0
	for seed := range uint64(20) {
		f := fake{commits: 8, time: levels(4, 96)}
		for _, section := range f.run(t, seed).Sections() {
			if row := strings.Join(section.Table[1], " "); strings.Contains(row, "not worse") {
				shown++
				if surelyBetter := strings.Contains(row, " to -"); !surelyBetter && !strings.Contains(row, "at most") {
					t.Errorf("got %q", row)
				}
			}
		}
	}
	if shown == 0 {
		t.Error("no total was only cleared")
	}
}

func TestAStepOfAnotherSizeInItsOwnRaceIsNoDrift(t *testing.T) {
	f := &fake{commits: 64}
	f.time = func(commit int) float64 {
		if f.confirming {
			return levels(37, 300)(commit)
		}
		return levels(37, 130)(commit)
	}
	if h := f.run(t, 1); found(h) != "regression at 37 [37]" || !strings.Contains(fmt.Sprint(h.Warnings), "do not add up") {
		t.Errorf("%s, with %q", found(h), h.Warnings)
	}
}

func TestAnInterruptDuringTheFirstBuildsEndsTheSearch(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f := &fake{commits: 16, time: func(int) float64 { return 100 }, interrupt: interrupt}
	if _, err := f.searchUnder(ctx, t, 1, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAHistoryThatPointsAtNothingIsRefused(t *testing.T) {
	for _, rest := range []string{`"series":[null]`, `"series":[{"points":[{"index":7}]}]`, `"unfinished":{"pending":[null]}`} {
		dir := t.TempDir()
		os.WriteFile(filepath.Join(dir, FileName), []byte(`{"format":1,"commits":[{},{}],`+rest+`}`), 0o644)
		if _, err := Load(dir); err == nil {
			t.Errorf("%s was read", rest)
		}
	}
}
