package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/experiment"
	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/work"
)

// A Subject is the benchmarks of some packages, as an experiment takes them.
type Subject struct {
	Options Options
	// Key is the name part that makes ladders. KeyGiven warns if it makes none.
	Key      string
	KeyGiven bool
	// MeasureIdentical also enters packages that are the same on both sides.
	MeasureIdentical bool
	// PolicyFile is the one that the user named, if any.
	PolicyFile string
	// Why looks for the causes of the worst regressions.
	Why bool
	// Counting counts the statements of the rows whose policy gates them.
	Counting bool

	*Project
	entry experiment.Entry
	// fields take the rows of each side.
	fields []*race.Field
	// wanted, if set, chooses among the rows. everyChange explains all that changed, gains too.
	wanted      func(record.ID) bool
	everyChange bool
	// benchmarks are those behind the rows.
	benchmarks map[*record.Row]*benchmark
	// changes are the files that differ between two revisions, and ran the blocks in each file that were counted.
	changes []string
	ran     map[string]map[work.Block]bool
	// matched is set once the pattern has found a benchmark, in whichever shard.
	matched bool
}

// Enter builds the packages and adds their benchmarks to the fields.
func (s *Subject) Enter(ctx context.Context, e experiment.Entry) (err error) {
	if s.Project == nil {
		s.Project, err = Open(ctx, s.Options, e.Scratch, e.Out)
	}
	if err != nil {
		return err
	}
	s.entry = e
	s.fields = slices.Repeat([]*race.Field{e.Tree}, len(s.Sides)) // variants share one
	if s.Range != nil {
		s.fields[1] = e.Base
		s.changes = s.Sides[0].Changes(s.Sides[1].Source)
	}
	s.describe()
	err = s.enterAll(ctx, e)
	s.advise()
	return err
}

func (s *Subject) enterAll(ctx context.Context, e experiment.Entry) error {
	s.entry = e
	s.benchmarks = map[*record.Row]*benchmark{}
	s.ran = map[string]map[work.Block]bool{}
	s.matched = s.wanted != nil
	var identical []*packageSet
	for i, set := range s.packages {
		s.Options.Progress(race.Progress{Phase: "building", Done: i, Total: len(s.packages), Detail: set.path})
		if s.Range != nil && !s.reachedBetween(set, 0, 1, s.changes) && !s.MeasureIdentical {
			identical = append(identical, set)
			e.Tree.Identical = append(e.Tree.Identical, set.path)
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
	tree := s.entry.Tree
	s.Sides[0].Describe(&tree.Run)
	for _, v := range s.Options.With {
		tree.Setup.With = append(tree.Setup.With, v.Name)
	}
	if s.Range != nil {
		s.Sides[1].Describe(&s.entry.Base.Run)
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
	codes := make([]testCode, len(programs))
	for i, pkg := range set.bySide {
		if pkg != nil {
			codes[i] = readTests(pkg)
		}
	}
	entered := map[string]bool{}
	for _, cores := range s.Options.Cores {
		for i, program := range programs {
			if program == nil {
				continue
			}
			found, units, err := s.discover(ctx, binary{program, s.Sides[i], set.bySide[i], cores, s.Project}, codes[i])
			addTraits(&s.fields[i].Run, units)
			sources := map[string]benchmarkSource{}
			for j := 0; j < len(found) && err == nil; j++ {
				name := function(found[j].name)
				if _, known := sources[name]; !known {
					sources[name] = codes[i].sourceOf(name)
				}
				s.matched = s.matched || i == 0 || s.Range == nil
				entered[name] = true
				err = s.enterRow(ctx, found[j], i, sources[name])
			}
			if err != nil {
				return err
			}
		}
	}
	if s.Range != nil && codes[0] != nil && codes[1] != nil {
		s.compareTests(set, codes, entered)
	}
	return nil
}

// A suite is what a binary was found to have: benchmarks, and Unit lines.
type suite struct {
	benchmarks []*benchmark
	units      []string
}

// discover does not even start a function that the policy skips whole.
func (s *Subject) discover(ctx context.Context, b binary, code testCode) ([]*benchmark, []string, error) {
	if known, ok := b.pkg.found[b.cores]; ok {
		return known.benchmarks, known.units, nil
	}
	rules := s.entry.Policy
	hasExceptions := slices.ContainsFunc(rules.Rules, func(r record.Rule) bool { return r.Skip != nil && !*r.Skip })
	var names []string
	var skipped []*benchmark
	for _, name := range code.functions() {
		whole := &benchmark{binary: b, name: name}
		child := record.ID{Package: b.pkg.Twin, Name: name + "/"}
		if rules.For(whole.id()).Skip && rules.For(child).Skip && !hasExceptions {
			names = append(names, name)
			if mayMatch(s.pattern(b.pkg), name) {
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
	if b.pkg.found == nil {
		b.pkg.found = map[int]suite{}
	}
	b.pkg.found[b.cores] = suite{found, units}
	return found, units, err
}

func (s *Subject) row(b *benchmark, side int) *record.Row {
	row := &record.Row{ID: b.id(), Role: record.Benchmark, Failure: b.failure}
	name := cmp.Or(b.name, wholePackage)
	row.Input, row.Engine, _ = record.Place(name, s.Key)
	if s.Options.With != nil {
		row.Input = name
		row.Engine = "base"
		if side > 0 {
			row.Engine = s.Sides[side].Name
		}
		row.Name = record.WithCores(name+"/with="+s.namePart(side), b.cores)
	}
	if len(s.Options.Cores) > 1 {
		row.Input = record.WithCores(row.Input, b.cores)
	}
	return row
}

// namePart stands for a variant in a benchmark's name. Two may differ only in what a name cannot hold.
func (s *Subject) namePart(side int) string {
	if side == 0 {
		return "base"
	}
	part := record.NamePart(s.Sides[side].Name)
	if slices.ContainsFunc(s.Sides[:side], func(other *Side) bool { return record.NamePart(other.Name) == part }) {
		return fmt.Sprintf("%s#%02d", part, side)
	}
	return part
}

// inShard goes by the name alone, so every machine agrees, whatever else it finds.
// The rows of one table stay together.
func (s *Subject) inShard(b *benchmark) bool {
	shard := s.entry.Tree.Setup.Shard
	if shard == nil || b.name == "" {
		return true
	}
	table, _, _ := record.Place(b.name, s.Key)
	h := fnv.New64a()
	fmt.Fprint(h, b.pkg.Twin, " ", table)
	return int(h.Sum64()>>16%uint64(shard.Count)) == shard.Index-1
}

func (s *Subject) enterRow(ctx context.Context, b *benchmark, side int, source benchmarkSource) error {
	if !s.inShard(b) || s.wanted != nil && !s.wanted(b.id()) {
		return nil
	}
	row, field := s.row(b, side), s.fields[side]
	s.benchmarks[row] = b
	if b.failure != nil {
		field.Add(row)
		return nil
	}
	s.Options.Progress(race.Progress{Phase: "finding the benchmarks", Detail: row.Title()})
	err := b.tryAlone(ctx)
	if slices.Equal(s.entry.Policy.For(b.id()).Units, []string{record.Work}) && s.Counting {
		field.Add(row) // it is only counted
		return err
	}
	arm := &race.Arm{Row: row, Take: b.take, Program: b.Program, Known: b.known}
	switch {
	case b.after != nil:
		arm.NoDuet = "runs after other benchmarks"
		if side == 0 {
			s.warn("%s", b.dependenceNote())
		}
	case source.uses["RunParallel"] && b.procs() > 1:
		arm.NoDuet = race.Parallel
	case source.uses["NumCPU"]:
		arm.NoDuet = "asks for NumCPU, which is 1 in a duet"
	}
	field.Enter(arm)
	return err
}

// advise adds the warnings that need all the rows.
func (s *Subject) advise() {
	tree := s.entry.Tree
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
		s.comparePolicies()
	}
	tree.Warnings = append(tree.Warnings, s.Warnings...)
}

// policyFile is where a side has the policy that applies in the user's folder, or "".
func (s *Subject) policyFile(side *build.Source) string {
	path, _ := filepath.Abs(s.PolicyFile)
	if s.PolicyFile != "" {
		return side.Path(path)
	}
	return policy.Find(side.Path(path))
}
