package puzzles

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

// A Profiling asks for the profile of an engine on a workload.
type Profiling struct {
	Workload bench.Workload
	// Engine is "" for the default. It is set against another engine or a
	// revision, if Vs or Against is not "".
	Engine, Vs, Against string
	// Commit is that of the running binary, if it knows.
	Commit string
	// Mode is "cpu", "mem" or "allocs".
	Mode     string
	Duration time.Duration
	Cores    int
	// Limit describes the context's deadline.
	Limit string
	Notef Notef
}

// A profiled is one side of a study.
type profiled struct {
	engine, binary, commit string
	reading                flame.Reading
}

// A SameEngineError reports an engine that is set against itself.
type SameEngineError string

func (e SameEngineError) Error() string { return "--vs needs an engine other than " + string(e) }

// Study takes the profiles, each in a fresh process where no other work can
// leak in. It may build in scratch.
func (p Profiling) Study(ctx context.Context, scratch *disk.Scratch) (s flame.Study, err error) {
	w := p.Workload
	if p.Engine == "" {
		p.Engine, err = All.Named(w.Puzzle).fastest(ctx, w)
	}
	if err != nil {
		return s, err
	}
	if p.Vs == p.Engine {
		return s, SameEngineError(p.Vs)
	}
	want, _, err := expect(ctx, w, p.Limit, p.Notef)
	if err != nil {
		return s, err
	}
	sides, err := p.sides(ctx, scratch)
	if err != nil {
		return s, err
	}
	s = flame.Study{Title: p.label(p.Engine), Stem: fmt.Sprint(w.Puzzle, "-", p.Engine), Run: "solve", Date: time.Now()}
	s.Commit = record.ShortCommit(sides[0].commit)
	if other := cmp.Or(p.Vs, p.Against); other != "" {
		s.Title, s.Stem = s.Title+" vs "+cmp.Or(p.Against, p.label(p.Vs)), s.Stem+"-vs-"+disk.NamePart(other)
	}
	s.Title += fmt.Sprintf(": %s, input %s", w.Puzzle, w.Name)
	s.New, err = p.take(ctx, sides[0], want)
	if err == nil && len(sides) > 1 {
		s.Old, err = p.take(ctx, sides[1], want)
	}
	return s, err
}

// label marks an engine of the running binary that has to do without its assembly.
func (p Profiling) label(engine string) string {
	if p.Against == "" && slices.ContainsFunc(All.Engines(), func(e Engine) bool { return e.Name == engine && e.Portable }) {
		return engine + " (portable)"
	}
	return engine
}

func (p Profiling) sides(ctx context.Context, scratch *disk.Scratch) ([]profiled, error) {
	root := Checkout(ctx)
	if p.Against != "" {
		p.Notef("building both sides of %s", p.Against)
		_, builds, err := BuildPair(ctx, p.Against, scratch)
		if err != nil {
			return nil, err
		}
		side := func(b Build) profiled {
			return profiled{p.Engine, b.Program.Path, b.Commit, flame.Reading{Name: b.Name, Dir: b.Source.Path(root)}}
		}
		return []profiled{side(builds[0]), side(builds[1])}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(self)
	if err != nil {
		return nil, err
	}
	side := func(engine string) profiled {
		return profiled{engine, self, Subject{Commit: p.Commit}.ownCommit(ctx), flame.Reading{Name: engine, Dir: root, Built: info.ModTime()}}
	}
	if p.Vs == "" {
		return []profiled{side(p.Engine)}, nil
	}
	return []profiled{side(p.Engine), side(p.Vs)}, nil
}

func (p Profiling) take(ctx context.Context, side profiled, want bench.Answer) (*flame.Profile, error) {
	p.Notef("profiling %s", side.reading.Name)
	request := sample.Request{Workload: p.Workload, Engine: side.engine, AtLeast: p.Duration, Profile: p.Mode}
	if p.Mode == "allocs" { // one profile has both
		request.Profile = "mem"
	}
	raw, runs, err := sample.Server{Binary: side.binary, Cores: p.Cores}.TakeProfile(ctx, request, want)
	if err != nil {
		return nil, err
	}
	side.reading.Mode, side.reading.Runs, side.reading.Harness = p.Mode, runs, sample.Root
	side.reading.Binary = side.binary
	return flame.Read(raw, side.reading)
}
