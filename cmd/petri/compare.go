package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/record"
)

func compareCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Compare two Go benchmark files; exit 3 on a regression",
		Long: `Compare two files that go test -bench or petri bench wrote. One may be - for standard input.
The two files of one race are compared in pairs, by that race's --threshold and --gate.`,
		Example: `  petri bench --engine bitset --rounds 6 --out run
  petri compare run/bench.txt run/bench.txt --gate time,allocs --markdown`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.compare(args, cmd.Flags().Changed) },
	}
	f.register(cmd)
	return cmd
}

func (f *gateFlags) compare(paths []string, changed func(flag string) bool) error {
	if paths[0] == "-" && paths[1] == "-" {
		return usagef("only one file can be standard input")
	}
	err := f.check()
	var sides [2]gate.Side
	for i := 0; i < len(sides) && err == nil; i++ {
		sides[i].Name = paths[i]
		sides[i].Run, err = record.Read(paths[i])
	}
	if err != nil {
		return err
	}
	rules := f.rules()
	if gate.Paired(sides[0].Run, sides[1].Run) {
		if !changed("threshold") {
			rules.Threshold = sides[1].Setup.Gate.Threshold
		}
		if !changed("gate") {
			rules.Units = sides[1].Setup.Gate.Units
		}
	}
	c := gate.Compare(sides[0], sides[1], rules)
	return cmp.Or(f.print(c, c.String(), c.Markdown(), c.Warnings), f.verdict(c))
}

// gateFlags say what fails a comparison, and how it is printed.
type gateFlags struct {
	output
	threshold        threshold
	units            []string
	strict, markdown bool
}

func (f *gateFlags) register(cmd *cobra.Command) {
	f.output.register(cmd)
	f.threshold = gate.DefaultThreshold
	flags := cmd.Flags()
	flags.Var(&f.threshold, "threshold", "a loss must be larger than this to be a regression")
	flags.StringSliceVar(&f.units, "gate", []string{"time"},
		"what can be a regression: time, allocs, bytes or any `units`, separated by commas")
	flags.BoolVar(&f.strict, "strict", false, "exit 4 if a row is undecided, vanished or newly skipped")
	flags.BoolVar(&f.markdown, "markdown", false, "print the result for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	complete(cmd, "gate", "time", "allocs", "bytes")
}

func (f *gateFlags) check() error {
	if units := f.rules().Units; len(units) == 0 || slices.Contains(units, "") {
		return usagef("--gate needs units, such as time,allocs")
	}
	return nil
}

func (f *gateFlags) rules() gate.Rules {
	rules := gate.Rules{Threshold: float64(f.threshold)}
	for _, word := range f.units {
		if unit := gate.Unit(strings.TrimSpace(word)); !slices.Contains(rules.Units, unit) {
			rules.Units = append(rules.Units, unit)
		}
	}
	return rules
}

func (f *gateFlags) print(result any, text, markdown string, warnings []string) error {
	if f.markdown {
		text = strings.TrimPrefix(markdown, "\n")
	}
	err := f.output.print(result, text)
	for _, warning := range warnings {
		notef("warning: %s", warning)
	}
	return err
}

func (f *gateFlags) verdict(c gate.Comparison) error {
	switch {
	case len(c.Faults) > 0:
		return errors.New(strings.Join(c.Faults, "\n"))
	case c.Regressions > 0 && c.TooFew != "":
		return errors.Join(errRegression, errors.New(c.TooFew))
	case c.Regressions > 0:
		return errRegression
	case c.TooFew != "":
		return errors.New(c.TooFew)
	case f.strict && c.Incomplete():
		return errUndecided
	}
	return nil
}
