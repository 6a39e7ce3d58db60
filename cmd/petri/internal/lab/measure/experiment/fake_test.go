package experiment

import (
	"context"
	"math"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/duet"
	"example.com/petri/cmd/petri/internal/lab/measure/harness"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A process is what a simulated one is asked, and what it then does.
type process struct {
	runs   int
	inDuet bool

	// timed and untimed are the nanoseconds that it would take alone.
	timed, untimed float64
	// busy is the cores that it uses while it is timed.
	busy   float64
	memory int64
	// load is what it tells of itself, and allocs are those of an operation, if it reports any.
	load   harness.Load
	allocs *float64
	err    error
}

// A job fills in a process.
type job func(p *process)

func steady(ns float64) job { return func(p *process) { p.timed = ns * float64(p.runs) } }

// then runs a job, and lets another change what it did.
func (j job) then(more job) job {
	return func(p *process) {
		j(p)
		more(p)
	}
}

// A rig is an experiment on simulated processes. No clock has a say in it.
type rig struct {
	Method
	entry race.Entry
	// wall is the time that all processes took, and duets how many ran in one.
	wall  time.Duration
	duets int
	saves int
	// linking is the nanoseconds that all links took.
	linking atomic.Int64
}

type duetKey struct{}

func playDuet(ctx context.Context, takes []func(context.Context), _ time.Duration) error {
	for _, take := range takes {
		take(context.WithValue(ctx, duetKey{}, len(takes)))
	}
	return nil
}

// newRig has pairs only, unless an option gives it duets.
func newRig(seed uint64, against string, options ...func(*Method)) *rig {
	r := &rig{}
	r.Options = race.Options{
		Budget: 10 * time.Second, SampleTime: race.ShortestSample, Fitted: true, Seed: seed, Progress: func(race.Progress) {},
		Now: func() time.Time { return time.Time{}.Add(r.wall + time.Duration(r.linking.Load())) },
	}
	r.Policy, _ = policy.New(policy.Default())
	for _, option := range options {
		option(&r.Method)
	}
	revisions := 1
	if against != "" {
		revisions = 2
	}
	r.entry = r.NewEntry(revisions, against, nil, "")
	return r
}

func withDuets(m *Method) {
	m.Duets = &race.Duets{Play: playDuet, Machine: duet.Machine{Cores: 1, Memory: 8 << 30}}
}

func withRounds(rounds int) func(*Method) { return func(m *Method) { m.Rounds = rounds } }

func withThreshold(percent float64) func(*Method) {
	return func(m *Method) { m.Policy.Threshold = percent }
}

func (r *rig) enter(f *race.Field, input, engine string, j job) *race.Arm {
	const startUp = 4e6
	row := &record.Row{ID: record.ID{Name: input + engine}, Input: input, Engine: engine, Role: record.Benchmark}
	a := &race.Arm{Row: row, Take: func(ctx context.Context, runs int) (race.Taken, error) {
		company, inDuet := ctx.Value(duetKey{}).(int)
		p := process{runs: runs, inDuet: inDuet, untimed: startUp, busy: 1}
		j(&p)
		slowdown := float64(max(company, 1))
		usage := child.Usage{
			Wall: time.Duration(slowdown * (p.timed + p.untimed)), CPU: time.Duration(p.busy*p.timed + startUp), Memory: p.memory,
		}
		if p.untimed > 0 && p.busy > 0 && p.untimed != startUp && !inDuet {
			usage.CPU += time.Duration(p.untimed - startUp)
		}
		r.wall += usage.Wall
		if inDuet {
			r.duets++
		}
		values := []record.Value{{Amount: slowdown * p.timed / float64(runs), Unit: record.Time}}
		if p.allocs != nil {
			values = append(values, record.Value{Amount: *p.allocs, Unit: record.Allocs})
		}
		return race.Taken{Sample: record.Sample{Runs: runs, Values: values}, Usage: usage, Load: p.load}, p.err
	}}
	f.Enter(a)
	return a
}

func (r *rig) pair(name string, old, new job) {
	r.enter(r.entry.Fields[0], name, "", old)
	r.enter(r.entry.Newest(), name, "", new)
}

func (r *rig) start(ctx context.Context) (Result, error) {
	return Race(ctx, nil, r.entry, func() error {
		r.saves++
		return nil
	})
}

func (r *rig) run(t *testing.T) Result {
	t.Helper()
	got, err := r.start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// gated races one benchmark, and returns its row.
func gated(t *testing.T, old, new job, options ...func(*Method)) (gate.Row, *rig) {
	t.Helper()
	r := newRig(1, "old", options...)
	r.pair("x", old, new)
	return r.run(t).Comparison.Rows[0], r
}

// runs are those of the first sample.
func (r *rig) runs() int { return r.entry.Newest().Rows[0].Samples[0].Runs }

// noisy varies a job by so much when it runs alone, and by 2% in a duet.
func noisy(random *rand.Rand, alone float64, j job) job {
	return j.then(func(p *process) {
		spread := alone / 2 * (1 + 1/(1+p.timed/50e6)) // a long run varies by half as much
		if p.inDuet {
			spread = 0.02
		}
		p.timed *= math.Exp(spread * random.NormFloat64())
	})
}

// A shuffler is a Program that remembers its layout.
type shuffler struct {
	layout uint32
	// Each link adds its time to a clock, if it has one.
	link  time.Duration
	clock *atomic.Int64
}

func (s *shuffler) Shuffle(_ context.Context, seed uint32) error {
	s.layout = seed
	if s.clock != nil {
		s.clock.Add(int64(s.link))
	}
	return nil
}

// long is set by scripts/check.
func long() bool { return os.Getenv("PETRI_LONG_TESTS") != "" }

// trials are the first tenth of some seeds, unless the tests may take long.
func trials(full int) uint64 {
	if long() {
		return uint64(full)
	}
	return uint64(full / 10)
}
