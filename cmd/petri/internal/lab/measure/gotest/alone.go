package gotest

import (
	"context"
	"fmt"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// tryAlone finds out whether the benchmark does the same without those before it.
// One that reads what a sibling left would time an empty input, or fail.
func (b *Benchmark) tryAlone(ctx context.Context) error {
	if len(b.earlier) == 0 || b.InSuite.Runs == 0 || b.triedAlone {
		return nil
	}
	b.triedAlone = true
	alone, err := b.Take(ctx, b.InSuite.Runs)
	if err == nil && muchFaster(alone.Sample, b.InSuite) {
		b.survey.repeat(ctx)
	}
	if err == nil && !muchFaster(alone.Sample, b.InSuite) {
		b.known = &alone
		return nil
	}
	// Its own function is the likelier source, and the cheaper.
	siblings := slices.DeleteFunc(slices.Clone(b.earlier), func(name string) bool { return function(name) != function(b.Name) })
	var functions []string
	for _, name := range b.earlier[:len(b.earlier)-len(siblings)] {
		functions = append(functions, function(name))
	}
	for _, after := range [][]string{siblings, append(slices.Compact(functions), siblings...)} {
		if len(after) > 0 && b.after == nil {
			b.tryAfter(ctx, after)
		}
	}
	return ctx.Err()
}

// tryAfter settles on some predecessors, if they make the difference every time.
func (b *Benchmark) tryAfter(ctx context.Context, after []string) {
	const tries = 3
	follower := *b
	follower.after = after
	for range tries {
		following, err := follower.Take(ctx, b.InSuite.Runs)
		if err != nil {
			return
		}
		alone, err := b.Take(ctx, following.Runs)
		switch {
		case err != nil:
			follower.dependence = "alone it " + human.FirstLine(err.Error())
		case muchFaster(alone.Sample, following.Sample):
			short, _ := alone.Value(record.Time)
			long, _ := following.Value(record.Time)
			follower.dependence = fmt.Sprintf("alone it takes %s, not %s", human.Time(short), human.Time(long))
		default:
			return
		}
	}
	*b = follower
}

func muchFaster(one, other record.Sample) bool {
	short, _ := one.Value(record.Time)
	long, _ := other.Value(record.Time)
	return 2*short < long
}

// DependenceNote is "" for a benchmark that runs alone.
func (b *Benchmark) DependenceNote() string {
	if b.after == nil {
		return ""
	}
	return fmt.Sprintf("%s cannot run alone: it needs the benchmarks before it, so each sample runs them first, as go test does; %s",
		b.ID().Name, b.dependence)
}
