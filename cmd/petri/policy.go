package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/policy"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// policyFlags say what is a regression.
type policyFlags struct {
	threshold     threshold
	units, accept []string
	config        string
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
		"what can be a regression: time, work, allocs, bytes or any `units`, separated by commas")
	flags.StringArrayVar(&f.accept, "accept", nil, "a regression in a row that matches this `regexp` fails nothing (repeatable)")
	flags.StringVar(&f.config, "config", "", "the policy `file` (default: the nearest "+policy.FileName+")")
	complete(cmd, "gate", "time", "work", "allocs", "bytes")
}

// policy sets the flags over the file. If a saved policy is not nil, it takes the
// place of a file that the user did not name.
func (f *policyFlags) policy(changed func(flag string) bool, saved *record.Policy) (policy.Policy, error) {
	here, _ := os.Getwd()
	p := policy.Default()
	var err error
	switch nearest := policy.Find(here); {
	case changed("config"):
		p, err = policy.Read(f.config)
	case saved != nil:
		p = *saved
	case nearest != "":
		p, err = policy.Read(nearest)
	}
	if err != nil {
		return policy.Policy{}, usageError{err}
	}
	if changed("threshold") {
		p.Threshold = float64(f.threshold.Percent)
	}
	if changed("gate") {
		p.Units = policy.Units(f.units)
	}
	if len(p.Units) == 0 || slices.Contains(p.Units, "") {
		return policy.Policy{}, usagef("--gate needs units, such as time,allocs")
	}
	if slices.Contains(f.accept, "") {
		return policy.Policy{}, usagef("an empty --accept would accept every slowdown")
	}
	p.Accept = append(p.Accept, f.accept...)
	compiled, err := policy.New(p)
	if err != nil {
		return compiled, usagef("--accept: %v", err)
	}
	return compiled, nil
}
