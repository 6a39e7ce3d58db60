package main

import (
	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/record"
)

func compareCommand() *cobra.Command {
	var out output
	var limit threshold
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Compare two Go benchmark files; exit 3 on a regression",
		Example: `  petri bench --engine bitset --sample-time 10ms --out before
  petri bench --engine bitset --sample-time 10ms --out after
  petri compare before/bench.txt after/bench.txt --threshold 200`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			var sides [2]gate.Side
			for i, path := range args {
				file, err := record.Read(path)
				if err != nil {
					return err
				}
				sides[i] = gate.Side{Name: path, File: file}
			}
			c, err := gate.Compare(sides[0], sides[1], float64(limit))
			if err != nil {
				return err
			}
			if err := out.print(c, c.String()); err != nil {
				return err
			}
			return verdict(c)
		},
	}
	out.register(cmd)
	limit.register(cmd)
	return cmd
}

func verdict(c gate.Comparison) error {
	if c.Regressions > 0 {
		return errRegression
	}
	return nil
}
