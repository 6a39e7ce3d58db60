package main

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/report"
)

func reportCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Turn a run's folder into report.html and report.md",
		Example: `  petri bench --puzzle combat --rounds 2 --out run
  petri profile combat --out run
  petri report run`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			files, err := report.Write(args[0])
			if err != nil {
				return err
			}
			return out.print(map[string][]string{"files": files}, strings.Join(files, "\n")+"\n")
		},
	}
	out.register(cmd)
	return cmd
}
