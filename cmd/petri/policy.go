package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// policyFlags say what is a regression.
type policyFlags struct {
	threshold     threshold
	units, accept []string
	config        string
	// verify is a flag of petri bench alone.
	verify bool
}

// A threshold is a flag in percent, with or without the sign.
type threshold struct{ policy.Percent }

func (t *threshold) Set(text string) error { return t.UnmarshalText([]byte(text)) }
func (t *threshold) String() string        { return fmt.Sprint(float64(t.Percent)) }
func (t *threshold) Type() string          { return "percent" }

func (f *policyFlags) register(cmd *cobra.Command) {
	f.threshold.Percent = policy.DefaultThreshold
	flags := cmd.Flags()
	flags.Var(&f.threshold, "threshold", "a loss must be larger than this to be a regression")
	flags.StringSliceVar(&f.units, "gate", []string{"time"},
		"what can be a regression: time, work, allocs, bytes or any `units`; for --run also cpu, peak, size")
	flags.StringArrayVar(&f.accept, "accept", nil, "a regression in a row that matches this `regexp` fails nothing (repeatable)")
	flags.StringVar(&f.config, "config", "", "the policy `file` (default: the nearest "+policy.FileName+")")
	complete(cmd, "gate", "time", "work", "allocs", "bytes", "cpu", "peak", "size")
}

// read sets the flags over the file, which is where path puts it. If a saved policy
// is not nil, it takes the place of a file that the user did not name.
func (f *policyFlags) read(changed func(flag string) bool, saved *record.Policy, path func(string) string) (p record.Policy, err error) {
	here, _ := os.Getwd()
	named, _ := filepath.Abs(f.config)
	p = policy.Default()
	switch nearest := policy.Find(path(here)); {
	case changed("config") && path(named) == named:
		p, err = policy.Read(f.config)
	case changed("config"):
		p, err = policy.Read(path(named))
		if errors.Is(err, fs.ErrNotExist) { // the change has added it
			err = nil
		}
	case saved != nil:
		p = *saved
	case nearest != "":
		p, err = policy.Read(nearest)
	}
	if changed("threshold") {
		p.Threshold = float64(f.threshold.Percent)
	}
	if changed("gate") {
		p.Units = policy.Units(f.units)
	}
	if changed("verify") {
		p.Verify = &f.verify
	}
	p.Accept = append(p.Accept, f.accept...)
	return p, err
}

// policy is that of the working tree.
func (f *policyFlags) policy(changed func(flag string) bool, saved *record.Policy) (policy.Policy, error) {
	p, err := f.read(changed, saved, func(path string) string { return path })
	switch {
	case err != nil:
		return policy.Policy{}, usageError{err}
	case len(p.Units) == 0 || slices.Contains(p.Units, ""):
		return policy.Policy{}, usagef("--gate needs units, such as time,allocs")
	case slices.Contains(f.accept, ""):
		return policy.Policy{}, usagef("an empty --accept would accept every slowdown")
	}
	compiled, err := policy.New(p)
	if err != nil {
		return compiled, usagef("--accept: %v", err)
	}
	return compiled, nil
}
