package gotest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/measure/count"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/build"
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

	*Project
	// wanted, if set, chooses among the rows.
	wanted func(record.ID) bool
	entered
}

// entered is what a subject knows once it has an entry.
type entered struct {
	entry  race.Entry
	fields map[*Side]*race.Field
	// benchmarks are those behind the rows.
	benchmarks map[*record.Row]*Benchmark
	// ran are the statements in each file that were counted.
	ran map[string]map[count.Position]bool
	// matched is set once the pattern has found a benchmark, in whichever shard.
	matched bool
	// afterwards are called when the race has ended.
	afterwards []func()
}

// Benchmark is the one behind a row.
func (s *Subject) Benchmark(row *record.Row) *Benchmark { return s.benchmarks[row] }

// Enter builds the packages and adds their benchmarks to the fields.
func (s *Subject) Enter(ctx context.Context, e race.Entry) (err error) {
	if s.Project == nil {
		s.Project, err = Open(ctx, s.Options, e.Scratch, e.Out)
	}
	if err != nil {
		return err
	}
	s.begin(e)
	s.describe()
	if s.Range != nil && slices.ContainsFunc(s.packages, s.willBeCompared) {
		err = e.CheckRounds(1)
	}
	if err == nil {
		err = s.enterAll(ctx)
	}
	s.advise()
	// Each benchmark has now run, and has written whatever it writes only once.
	inspectFixtures := s.watchFixtures()
	e.Newest().Inspect = func() {
		inspectFixtures()
		for _, inspect := range s.afterwards {
			inspect()
		}
		s.warnOfEmptyLoops(timeEmptyLoop())
		if s.Counting && s.Range != nil {
			e.Newest().NotRun = s.notRun()
		}
	}
	return err
}

// willBeCompared reports whether the source shows a row on both sides.
func (s *Subject) willBeCompared(set *packageSet) bool {
	new, old := set.bySide[0], set.bySide[1]
	if new == nil || old == nil || s.entry.Newest().Setup.Shard != nil || s.entry.Policy.Rules != nil {
		return false
	}
	theirs := readTests(old).functions()
	return s.Runs != nil || slices.ContainsFunc(readTests(new).functions(), func(name string) bool {
		return mayMatch(s.pattern(new), name) && slices.Contains(theirs, name)
	})
}

// begin gives each side its field. Sides start with the newest, and variants all share that one.
func (s *Subject) begin(e race.Entry) {
	s.entered = entered{
		entry: e, fields: map[*Side]*race.Field{}, benchmarks: map[*record.Row]*Benchmark{},
		ran: map[string]map[count.Position]bool{}, matched: s.wanted != nil,
	}
	for i, side := range s.Sides {
		s.fields[side] = e.Fields[max(0, len(e.Fields)-1-i)]
		s.fields[side].Path = side.Path
	}
}

func (s *Subject) enterAll(ctx context.Context) error {
	newest := s.entry.Newest()
	s.matched = s.matched || s.Runs != nil
	var identical []*packageSet
	for i, set := range s.packages {
		s.Options.Progress(race.Progress{Phase: "building", Done: i, Total: len(s.packages), Detail: set.path})
		if s.Range != nil && !s.reachedBetween(set, 0, 1, s.Changes) && !s.MeasureIdentical {
			identical = append(identical, set)
			newest.Identical = append(newest.Identical, set.path)
			continue
		}
		err := s.enter(ctx, set)
		if err != nil {
			return err
		}
	}
	err := s.checkPattern(ctx, identical)
	if err == nil && s.Counting {
		err = s.addCounters(ctx)
	}
	return err
}

func (s *Subject) describe() {
	tree := s.entry.Newest()
	s.Sides[0].Describe(&tree.Run)
	for _, v := range s.Options.With {
		tree.Setup.With = append(tree.Setup.With, v.Name)
	}
	if s.Range != nil {
		s.Sides[1].Describe(&s.entry.Fields[0].Run)
		s.entry.Compare(*s.Range)
	}
	if tree.Setup.Shard != nil { // its rows have to be named as those of the other shards are
		tree.Setup.Packages = len(s.packages)
	}
}

// checkPattern keeps a mistyped pattern from passing for want of a change.
func (s *Subject) checkPattern(ctx context.Context, identical []*packageSet) error {
	for i := 0; i < len(identical) && !s.matched; i++ {
		pkg := identical[i].bySide[0]
		program, err := s.Sides[0].Tests(ctx, pkg.Package, build.Extra{})
		if err != nil {
			return fmt.Errorf("cannot build %s in %s:\n%w", pkg.Twin, s.Sides[0].Name, err)
		}
		found, _, err := s.discover(ctx, binary{program, s.Sides[0], pkg, s.Options.Cores[0], s.Project}, readTests(pkg))
		for _, b := range found {
			s.matched = true
			if b.failure.Fatal() {
				err = errors.Join(err, fmt.Errorf("%s.%s: %w", pkg.Twin, b.id().Name, b.failure))
			}
		}
		if err != nil {
			return err
		}
	}
	if !s.matched {
		return s.noMatch()
	}
	return nil
}

func (s *Subject) enter(ctx context.Context, set *packageSet) error {
	programs, err := s.buildAll(ctx, set)
	if err != nil {
		return err
	}
	if s.Runs != nil {
		return s.enterProgram(ctx, set)
	}
	codes := make([]testCode, len(programs))
	for i, pkg := range set.bySide {
		if pkg != nil {
			codes[i] = readTests(pkg)
		}
	}
	entered := map[string]bool{}
	touches := s.touching(set)
	for _, cores := range s.Options.Cores {
		for i, program := range programs {
			if program == nil {
				continue
			}
			found, units, err := s.discover(ctx, binary{program, s.Sides[i], set.bySide[i], cores, s.Project}, codes[i])
			if err != nil {
				return err
			}
			addTraits(&s.fields[s.Sides[i]].Run, units)
			sources := map[string]benchmarkSource{}
			for _, b := range found {
				name := function(b.Name)
				if _, known := sources[name]; !known {
					source := codes[i].sourceOf(name)
					source.touched = touches(name)
					sources[name] = source
				}
				b.touched = sources[name].touched
				entered[name] = true
				s.matched = s.matched || i == 0 || s.Range == nil
			}
			if i == 0 && s.Range != nil && s.wanted == nil {
				s.findUrgent(ctx, found)
			}
			for _, b := range found {
				s.enterRow(b, i, sources[function(b.Name)])
			}
		}
	}
	if s.Range != nil && codes[0].Code != nil && codes[1].Code != nil {
		s.compareTests(set, codes, entered)
		s.compareToolchains(set)
	}
	return nil
}

// A suite is what a binary was found to have: benchmarks, and Unit lines.
type suite struct {
	benchmarks []*Benchmark
	units      []string
}

// discover does not even start a function that the policy skips whole, or that cannot be chosen.
func (s *Subject) discover(ctx context.Context, b binary, code testCode) ([]*Benchmark, []string, error) {
	if known, ok := b.Pkg.found[b.Cores]; ok {
		return known.benchmarks, known.units, nil
	}
	rules := s.entry.Policy
	hasExceptions := slices.ContainsFunc(rules.Rules, func(r record.Rule) bool { return r.Skip != nil && !*r.Skip })
	var names []string
	var skipped []*Benchmark
	for _, name := range code.functions() {
		whole := &Benchmark{binary: b, Name: name}
		child := record.ID{Package: b.Pkg.Twin, Name: name + "/"}
		twice := code.Functions(goName(name)) > 1
		if twice { // no pattern tells them apart, and go test prints both under one name
			whole.failure = &record.Failure{Status: record.Failed,
				Detail: "the package and its _test package have two benchmarks of this same name; rename one"}
		}
		if twice || rules.For(whole.id()).Skip && rules.For(child).Skip && !hasExceptions {
			names = append(names, name)
			if mayMatch(s.pattern(b.Pkg), name) {
				skipped = append(skipped, whole)
			}
		}
	}
	found, units, err := b.discover(ctx, names)
	found = append(found, skipped...)
	for _, b := range found {
		if terms := rules.For(b.id()); terms.Skip {
			b.failure = terms.SkipFailure()
		}
	}
	if b.Pkg.found == nil {
		b.Pkg.found = map[int]suite{}
	}
	b.Pkg.found[b.Cores] = suite{found, units}
	return found, units, err
}

// advise adds the warnings that need all the rows.
func (s *Subject) advise() {
	tree := s.entry.Newest()
	if s.KeyGiven && len(tree.Inputs) == len(tree.Rows) && len(tree.Rows) > 0 {
		s.warn("--by %s: no two benchmarks differ only in that part of their names", s.Key)
	}
	if s.Range == nil && tree.Setup.Shard == nil {
		var rows []*record.Row
		for _, b := range s.benchmarks {
			rows = append(rows, &record.Row{ID: b.id()})
		}
		s.Warnings = append(s.Warnings, s.entry.Policy.Unmatched(rows)...)
	}
	if s.Range != nil {
		s.suggestSameTests()
	}
	tree.Warnings = append(tree.Warnings, s.Warnings...)
}
