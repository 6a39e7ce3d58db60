package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// unusedName returns name, or name-2 and so on, such that adding the suffix
// gives a path that does not exist.
func unusedName(name, suffix string) string {
	unused := name
	for n := 2; exists(unused + suffix); n++ {
		unused = fmt.Sprint(name, "-", n)
	}
	return unused
}

// newRunDir names a folder that no earlier run has used.
func newRunDir() string {
	return unusedName(filepath.Join("petri-runs", time.Now().Format("20060102-150405")), "")
}

// checkWritable fails now if dir could not take the results of long work later.
func checkWritable(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		var probe string
		probe, err = os.MkdirTemp(dir, ".petri-")
		os.Remove(probe)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to %s: %w", dir, cause.Err)
	}
	return err
}

// printAfterTrace keeps standard output to the trace, so that it can be diffed.
func (o output) printAfterTrace(traced bool, result any, text string) error {
	if traced {
		_, err := fmt.Fprint(os.Stderr, text)
		return err
	}
	return o.print(result, text)
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.@-]`)

// fileNamePart makes a user's name safe inside a file name on any system.
func fileNamePart(name string) string {
	return fmt.Sprintf("%.60s", unsafeInFileName.ReplaceAllString(name, "_"))
}
