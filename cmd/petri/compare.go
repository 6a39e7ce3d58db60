package main

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func compareCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "compare OLD NEW | RUN",
		Short: "Compare two Go benchmark files or run folders; exit 3 on a regression",
		Long: `Compare two files that go test -bench or petri bench wrote. One may be - for standard input.
A folder stands for its bench.txt, and the folder of a gate, given alone, for both of its files.
The two files of one race are compared in pairs, by that race's policy.`,
		Example: `  petri bench --engine bitset --rounds 6 --out run
  petri compare run run/bench.txt --gate time,allocs --markdown`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.compare(args, cmd.Flags().Changed) },
	}
	f.register(cmd)
	return cmd
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f *gateFlags) compare(paths []string, changed func(flag string) bool) error {
	switch {
	case len(paths) == 1 && !isFolder(paths[0]):
		return usagef("compare needs two files, or the folder of a gate")
	case len(paths) == 1:
		paths = []string{filepath.Join(paths[0], record.BaseFileName), paths[0]}
	case paths[0] == "-" && paths[1] == "-":
		return usagef("only one file can be standard input")
	}
	var sides [2]gate.Side
	for i, path := range paths {
		if isFolder(path) {
			path = filepath.Join(path, record.FileName)
		}
		run, err := record.Read(path)
		if err != nil {
			return err
		}
		sides[i] = gate.Side{Name: path, Run: run}
	}
	var saved *record.Policy
	if record.SameRace(sides[0].Run, sides[1].Run) {
		saved = &sides[1].Setup.Gate.Policy
	}
	p, err := f.policy(changed, saved)
	if err != nil {
		return err
	}
	c := gate.Compare(sides[0], sides[1], p)
	err = f.print(c, c.Document())
	return cmp.Or(c.Status(f.strict), err)
}

// gateFlags say what fails a comparison, and how it is printed.
type gateFlags struct {
	policyFlags
	resultFlags
	strict bool
}

func (f *gateFlags) register(cmd *cobra.Command) {
	f.policyFlags.register(cmd)
	f.resultFlags.register(cmd)
	registerStrict(cmd, &f.strict)
}

func registerStrict(cmd *cobra.Command, strict *bool) {
	cmd.Flags().BoolVar(strict, "strict", false, "exit 4 if a row is undecided, or ran on one side though both have it, or vanished")
}
