package puzzles

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
)

// A Subject is a contest on some workloads, as an experiment takes it.
type Subject struct {
	Contest
	Jobs []bench.Workload
	// Against is a revision or range of petri's own checkout, or "".
	Against string
	// Commit is the one that the running binary knows it came from, if any.
	Commit string
}

// Enter races the running binary, or else builds both sides.
func (s Subject) Enter(ctx context.Context, e race.Entry) error {
	if s.Against == "" {
		return s.enterLadder(ctx, e)
	}
	if err := e.CheckRounds(1); err != nil {
		return err
	}
	s.Progress(race.Progress{Phase: "building both sides of " + s.Against})
	rng, builds, err := BuildPair(ctx, s.Against, e.Scratch)
	if err != nil {
		return err
	}
	e.Compare(rng)
	var sides []side
	for i, field := range []*race.Field{e.Newest(), e.Fields[0]} {
		field.Path = builds[i].Source.Path
		builds[i].Describe(&field.Run)
		sides = append(sides, side{Field: field, Binary: builds[i].Program.Path, Program: builds[i].Program})
	}
	return s.enter(ctx, s.Jobs, e.Policy, sides...)
}

// enterLadder gives each engine the same time. They cannot do the same work in a short sample,
// since some are a hundred times slower than others.
func (s Subject) enterLadder(ctx context.Context, e race.Entry) (err error) {
	own := side{Field: e.Newest(), Kind: race.Steady}
	own.Setup.Commit = s.ownCommit(ctx)
	own.Setup.Portable = isPortable()
	if own.Setup.Fitted {
		own.Setup.SampleTime = 10 * time.Millisecond
	}
	if own.Setup.SampleTime > 0 {
		own.WarmUp = 2 * time.Millisecond
	}
	own.Binary, err = os.Executable()
	if err != nil {
		return err
	}
	return s.enter(ctx, s.Jobs, e.Policy, own)
}

// isPortable reports whether the running binary has the engines without their assembly.
func isPortable() bool {
	info, known := debug.ReadBuildInfo()
	return runtime.GOARCH != "amd64" || known && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), "purego")
	})
}

// ownCommit falls back on that of the checkout in which petri runs.
func (s Subject) ownCommit(ctx context.Context) string {
	if s.Commit != "" {
		return s.Commit
	}
	commit := ""
	if root := Checkout(ctx); root != "" {
		commit = revision.Describe(ctx, root)
	}
	return cmp.Or(commit, "unknown")
}
