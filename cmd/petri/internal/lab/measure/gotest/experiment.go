package gotest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/program"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Half of a change may well be wrong, and code that fails early is fast. So a build of the
// workbench is raced only if it still does the job.

// In returns a new side's benchmark as a package of the workbench has it. It fails with a *record.Failure
// if that is a program which gives neither the old side's outcome nor the new one's.
func (b *Benchmark) In(ctx context.Context, pkg *project.Package, old *Benchmark) (*Benchmark, error) {
	twin := *b
	twin.binary = b.suite.binaryOf(pkg, b.Cores)
	if b.whole == nil {
		return &twin, nil
	}
	whole, err := b.suite.wholeBenchmark(twin.binary, b.whole.Run)
	if err != nil {
		return nil, err
	}
	whole.whole.judge = func(_ context.Context, o program.Outcome) error {
		if difference := b.whole.own.Compare(o); difference != "" && old.whole.own.Compare(o) != "" {
			return &record.Failure{Status: record.Wrong, Detail: difference}
		}
		return nil
	}
	outcome, err := whole.whole.start(ctx)
	if err != nil {
		return nil, err
	}
	whole.whole.sampled = true
	return whole, whole.whole.hear(ctx, outcome)
}

// Layouts is what a race links again.
func (b *Benchmark) Layouts() race.Program {
	if b.whole != nil {
		return b.whole.build
	}
	return b.Program
}

// Tests are those of a package that can tell whether half a change is wrong.
type Tests struct{ names []string }

// testTime is what they get for each experiment.
const testTime = 5 * time.Second

// TestsOf finds the tests that are the same on two sides, and that pass on the new one in time.
func TestsOf(ctx context.Context, old, new *Benchmark) Tests {
	var t Tests
	if new.whole != nil {
		return t
	}
	before, now := change.TestsOf(old.Pkg.Package), change.TestsOf(new.Pkg.Package)
	for _, name := range slices.Concat(now.Functions("Test"), now.Functions("Example"), now.Functions("Fuzz")) {
		if name != "TestMain" && before.Source(name) == now.Source(name) {
			t.names = append(t.names, name)
		}
	}
	passed, _ := t.run(ctx, new, testTime)
	return Tests{passed}
}

// Hold fails with a *record.Failure unless they all pass in a benchmark's binary.
func (t Tests) Hold(ctx context.Context, b *Benchmark) error {
	passed, err := t.run(ctx, b, 4*testTime)
	if failed := slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return slices.Contains(passed, name) }); len(failed) > 0 {
		return cmp.Or[error](ctx.Err(), &record.Failure{Status: record.Failed, Detail: fmt.Sprintf("%s does not pass: %v", failed[0], err)})
	}
	return nil
}

var passLine = lazy.Compile(marker + `--- PASS: (\w+) `)

func (t Tests) run(ctx context.Context, b *Benchmark, limit time.Duration) (passed []string, err error) {
	if t.names == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	lines := &child.Lines{Read: func(line string) {
		if match := passLine.FindStringSubmatch(line); match != nil {
			passed = append(passed, match[1])
		}
	}}
	flags := []string{"-test.run=^(" + strings.Join(t.names, "|") + ")$", "-test.short", "-test.v=test2json"}
	_, err = b.run(ctx, invocation{time: times(1), flags: flags}, lines, lines)
	return passed, err
}
