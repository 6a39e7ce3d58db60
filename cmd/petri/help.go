package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is the flags for one job.
type flagGroup struct{ title, names string }

// groupFlags has a command's help list them so. Any that no group names come last.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		listed := map[string]bool{}
		list := func(title string, flags *pflag.FlagSet) {
			if flags.HasFlags() {
				cmd.Printf("\n%s:\n%s", title, flags.FlagUsages())
			}
		}
		for _, group := range groups {
			flags := &pflag.FlagSet{}
			for name := range strings.FieldsSeq(group.names) {
				flags.AddFlag(cmd.Flags().Lookup(name))
				listed[name] = true
			}
			list(group.title, flags)
		}
		rest := &pflag.FlagSet{}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !listed[flag.Name] {
				rest.AddFlag(flag)
			}
		})
		list("Other flags", rest)
		return nil
	})
}
