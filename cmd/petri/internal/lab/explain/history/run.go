package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/why"
	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Request asks for the history of some packages.
type Request struct {
	experiment.Method
	Packages gotest.Options
	// Since is the range, as the user wrote it.
	Since string
	// Why is the time for the experiments on each step, or 0 if steps are not to be explained.
	Why time.Duration
	// Out is the folder for the result, or "" for a new one. Force replaces a history that it holds.
	Out   string
	Force bool
	// Note hears what the user should know at once.
	Note func(format string, args ...any)
}

// Run returns what it has found so far beside an error, once the search has begun.
func (r Request) Run(ctx context.Context) (*History, error) {
	spec, err := revision.ParseSpec(r.Since)
	if err == nil {
		err = r.chooseSampling()
	}
	if err != nil {
		return nil, err
	}
	folder, err := experiment.TakeFolder(r.Out, true)
	if err != nil {
		return nil, err
	}
	defer folder.Release()
	scratch, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()

	timeline, err := gotest.OpenTimeline(ctx, r.Packages, spec, scratch, folder.Path)
	if err != nil {
		return nil, err
	}
	timeline.Counting = r.Policy.MayGate(record.Work)
	h, err := r.begin(timeline, folder.Path)
	if err != nil {
		return nil, err
	}
	s := &search{History: h, method: r.Method, timeline: packages{timeline, r.Why}, scratch: scratch}
	return h, s.run(ctx)
}

// packages are a timeline whose steps may be explained.
type packages struct {
	*gotest.Timeline
	why time.Duration
}

func (p packages) Between(old, new int, wanted func(record.ID) bool) experiment.Subject {
	subject := p.Timeline.Between(old, new, wanted)
	if p.why == 0 {
		return subject
	}
	return explained{subject, p.why}
}

type explained struct {
	*gotest.Subject
	budget time.Duration
}

func (x explained) Conclude(ctx context.Context, e race.Entry, c gate.Comparison) {
	why.Search{Subject: x.Subject, Budget: x.budget, EveryChange: true}.Explain(ctx, e, c)
}

// chooseSampling spares a search the duets, layouts and long samples that only times need.
func (r *Request) chooseSampling() error {
	units := slices.Clone(r.Policy.Units)
	for _, rule := range r.Policy.Rules {
		units = append(units, rule.Units...)
	}
	if slices.ContainsFunc(units, func(unit string) bool { return !record.IsCount(unit) }) {
		return r.FindDuets()
	}
	r.OneLayout = true
	if r.Fitted {
		r.Fitted = false
		r.SampleTime = 5 * time.Millisecond
	}
	return nil
}

// begin takes up a search that was interrupted, if the folder holds the same one.
func (r Request) begin(t *gotest.Timeline, dir string) (*History, error) {
	run := r.NewEntry(1, "", nil, "").Newest().Run
	t.Describe(&run)
	question := fmt.Sprint(t.Commits[0].Hash, run.Setup.Commit, r.Packages.Patterns, r.Packages.Bench, r.Packages.Tags,
		r.Packages.Cores, r.Packages.Arguments, r.Packages.SameTests, run.Setup.GoVersion, run.Setup.Settings)
	if r.Packages.Runs != nil {
		question += fmt.Sprint(r.Packages.Runs)
	}
	h := &History{
		Format: formatVersion, Setup: run.Setup, Since: r.Since, Policy: r.Policy.Policy, Commits: t.Commits, Out: dir,
		Steps: []Step{}, Totals: []Total{}, Drifts: []Drift{}, Marks: []Mark{}, Series: []*Series{},
		PassedOver: []Failure{}, Warnings: append([]string{}, run.Warnings...), Progress: &progress{Question: question},
	}
	if r.Force {
		return h, nil
	}
	earlier, err := Load(dir)
	switch {
	case earlier == nil:
		return h, err
	case earlier.Progress == nil:
		err = fmt.Errorf("%s already holds a history", dir)
	case earlier.Progress.Question != question || !policy.Same(earlier.Policy, h.Policy):
		err = fmt.Errorf("%s holds an unfinished history of other commits, benchmarks or settings", dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --out, or replace it with --force", err)
	}
	r.Note("going on with the search in %s", dir)
	earlier.Out = dir
	return earlier, nil
}
