package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// largestMap is the longest side with which a map stays within the input limit.
const largestMap = 8191

func genCommand() *cobra.Command {
	var size count
	var seed uint64
	cmd := &cobra.Command{
		Use:       "gen virus|combat",
		Short:     "Write a puzzle-like input",
		Example:   "  petri gen virus --size 11\n  petri gen combat --seed 7",
		ValidArgs: puzzleNames,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), puzzleArgument),
		RunE: func(cmd *cobra.Command, args []string) error {
			usual, largest, unit := count(25), int64(largestMap), "nodes"
			generate := func() fmt.Stringer { return virus.Generate(int(size), seed) }
			if bench.Puzzle(args[0]) == bench.Combat {
				usual, largest, unit = 10, combat.MaxGroups, "groups"
				generate = func() fmt.Stringer { return combat.Generate(int(size), seed) }
			}
			if !cmd.Flags().Changed("size") {
				size = usual
			} else if size == 0 {
				return usagef("--size must be at least 1")
			}
			if err := size.atMost("size", largest, fmt.Sprint(largest, " ", unit, " a side")); err != nil {
				return err
			}
			_, err := fmt.Print(generate())
			return err
		},
	}
	cmd.Flags().Var(&size, "size", "nodes a side (default 25), or groups a side (default 10)")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "the same seed gives the same input")
	return cmd
}

func puzzleArgument(_ *cobra.Command, args []string) error {
	return checkChoice("puzzle", args[0], puzzleNames)
}
