// Petri checks, races and profiles engines for two Advent of Code simulations.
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

	"github.com/spf13/cobra"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitRegression  = 3
	exitInterrupted = 130
)

var errRegression = errors.New("regression found")

// A usageError is a mistake on the command line that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	started := false // until then, every error is cobra's complaint about usage
	root := &cobra.Command{
		Use:           "petri",
		Short:         "Check, race and profile engines for the Sporifica Virus and the Immune System Simulator",
		Example:       "  petri bench\n  petri solve",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateFlagGroups()
			started = err == nil
			return err
		},
	}
	root.AddCommand(benchCommand(), solveCommand(), virusCommand(), combatCommand(), enginesCommand(), genCommand(),
		verifyCommand(), compareCommand(), profileCommand(), reportCommand(), sampleCommand())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  petri completion bash"
	}

	cmd, err := root.ExecuteContextC(ctx)
	_, usage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		notef("interrupted")
		return exitInterrupted
	case usage || !started:
		notef("%v\nRun '%s --help' for usage.", err, cmd.CommandPath())
		return exitUsage
	case errors.Is(err, errRegression):
		notef("%v", err)
		return exitRegression
	}
	notef("%v", err)
	return exitFailure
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
