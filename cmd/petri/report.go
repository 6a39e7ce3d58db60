package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/report"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

type reportFlags struct {
	resultFlags
	dir          string
	exit, strict bool
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report DIR|FILE...",
		Short: "Turn results and profiles into report.html and report.md",
		Long: `Turn a folder of results and profiles into report.html and report.md, in that folder.
A FILE is the output of go test -bench, or - for standard input.
The shards of one race become one result, and one that is missing is an error in it.`,
		Example: `  petri bench --puzzle combat --rounds 2 --out run
  petri profile combat --out run
  petri report run`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args) },
	}
	f.resultFlags.register(cmd)
	cmd.Flags().StringVar(&f.dir, "out", "",
		"`folder` for the report (default: that of the results; for - or several, a new one in petri-runs)")
	cmd.Flags().BoolVar(&f.exit, "exit", false, "end with the gate's own exit status")
	registerStrict(cmd, &f.strict)
	return cmd
}

func (f *reportFlags) run(sources []string) error {
	if f.strict && !f.exit {
		return usagef("--strict needs --exit")
	}
	contents, err := report.Load(sources...)
	if err != nil {
		return err
	}
	home, err := disk.Folder(cmp.Or(f.dir, ownFolder(sources)))
	if err != nil {
		return err
	}
	files, note, err := report.Write(contents, home)
	if err != nil {
		return err
	}
	if note != "" {
		notef("%s", note)
	}
	warn(contents.Gaps)
	text := strings.Join(files, "\n") + "\n"
	if f.markdown {
		text = contents.Comment()
	}
	err = f.output.print(map[string][]string{"files": files}, text)
	if f.exit {
		return cmp.Or(contents.Status(f.strict), err)
	}
	return err
}

// ownFolder is "" if the sources have none.
func ownFolder(sources []string) string {
	switch {
	case len(sources) > 1 || sources[0] == "-":
		return ""
	case isFolder(sources[0]):
		return sources[0]
	}
	return filepath.Dir(sources[0])
}
