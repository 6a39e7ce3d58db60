package main

import (
	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/puzzles"
)

func enginesCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "engines",
		Short:   "List the engines and the idea of each",
		Example: "  petri engines --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cells := human.Table{{"puzzle", "engine", "builds on", "idea"}}
			for _, e := range puzzles.All.Engines() {
				cells = append(cells, []string{string(e.Puzzle), e.Name, e.BuildsOn, e.Idea})
			}
			return out.print(puzzles.All.Engines(), cells.Trimmed().String())
		},
	}
	out.register(cmd)
	return cmd
}
