package main

import (
	"os"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

func sampleCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sample.Command,
		Short:  "Take one sample for bench or profile, which start this themselves",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return sample.Serve(cmd.Context(), os.Stdin, os.Stdout) },
	}
}
