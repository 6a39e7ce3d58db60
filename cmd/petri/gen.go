package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/puzzles"
)

func genCommand() *cobra.Command {
	var size count
	var seed uint64
	cmd := &cobra.Command{
		Use:       "gen " + puzzleChoice("|"),
		Short:     "Write a puzzle-like input",
		Example:   "  petri gen virus --size 11\n  petri gen combat --seed 7",
		ValidArgs: puzzles.All.Names(),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), puzzleArgument),
		RunE: func(cmd *cobra.Command, args []string) error {
			g := puzzles.All.Named(bench.Puzzle(args[0])).Generator
			if !cmd.Flags().Changed("size") {
				size = count(g.Usual)
			} else if size == 0 {
				return usagef("--size must be at least 1")
			}
			err := size.atMost("size", int64(g.Largest), fmt.Sprint(g.Largest, " ", g.Units, " a side"))
			if err == nil {
				_, err = os.Stdout.Write(g.Generate(int(size), seed))
			}
			return err
		},
	}
	var sizes []string
	for _, p := range puzzles.All {
		sizes = append(sizes, fmt.Sprintf("%s a side (default %d)", p.Generator.Units, p.Generator.Usual))
	}
	cmd.Flags().Var(&size, "size", strings.Join(sizes, ", or "))
	cmd.Flags().Uint64Var(&seed, "seed", 1, "the same seed gives the same input")
	return cmd
}

func puzzleArgument(_ *cobra.Command, args []string) error {
	return checkChoice("puzzle", args[0], puzzles.All.Names())
}

func puzzleChoice(separator string) string { return strings.Join(puzzles.All.Names(), separator) }
