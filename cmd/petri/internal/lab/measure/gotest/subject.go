package gotest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Subject is the benchmarks of some packages, as an experiment takes them.
type Subject struct {
	Options Options
	// Key is the name part that makes ladders. KeyGiven warns if it makes none.
	Key      string
	KeyGiven bool
	// MeasureIdentical also enters packages that are the same on both sides.
	MeasureIdentical bool
	// Counting counts the statements of the rows whose policy gates them.
	Counting bool

	// MostRows, if it is set, leaves out the rows that run no changed code, and most of those beyond so many.
	// A package that cannot be raced then gives its reason, and the others go on. Untimed counts what was left out.
	MostRows, Untimed int
	// These go with MostRows. They are the time for finding the benchmarks of all packages, and about that for racing them.
	FindLimit, RowsLimit time.Duration

	// Suite is nil until the subject has been entered.
	*Suite
	// wanted, if set, chooses among the rows.
	wanted func(record.ID) bool
	entered
}

// entered is what a subject knows once it has an entry.
type entered struct {
	entry  race.Entry
	fields map[*project.Side]*race.Field
	// benchmarks are those behind the rows.
	benchmarks map[*record.Row]*Benchmark
	// account is that of a gate, and coverage has the evidence that each row can give.
	account  *change.Account
	coverage map[record.ID]coverage
	// reports have what the benchmarks of each binary have run.
	reports map[discoveryKey]map[string][]count.Count
	batches map[discoveryKey]*batch
	// waiting are the benchmarks among which MostRows are to be chosen.
	waiting []*Benchmark
	// silence says why a package with benchmarks had no row.
	silence error
	// matched is set once the pattern has found a benchmark, in whichever shard.
	matched bool
	// afterwards are called when the race has ended.
	afterwards []func()
}

// Benchmark is the one behind a row.
func (s *Subject) Benchmark(row *record.Row) *Benchmark { return s.benchmarks[row] }

// Enter builds the packages and adds their benchmarks to the fields.
func (s *Subject) Enter(ctx context.Context, e race.Entry) (err error) {
	if s.Suite == nil {
		s.Suite, err = Open(ctx, s.Options, e.Scratch, e.Out)
	}
	if err != nil {
		return err
	}
	s.begin(e)
	s.describe()
	if s.Range != nil && slices.ContainsFunc(s.Twins(s.Old, s.New), s.willBeCompared) {
		err = e.CheckRounds(1)
	}
	if s.Range != nil && s.wanted == nil {
		s.openAccount()
	}
	if err == nil {
		err = s.enterAll(ctx)
	}
	s.advise()
	// Each benchmark has now run, and has written whatever it writes only once.
	s.afterwards = append(s.afterwards, s.watchFixtures())
	e.Newest().Inspect = func() {
		for _, inspect := range s.afterwards {
			inspect()
		}
		s.warnOfEmptyLoops(timeEmptyLoop())
	}
	return err
}

// willBeCompared reports whether the source shows a row on both sides.
func (s *Subject) willBeCompared(t project.Twin) bool {
	if t.New == nil || t.Old == nil || s.entry.Newest().Setup.Shard != nil || s.entry.Policy.Rules != nil {
		return false
	}
	theirs := s.chosen(t.Old)
	return s.Runs != nil || slices.ContainsFunc(s.chosen(t.New), func(name string) bool { return slices.Contains(theirs, name) })
}

// chosen are the functions in a package's source of which the pattern may match some benchmark.
func (s *Subject) chosen(pkg *project.Package) []string {
	return slices.DeleteFunc(functionsOf(change.TestsOf(pkg.Package)), func(name string) bool { return !mayMatch(s.pattern(pkg), name) })
}

// begin gives each side its field. Variants all share one.
func (s *Subject) begin(e race.Entry) {
	s.entered = entered{entry: e, fields: map[*project.Side]*race.Field{}, benchmarks: map[*record.Row]*Benchmark{}, matched: s.wanted != nil}
	s.reports = map[discoveryKey]map[string][]count.Count{}
	s.batches = map[discoveryKey]*batch{}
	for i, side := range s.Sides {
		s.fields[side] = e.Fields[min(i, len(e.Fields)-1)]
		s.fields[side].Path = side.Path
	}
}

func (s *Subject) enterAll(ctx context.Context) error {
	s.matched = s.matched || s.Runs != nil || s.MostRows > 0
	var identical []*project.Package
	for i, path := range s.Paths {
		if s.binaries(path, s.Cores[0]) == nil {
			continue
		}
		s.Progress(race.Progress{Phase: "building", Done: i, Total: len(s.Paths), Detail: path})
		var edit *change.Edit
		if s.Range != nil && s.Old.Package(path) != nil && s.New.Package(path) != nil {
			old, new := s.Old.Package(path), s.New.Package(path)
			if !s.Change.Reaches(old.Package, new.Package) && !s.MeasureIdentical {
				identical = append(identical, new)
				s.entry.Newest().Identical = append(s.entry.Newest().Identical, path)
				continue
			}
			edit = s.Change.EditOf(old.Package, new.Package)
			s.compareToolchains(old.Go, new.Go)
		}
		mayRunIt := func(name string) bool { return edit.Touches(goName(name)) }
		if s.MostRows > 0 && (edit == nil || len(s.Change.Parts()) == 0 || !slices.ContainsFunc(s.chosen(s.New.Package(path)), mayRunIt)) {
			continue
		}
		enter := s.enterPackage
		if s.Runs != nil {
			enter = s.enterProgram
		} else if s.MostRows > 0 {
			enter = s.enterInTime
		}
		err := s.Build(ctx, path)
		if err == nil {
			err = enter(ctx, path, edit)
		}
		if err != nil && (s.MostRows == 0 || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			s.Warn("the benchmarks of %s were not raced: %s", path, child.Quote("", "%s", err.Error()))
		}
	}
	if s.MostRows > 0 {
		s.enterChosen()
	}
	err := s.checkPattern(ctx, identical)
	if err == nil && s.Counting {
		err = s.addCounters(ctx)
	}
	return err
}

func (s *Subject) describe() {
	tree := s.entry.Newest()
	s.New.Describe(&tree.Run)
	for _, v := range s.With {
		tree.Setup.With = append(tree.Setup.With, v.Name)
	}
	if s.Range != nil {
		s.Old.Describe(&s.entry.Fields[0].Run)
		s.entry.Compare(*s.Range)
	}
	if tree.Setup.Shard != nil { // its rows have to be named as those of the other shards are
		tree.Setup.Packages = len(s.Paths)
	}
}

// checkPattern keeps a mistyped pattern from passing for want of a change.
func (s *Subject) checkPattern(ctx context.Context, identical []*project.Package) error {
	for i := 0; i < len(identical) && !s.matched; i++ {
		pkg := identical[i]
		err := pkg.Build(ctx)
		if err != nil {
			return err
		}
		found, err := s.binaryOf(pkg, s.Cores[0]).discoverUnder(ctx, *s.entry.Policy)
		for _, b := range found.benchmarks {
			s.matched = true
			if b.failure.Fatal() {
				err = errors.Join(err, fmt.Errorf("%s.%s: %w", pkg.Twin, b.ID().Name, b.failure))
			}
		}
		if err != nil {
			return err
		}
	}
	if !s.matched {
		return errors.Join(s.NoMatch(), s.silence)
	}
	return nil
}

// enterPackage has no edit unless two revisions both have the package.
func (s *Subject) enterPackage(ctx context.Context, path string, edit *change.Edit) error {
	counted := s.buildCountersAhead(ctx, s.binaries(path, s.Cores[0]), edit)
	defer counted()
	var entered []string
	for _, cores := range s.Cores {
		binaries := s.binaries(path, cores)
		err := s.discoverAll(ctx, binaries, *s.entry.Policy)
		if err != nil {
			return err
		}
		batched := s.wantBatches(binaries)
		for _, binary := range binaries {
			found := s.found[binary.key()]
			addTraits(&s.fields[binary.Side].Run, found.units)
			tests := change.TestsOf(binary.Pkg.Package)
			sources, touched := map[string]string{}, map[string]bool{}
			for _, b := range found.benchmarks {
				name := function(b.Name)
				if _, known := sources[name]; !known {
					sources[name] = tests.Source(goName(name))
					touched[name] = edit == nil || edit.Touches(goName(name))
				}
				b.touched, b.source = touched[name], sources[name]
				b.batched = batched
				entered = human.Union(entered, name)
				s.matched = s.matched || b.Side != s.Old
			}
			if slices.Contains(counted(), binary.Pkg) {
				s.cover(ctx, found.benchmarks)
			}
			for _, b := range found.benchmarks {
				if s.MostRows > 0 {
					s.waiting = append(s.waiting, b)
				} else {
					s.enterRow(b)
				}
			}
			if len(found.benchmarks) == 0 && s.idle[path] == nil {
				s.explainSilence(ctx, binary)
			}
		}
	}
	if edit != nil && s.Old.Package(path) != nil {
		s.compareTests(s.Old.Package(path), s.New.Package(path), entered)
	}
	return ctx.Err()
}

// explainSilence is for a package that has given no row. Its TestMain may end without running anything, as for want of a database.
func (s *Subject) explainSilence(ctx context.Context, b binary) {
	if b.Side != s.New || len(s.chosen(b.Pkg)) == 0 {
		return
	}
	if t, err := b.verbosely(ctx, invocation{time: times(1)}); err == nil && !t.finished {
		s.silence = fmt.Errorf("the TestMain of %s runs nothing", b.Pkg.Twin)
		s.Warn("%v, so none of its benchmarks was raced", s.silence)
		s.excuse(b.Pkg, s.silence.Error())
	}
}

// advise adds the warnings that need all the rows.
func (s *Subject) advise() {
	tree := s.entry.Newest()
	if s.KeyGiven && len(tree.Inputs) == len(tree.Rows) && len(tree.Rows) > 0 {
		s.Warn("--by %s: no two benchmarks differ only in that part of their names", s.Key)
	}
	if s.Range == nil && tree.Setup.Shard == nil {
		var rows []*record.Row
		for _, b := range s.benchmarks {
			rows = append(rows, &record.Row{ID: b.ID()})
		}
		s.Warnings = append(s.Warnings, s.entry.Policy.Unmatched(rows)...)
	}
	if s.Range != nil {
		s.suggestSameTests()
		s.warnOfBorrowedFiles()
	}
	tree.Warnings = append(tree.Warnings, s.Warnings...)
}
