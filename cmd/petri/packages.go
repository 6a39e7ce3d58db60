package main

import (
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/gotest"
	"example.com/petri/cmd/petri/internal/lab/race"
)

// packageFlags choose the benchmarks of a package, in bench and profile.
type packageFlags struct {
	bench, tags, against string
	cores                int
}

func (f *packageFlags) register(cmd *cobra.Command, against string) {
	cmd.Flags().StringVar(&f.bench, "bench", ".", "only the benchmarks that match this `regexp`, as in go test")
	cmd.Flags().StringVar(&f.tags, "tags", "", "build `tags`, as in go test")
	cmd.Flags().IntVar(&f.cores, "cpu", runtime.GOMAXPROCS(0), "GOMAXPROCS for the benchmarks: one `count`")
	cmd.Flags().StringVar(&f.against, "against", "", against)
}

func (f *packageFlags) check() error {
	if f.cores < 1 || f.bench == "" {
		return usagef("--cpu must be at least 1, and --bench not empty")
	}
	_, err := regexp.Compile(strings.ReplaceAll(f.bench, "/", "|")) // each level is a pattern
	if err != nil {
		return usagef("--bench %s: %v", f.bench, err)
	}
	return nil
}

func (f *packageFlags) options(patterns []string, limit time.Duration, progress func(race.Progress)) gotest.Options {
	return gotest.Options{
		Patterns: patterns, Against: f.against, Bench: f.bench, Tags: f.tags, Cores: f.cores, Limit: limit, Progress: progress,
	}
}
