package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// methodFlags say how to measure, and where to keep the samples.
type methodFlags struct {
	rounds             count
	sampleTime, budget time.Duration
	sampler, dir       string
	seed               uint64
	force              bool
}

func (f *methodFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.budget, "budget", 10*time.Second, "sampling time after which a row, or a ladder, is left undecided")
	flags.Var(&f.rounds, "rounds", "take exactly so many samples of each row (default: until it is settled)")
	flags.StringVar(&f.sampler, "sampler", "auto",
		"duet: the sides take turns on one core; pairs: one after the other; auto: duets where they are faithful")
	complete(cmd, "sampler", samplers...)
	f.registerBasics(cmd)
}

// registerBasics has the flags that check takes too.
func (f *methodFlags) registerBasics(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.sampleTime, "sample-time", 0,
		"repeat the job for this long in each sample; 0, as with --exec, is one cold run (default: fitted to each row)")
	flags.StringVar(&f.dir, "out", "", "`folder` for the raw samples (default: a new one in petri-runs)")
	flags.BoolVar(&f.force, "force", false, "replace the results that --out already holds")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of the order and the layouts (default: random)")
}

func commandLine() string { return "petri " + shellquote.Join(os.Args[1:]...) }

// oneLayout is set by the tests whose benchmarks report their own times, to which a layout makes no difference.
var oneLayout bool

var samplers = []string{"auto", string(record.Duet), string(record.Pairs)}

func (f *methodFlags) method(changed func(flag string) bool, limit time.Duration, progress *meter) (experiment.Method, error) {
	m := experiment.Method{Command: commandLine()}
	m.Options = race.Options{
		Now: time.Now, OneLayout: oneLayout,
		Rounds: int(f.rounds), Budget: f.budget, SampleTime: f.sampleTime, Seed: f.seed, Limit: limit, Progress: progress.show,
	}
	if !changed("seed") {
		m.Seed = uint64(rand.Uint32())
	}
	if !changed("sample-time") {
		m.SampleTime = race.ShortestSample
		m.Fitted = true
	}
	if f.sampler != "auto" {
		m.Sampler = record.Sampling(f.sampler)
	}
	switch {
	case changed("rounds") && (f.rounds < 1 || f.rounds > 1e6) || f.sampleTime < 0:
		return m, usagef("--rounds must be from 1 to 10^6, and --sample-time not negative")
	case f.budget <= 0:
		return m, usagef("--budget must be more than 0")
	}
	return m, cmp.Or(checkChoice("sampler", f.sampler, samplers), checkTimeout(limit))
}

// A shard is a flag that reads 2/4.
type shard struct{ *record.Shard }

func (s *shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	if index < 1 || index > count || count > 10_000 {
		return errors.New("expected I/N, with I from 1 to N, such as 2/4")
	}
	s.Shard = &record.Shard{Index: index, Count: count}
	return nil
}

func (s *shard) String() string {
	if s.Shard == nil {
		return ""
	}
	return s.Shard.String()
}

func (s *shard) Type() string { return "I/N" }

// whyFlags say whether to look for causes, and for how long.
type whyFlags struct {
	why       bool
	whyBudget time.Duration
}

func (f *whyFlags) register(cmd *cobra.Command, what string, budget time.Duration) {
	cmd.Flags().BoolVar(&f.why, "why", true, "find the edit that explains "+what+", by undoing parts of the change")
	cmd.Flags().DurationVar(&f.whyBudget, "why-budget", budget, "time for those experiments")
}

// searchTime is 0 only without a search.
func (f *whyFlags) searchTime() time.Duration {
	if !f.why {
		return 0
	}
	return max(f.whyBudget, time.Nanosecond)
}

// newExperiment has what bench and check have in common.
func newExperiment(rules *policyFlags, packages *packageFlags, f *methodFlags, changed func(string) bool, limit time.Duration, progress *meter) (x experiment.Experiment, err error) {
	x = experiment.Experiment{Against: packages.against, Out: f.dir, Force: f.force, PolicyFile: cmp.Or(rules.config, policy.FileName)}
	x.Method, err = f.method(changed, limit, progress)
	if err != nil {
		return x, err
	}
	x.Announce = func(news string) { progress.notef("%s", news) }
	x.Cores = packages.cores[0]
	x.Before = func(path func(string) string) (record.Policy, error) {
		p, err := rules.read(changed, nil, path)
		before := policy.Policy{Policy: p}
		packages.fitPolicy(&before, changed) // the working tree's has the same flags
		return before.Policy, err
	}
	x.Policy, err = rules.policy(changed, nil)
	if err != nil {
		return x, err
	}
	return x, packages.fitPolicy(&x.Policy, changed)
}
