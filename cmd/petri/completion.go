package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
)

func complete(cmd *cobra.Command, flag string, choices ...string) {
	cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// completeRevision also takes the second half of a range.
func completeRevision(cmd *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	start := ""
	if dots := strings.LastIndex(typed, ".."); dots >= 0 {
		start = typed[:dots+len("..")]
	}
	here, _ := os.Getwd()
	for _, name := range revision.Names(cmd.Context(), here) {
		if strings.HasPrefix(start+name, typed) {
			choices = append(choices, start+name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func completeBenchmark(_ *cobra.Command, patterns []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	for _, name := range gotest.FunctionNames(patterns) {
		if strings.HasPrefix(name, typed) {
			choices = append(choices, name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
