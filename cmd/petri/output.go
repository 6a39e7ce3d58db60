package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func notef(format string, args ...any) { fmt.Fprintf(os.Stderr, "petri: "+format+"\n", args...) }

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
