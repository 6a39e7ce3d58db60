// Package experiment takes a subject from its source to a result: it builds, races,
// records and judges.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/duet"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/result"
	"example.com/petri/cmd/petri/internal/lab/revision"
	"example.com/petri/cmd/petri/internal/lab/safefile"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Subject is what races: the benchmarks of some packages, or a puzzle's engines.
type Subject interface {
	// Enter builds the arms. It may change how the fields' samples are sized.
	Enter(ctx context.Context, e Entry) error
}

// An Explainer is a subject that can say more of a gate's result.
type Explainer interface {
	// Explain adds to the new side's run. It cannot fail, nor change a verdict.
	Explain(ctx context.Context, c gate.Comparison)
}

// An Entry is where a subject puts its arms.
type Entry struct {
	// Base is nil unless there is a revision to race against. With one, both
	// setups share a Gate.
	Tree, Base *race.Field
	Policy     *policy.Policy
	// Scratch is for builds. Out holds the results, which are no change to the subject.
	Scratch, Out string
}

// Compare says which two revisions the fields are of.
func (e Entry) Compare(r revision.Range) {
	g := e.Tree.Setup.Gate
	g.Against = r.Old.Name
	if r.New != nil {
		g.New = r.New.Name
	}
	g.Accept = append(g.Accept, r.Accepted...)
	*e.Policy, _ = policy.New(g.Policy) // the range has checked its patterns
	if r.Note != "" {
		e.Base.Warn("%s", r.Note)
	}
}

func (e Entry) fields() []*race.Field {
	if e.Base == nil {
		return []*race.Field{e.Tree}
	}
	return []*race.Field{e.Tree, e.Base}
}

// A Method says how to measure, whatever the subject.
type Method struct {
	race.Options
	// Sampler is "" to choose for each row.
	Sampler record.Sampler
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
	// Out is the folder for the samples, or "" for a new one. Force replaces what it holds.
	Out   string
	Force bool
}

// Run returns a result whenever there are samples, also beside an error.
func (x Experiment) Run(ctx context.Context, s Subject) (*result.Result, error) {
	err := x.FindDuets()
	if err != nil {
		return nil, err
	}
	folder, err := TakeFolder(x.Out, x.Force)
	if err != nil {
		return nil, err
	}
	defer folder.Release()
	scratch, err := safefile.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	e := x.NewEntry(x.Against, scratch, folder.Path)
	err = s.Enter(ctx, e)
	if err != nil {
		return nil, err
	}
	r, err := x.Race(ctx, s, e, func() error { return folder.Save(e.Tree, e.Base) })
	if !folder.saved {
		return nil, err
	}
	r.Out = folder.Path
	return &r, err
}

// Race takes a subject that has entered to its result. There is one after an error too.
func (m Method) Race(ctx context.Context, s Subject, e Entry, save func() error) (result.Result, error) {
	err := m.sample(ctx, e, save)
	r, unread := Conclude(e)
	explainer, canExplain := s.(Explainer)
	if err != nil || unread != nil || !canExplain || r.Comparison == nil {
		return r, cmp.Or(err, unread)
	}
	explainer.Explain(ctx, *r.Comparison)
	r, unread = Conclude(e)
	return r, cmp.Or(save(), unread)
}

// FindDuets gives the method the duet sampler, if this machine has it and the user wants it.
func (m *Method) FindDuets() error {
	if m.Sampler == record.Pairs {
		return nil
	}
	sampler, err := duet.New()
	switch {
	case err == nil:
		m.Duets = &race.Duets{Sampler: sampler, Machine: sampler.Machine, Forced: m.Sampler == record.Duet}
	case m.Sampler == record.Duet:
		return fmt.Errorf("--sampler duet: %w", err)
	}
	return nil
}

// NewEntry has empty fields. There is a base if against is not "".
func (m Method) NewEntry(against, scratch, out string) Entry {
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
	}
	e := Entry{Policy: &m.Policy, Scratch: scratch, Out: out}
	if against != "" {
		setup.Gate = &record.Gate{Race: fmt.Sprintf("%016x", rand.Uint64()), Against: against, Policy: m.Policy.Policy}
		e.Base = &race.Field{Run: record.Run{Setup: setup}}
	}
	e.Tree = &race.Field{Run: record.Run{Setup: setup}}
	return e
}

// sample fills the fields. It saves them now and then once they have a round, and at a good end.
func (m Method) sample(ctx context.Context, e Entry, save func() error) error {
	timed := stage{fields: e.fields()}.arms(e.Tree.Rows...)
	layouts := slices.ContainsFunc(timed, func(a *race.Arm) bool { return a.Program != nil })
	for _, f := range e.fields() {
		f.Setup.Layouts = layouts
		f.Setup.Unfinished = true
	}
	if e.Base != nil {
		tests := e.countTests()
		e.Tree.Setup.Gate.Tests = tests
		if needed := stats.SamplesNeeded(tests); m.Rounds > 0 && m.Rounds < needed && tests > 0 {
			return fmt.Errorf("too few samples: a test of %s needs --rounds %d or more", human.Count(tests, "row"), needed)
		}
	}
	for _, counts := range []bool{true, false} {
		s := stage{counts, e.fields()}
		r := m.newRace(e.Tree, s)
		if e.Base != nil {
			r.Groups = s.gateGroups(e)
		} else {
			r.Groups = s.ladderGroups(e)
			r.AddControl = func(row *record.Row) { e.Tree.Rows = append(e.Tree.Rows, row) }
		}
		r.Save = func() error {
			if e.countRounds() == 0 {
				return nil
			}
			return save()
		}
		err := r.Start(ctx)
		if err != nil {
			return err
		}
	}
	for _, f := range e.fields() {
		f.Setup.Unfinished = false
	}
	return save()
}

// newRace takes its sizes from a field, which also gets its warnings.
func (m Method) newRace(f *race.Field, s stage) *race.Race {
	r := &race.Race{Options: m.Options}
	r.SampleTime = f.Setup.SampleTime
	r.Fitted = f.Setup.Fitted
	r.Warn = func(text string) { f.Warn("%s", text) }
	if s.counts {
		r.Duets = nil
	}
	return r
}

// countRounds notes the most that any row has finished.
func (e Entry) countRounds() (rounds int) {
	for _, f := range e.fields() {
		for _, row := range f.Rows {
			counts := len(row.Values(record.Work))
			rounds = max(rounds, counts, len(row.Samples)-counts)
		}
	}
	for _, f := range e.fields() {
		f.Setup.Rounds = rounds
	}
	return rounds
}

// Conclude goes through the files' own bytes, so that it says what petri compare
// and petri report would say of them.
func Conclude(e Entry) (result.Result, error) {
	tree, err := record.Decode(record.FileName, e.Tree.Encode())
	var base *record.Run
	if err == nil && e.Base != nil {
		base, err = record.Decode(record.BaseFileName, e.Base.Encode())
	}
	if err != nil {
		return result.Result{}, err
	}
	return result.Of(tree, base)
}
