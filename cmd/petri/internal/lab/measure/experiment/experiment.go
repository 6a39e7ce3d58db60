// Package experiment takes a subject from its source to a result: it builds, races,
// records and judges.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/duet"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Subject is what races: the benchmarks of some packages, or a puzzle's engines.
type Subject interface {
	// Enter builds the arms. It may change how the fields' samples are sized.
	Enter(ctx context.Context, e race.Entry) error
}

// A Concluder is a subject that has more to say once a gate has its verdicts: what is unchecked, or why a row is slower.
type Concluder interface {
	// Conclude adds to the new side's run. It cannot fail, nor change a verdict.
	Conclude(ctx context.Context, e race.Entry, c gate.Comparison)
}

// A Method says how to measure, whatever the subject.
type Method struct {
	race.Options
	// Sampler is "" to choose for each row.
	Sampler record.Sampling
	Policy  policy.Policy
	Cores   int
	Shard   *record.Shard
	// Command is what the user typed.
	Command string
}

// An Experiment is one race, and where to keep it.
type Experiment struct {
	Method
	// Against names the revision to race against, if any.
	Against string
	// Before gives the policy that the old side would have had, by where that side has a path.
	Before func(path func(string) string) (record.Policy, error)
	// PolicyFile is what to call its file.
	PolicyFile string
	// Out is the folder for the samples, or "" for a new one. Force replaces what it holds.
	Out   string
	Force bool
}

// Run returns a result whenever there are samples, also beside an error.
func (x Experiment) Run(ctx context.Context, s Subject) (*Result, error) {
	err := x.FindDuets()
	if err != nil {
		return nil, err
	}
	folder, err := TakeFolder(x.Out, x.Force)
	if err != nil {
		return nil, err
	}
	defer folder.Release()
	scratch, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()

	revisions := 1
	if x.Against != "" {
		revisions = 2
	}
	e := x.NewEntry(revisions, x.Against, scratch, folder.Path)
	err = s.Enter(ctx, e)
	if err != nil {
		return nil, err
	}
	x.noteEditedPolicy(e)
	r, err := Race(ctx, s, e, func() error { return folder.Save(e.Runs()) })
	if !folder.saved {
		return nil, err
	}
	r.Out = folder.Path
	return &r, err
}

// noteEditedPolicy keeps a change from loosening its own gate unseen.
func (x Experiment) noteEditedPolicy(e race.Entry) {
	if len(e.Fields) < 2 || x.Before == nil {
		return
	}
	g := e.Newest().Setup.Gate
	before, err := x.Before(e.Fields[0].Path)
	if err != nil { // the change may be what mends it
		e.Newest().Warn("the old side's policy file %s cannot be read; the working tree's applies", x.PolicyFile)
		return
	}
	before.Accept = g.Accept
	if !policy.Same(before, g.Policy) {
		g.Before = &before
		e.Newest().Warn("the policy file %s differs between the two sides; the working tree's applies", x.PolicyFile)
	}
}

// Race takes a subject's entry of one revision or two to its result. There is one after an error too.
func Race(ctx context.Context, s Subject, e race.Entry, save func() error) (Result, error) {
	design := Gates
	if len(e.Fields) == 1 {
		design = Ladders
	}
	err := Sample(ctx, e, design, save)
	r, unjudged := Judge(e.Runs()...)
	concluder, concludes := s.(Concluder)
	if err != nil || unjudged != nil || r.Comparison == nil || !concludes {
		return r, cmp.Or(err, unjudged)
	}
	concluder.Conclude(ctx, e, *r.Comparison)
	// The result comes from the record alone, so a saved run says the same. Its policy has been read before.
	r, _ = Judge(e.Runs()...)
	return r, save()
}

// FindDuets gives the method the duet sampler, if this machine has it and the user wants it.
func (m *Method) FindDuets() error {
	if m.Sampler == record.Pairs {
		return nil
	}
	stage, err := duet.New()
	switch {
	case err == nil:
		m.Duets = &race.Duets{Play: stage.Round, Machine: stage.Machine, Forced: m.Sampler == record.Duet}
	case m.Sampler == record.Duet:
		return fmt.Errorf("--sampler duet: %w", err)
	}
	return nil
}

// NewEntry has an empty field for each of some revisions. Against names the first of several.
func (m Method) NewEntry(revisions int, against string, scratch *disk.Scratch, out string) race.Entry {
	setup := record.Here("")
	setup.Seed = m.Seed
	setup.SampleTime = m.SampleTime
	setup.Fitted = m.Fitted
	setup.Cores = m.Cores
	setup.Shard = m.Shard
	setup.Command = m.Command
	if m.Rounds == 0 {
		setup.Budget = m.Budget
		setup.Looks = stats.Looks()
		setup.PairedOnly = true
	}
	if m.Precision > 0 {
		setup.Precision = math.Round(1e8*m.Precision) / 1e6
		setup.Looks = stats.PreciseLooks()
	}
	if against != "" {
		setup.Gate = &record.Gate{Race: fmt.Sprintf("%016x", rand.Uint64()), Against: against, Policy: m.Policy.Policy}
	}
	e := race.Entry{Policy: &m.Policy, Options: m.Options, Scratch: scratch, Out: out, CheckRounds: m.checkRounds}
	for range revisions {
		setup.Settings = maps.Clone(setup.Settings)
		e.Fields = append(e.Fields, &race.Field{Run: record.Run{Setup: setup}})
	}
	return e
}

// Sample fills the fields. It saves them now and then once they have a round, and at a good end.
func Sample(ctx context.Context, e race.Entry, design Design, save func() error) error {
	newest := e.Newest()
	layouts := slices.ContainsFunc(e.Arms(record.Pairs, newest.Rows...), func(a *race.Arm) bool { return a.Program != nil })
	for _, f := range e.Fields {
		f.Setup.Layouts = layouts
		f.Setup.Unfinished = true
	}
	if g := newest.Setup.Gate; g != nil {
		g.Tests = countTests(e)
		if err := e.CheckRounds(g.Tests); err != nil {
			return err
		}
	}
	e.SampleTime = newest.Setup.SampleTime // the subject may have changed these
	e.Fitted = newest.Setup.Fitted
	saveRounds := func() error {
		if countRounds(e) == 0 {
			return nil
		}
		return save()
	}
	for _, way := range []record.Sampling{record.Counts, record.Pairs} {
		r := &race.Race{Entry: e, Way: way, Groups: design(e, way), Save: saveRounds}
		err := r.Start(ctx)
		if err != nil {
			return err
		}
	}
	for _, f := range e.Fields {
		f.Setup.Unfinished = false
		if f.Inspect != nil {
			f.Inspect()
		}
	}
	return save()
}

func (m Method) checkRounds(tests int) error {
	if needed := stats.SamplesNeeded(tests); m.Rounds > 0 && m.Rounds < needed && tests > 0 {
		return fmt.Errorf("too few samples: a test of %s needs --rounds %d or more; without --rounds, each row gets as many as it needs",
			human.Count(tests, "row"), needed)
	}
	return nil
}

// countRounds notes the most that any row has finished.
func countRounds(e race.Entry) (rounds int) {
	for _, f := range e.Fields {
		for _, row := range f.Rows {
			counts := len(row.Values(record.Work))
			rounds = max(rounds, counts, len(row.Samples)-counts)
		}
	}
	for _, f := range e.Fields {
		f.Setup.Rounds = rounds
	}
	return rounds
}
