package race

import (
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// An Entry is where a subject puts its arms.
type Entry struct {
	// Fields has one for each revision, from the oldest. Variants of one revision share a field.
	Fields []*Field
	Policy *policy.Policy
	// Options are those of its race.
	Options
	// Scratch is for builds. Out holds the results, which are no change to the subject.
	Scratch *disk.Scratch
	Out     string
	// CheckRounds fails if the race has too few for so many verdicts. A subject asks before it builds.
	CheckRounds func(tests int) error
}

// Newest is the field of the working tree, or of the last revision.
func (e Entry) Newest() *Field { return e.Fields[len(e.Fields)-1] }

// Runs are those of the fields.
func (e Entry) Runs() (runs []*record.Run) {
	for _, f := range e.Fields {
		runs = append(runs, &f.Run)
	}
	return runs
}

// Compare says which two revisions the fields are of.
func (e Entry) Compare(r revision.Range) {
	g := e.Newest().Setup.Gate
	g.Against = r.Old.Name
	if r.New != nil {
		g.New = r.New.Name
	}
	g.Accept = append(g.Accept, r.Accepted...)
	*e.Policy, _ = policy.New(g.Policy) // the range has checked its patterns
	if r.Note != "" {
		e.Fields[0].Warn("%s", r.Note)
	}
}

// Arms has one for each of some rows that can still run in a way.
func (e Entry) Arms(way record.Sampling, rows ...*record.Row) (arms []*Arm) {
	for _, row := range rows {
		for _, f := range e.Fields {
			if a := f.arms[armKey{row, way}]; a != nil && row.Ran() {
				arms = append(arms, a)
			}
		}
	}
	return arms
}

// A Field is a run, and the arms that fill its rows.
type Field struct {
	record.Run
	// Path is where this side has a path of the working tree. It is nil if no side was built.
	Path func(original string) string
	// Inspect, if it is set, looks at what the race has left behind, and may add to the run.
	Inspect func()

	arms map[armKey]*Arm
}

// A row may have one arm that counts its statements, and one that times it.
type armKey struct {
	row *record.Row
	way record.Sampling
}

// Enter adds an arm that is timed, and its row.
func (f *Field) Enter(a *Arm) {
	f.Add(a.Row)
	f.Attach(record.Pairs, a)
}

// Attach adds an arm for a row that the field has.
func (f *Field) Attach(way record.Sampling, a *Arm) {
	if f.arms == nil {
		f.arms = map[armKey]*Arm{}
	}
	f.arms[armKey{a.Row, way}] = a
}
