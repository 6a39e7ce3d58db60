// Petri races, gates and profiles Go benchmarks, and engines for two Advent of
// Code simulations.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	statements "example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/puzzles"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitRegression  = 3
	exitUndecided   = 4
	exitInterrupted = 130
)

// A usageError is a mistake on the command line that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	if len(os.Args) > 2 && os.Args[1] == statements.ToolCommand {
		os.Exit(statements.RunTool(os.Args[2:]))
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()

	started := false // until then, every error is cobra's complaint about usage
	root := &cobra.Command{
		Use:   "petri",
		Short: "Race, gate and profile Go benchmarks, and engines for two Advent of Code simulations",
		Example: `  petri check                             # is my change slower, wrong or racy?
  petri bench ./... --against main...     # how much faster is it?
  petri verify ./... --against main...    # is it still right?
  petri bench                             # race the puzzle engines
  petri solve`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateFlagGroups()
			started = err == nil
			return err
		},
	}
	root.AddCommand(checkCommand(), benchCommand(), solveCommand(), virusCommand(), combatCommand(), enginesCommand(), genCommand(),
		verifyCommand(), compareCommand(), historyCommand(),
		profileCommand(), reportCommand(), sampleCommand())
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(allowOnce)
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  petri completion bash"
	}

	var cmd *cobra.Command
	err := promptly(ctx, 700*time.Millisecond, func() (err error) {
		cmd, err = root.ExecuteContextC(ctx)
		return err
	})
	warn(disk.LinkWarnings())
	_, usage := errors.AsType[usageError](err)
	switch {
	case ctx.Err() != nil:
		notef("interrupted")
		return exitInterrupted
	case err == nil:
		return 0
	case usage || !started || errors.Is(err, puzzles.ErrNoInput):
		notef("%v\nRun '%s --help' for usage.", err, cmd.CommandPath())
		return exitUsage
	}
	notef("%v", err)
	switch {
	case errors.Is(err, gate.ErrRegression):
		return exitRegression
	case errors.Is(err, gate.ErrUndecided):
		return exitUndecided
	}
	return exitFailure
}

func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return signals
	}
	return append(signals, syscall.SIGHUP)
}

// promptly gives work a grace in which to stop and tidy up once the context has
// ended. What cannot stop, such as a read from a pipe, ends with the process.
func promptly(ctx context.Context, grace time.Duration, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	// Work that has temporary files stops by itself, but on a busy machine it may need long to save and tidy up.
	if disk.HasMadeScratch() {
		grace = time.Minute
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return ctx.Err()
	}
}

// releaseVersion and releaseCommit are set by scripts/release.
var releaseVersion, releaseCommit string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}

// builtCommit is the commit that this binary knows it came from, or "".
func builtCommit() string {
	commit, dirty := releaseCommit, ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				dirty = "-dirty"
			}
		}
	}
	return commit + dirty
}
