package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

func notef(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "petri: %s\n", human.Lines(fmt.Sprintf(format, args...)))
}

// An output prints a result as text, or as JSON under --json.
type output struct{ json bool }

func (o *output) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print the result as JSON")
}

func (o output) print(result any, text string) error {
	if !o.json {
		_, err := fmt.Print(text)
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printAfterTrace keeps standard output to the trace, so that it can be diffed.
func (o output) printAfterTrace(traced bool, result any, text string) error {
	if traced {
		_, err := fmt.Fprint(os.Stderr, text)
		return err
	}
	return o.print(result, text)
}

// resultFlags choose among text, JSON and Markdown.
type resultFlags struct {
	output
	markdown bool
}

func (f *resultFlags) register(cmd *cobra.Command) {
	f.output.register(cmd)
	cmd.Flags().BoolVar(&f.markdown, "markdown", false, "print the result for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

// print gives the warnings first, so that the result's summary is the last thing seen.
func (f *resultFlags) print(result any, d human.Document) error {
	warn(d.Warnings)
	if f.markdown {
		return f.output.print(result, d.Markdown())
	}
	return f.output.print(result, d.Text())
}

func warn(warnings []string) {
	for _, warning := range warnings {
		// Further lines are another program's, and stay as it wrote them.
		prose, quoted, _ := strings.Cut(human.Lines(warning)+"\n", "\n")
		fmt.Fprint(os.Stderr, human.Wrap("petri: warning: ", "  ", prose), quoted)
	}
}

// annotate hands commands to a GitHub Actions runner, if there is one.
func annotate(commands string) {
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		fmt.Fprint(os.Stderr, commands)
	}
}
