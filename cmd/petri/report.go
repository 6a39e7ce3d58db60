package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/report"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

func reportCommand() *cobra.Command {
	var out output
	var dir string
	cmd := &cobra.Command{
		Use:   "report DIR|FILE",
		Short: "Turn a folder of results and profiles into report.html and report.md",
		Long: `Turn a folder of results and profiles into report.html and report.md, in that folder.
A FILE is the output of go test -bench, or - for standard input.`,
		Example: `  petri bench --puzzle combat --rounds 2 --out run
  petri profile combat --out run
  petri report run`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			contents, home, err := loadReport(args[0], dir)
			if err == nil {
				home, err = safefile.Folder(home)
			}
			if err != nil {
				return err
			}
			files, err := report.Write(contents, home)
			if err != nil {
				return err
			}
			return out.print(map[string][]string{"files": files}, strings.Join(files, "\n")+"\n")
		},
	}
	out.register(cmd)
	cmd.Flags().StringVar(&dir, "out", "",
		"`folder` for the report of a FILE (default: the file's own; for -, a new one in petri-runs)")
	return cmd
}

// loadReport also returns the folder for the report.
func loadReport(source, out string) (c report.Contents, home string, err error) {
	info, err := os.Stat(source)
	if source != "-" && (err != nil || info.IsDir()) {
		if out != "" {
			return c, "", usagef("the report of a folder links to its graphs, so it cannot go to another --out")
		}
		c, err = report.Load(source)
		return c, source, err
	}
	if source != "-" {
		home = filepath.Dir(source)
	}
	run, err := report.LoadFile(source)
	return report.Contents{Runs: []report.Run{run}}, cmp.Or(out, home), err
}
