package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// formatVersion changes only when an older petri would misread the file.
const formatVersion = 4

// From format 4 on, a file ends with this line, so one that was cut can be told.
const endMark, firstMarked = "# petri-end", 4

// Encode returns a race in Go benchmark format. All that differs from run to
// run is in comments, since a differing "key: value" line would make benchstat
// split its tables and drop the comparison. No line grows with the rounds, since
// benchstat cannot read one of over 64 KiB.
func (r *Run) Encode() []byte {
	var file bytes.Buffer
	r.writeComments(&file)
	fmt.Fprintf(&file, "goos: %s\ngoarch: %s\ncpu: %s\n", r.Setup.OS, r.Setup.Arch, r.Setup.CPU)
	for _, unit := range slices.Sorted(maps.Keys(r.Traits)) {
		if better := r.Traits[unit].Better; better != "" {
			fmt.Fprintf(&file, "Unit %s better=%s\n", unit, better)
		}
		if assume := r.Traits[unit].Assume; assume != "" {
			fmt.Fprintf(&file, "Unit %s assume=%s\n", unit, assume)
		}
	}
	var previous Row
	for _, row := range r.Rows {
		if row.Role == Control {
			continue
		}
		if row.Package != previous.Package {
			fmt.Fprintf(&file, "pkg: %s\n", row.Package)
		}
		if row.Suite != previous.Suite {
			fmt.Fprintf(&file, "\n%s: %s\n", suiteKey, row.Suite)
		}
		previous = *row
		for _, s := range row.Samples {
			fmt.Fprintf(&file, "Benchmark%s %d", row.Name, s.Runs)
			for _, v := range s.Values {
				fmt.Fprintf(&file, " %s %s", decimal(v.Amount), v.Unit)
			}
			file.WriteByte('\n')
		}
	}
	file.WriteString(endMark + "\n")
	return file.Bytes()
}

func (r *Run) writeComments(file *bytes.Buffer) {
	comment := func(key string, value any) {
		encoded, _ := json.Marshal(value) // these types cannot fail
		fmt.Fprintf(file, "# %s: %s\n", key, encoded)
	}
	// JSON may spend six bytes on a character.
	shorten := func(text string) string { return fmt.Sprintf("%.8000s", text) }
	comment("petri-format", formatVersion)
	comment("setup", r.Setup)
	for _, warning := range r.Warnings {
		comment("warning", shorten(warning))
	}
	for _, pkg := range r.Identical {
		comment("identical", pkg)
	}
	for _, span := range r.NotRun {
		comment("not-run", span)
	}
	for _, u := range r.Unchecked {
		comment("unchecked", u)
	}
	for _, u := range r.Uncompared {
		comment("uncompared", u)
	}
	if r.Check != nil {
		comment("check", r.Check)
		for _, s := range r.Check.Slowdowns {
			comment("slowdown", s)
		}
	}
	if r.Verification != nil {
		comment("verify", r.Verification.abridged())
		for _, u := range r.Verification.Unchecked {
			comment("unverified", u)
		}
	}
	for _, input := range r.Inputs {
		comment("input", input)
	}
	for _, row := range r.Rows {
		described := *row
		if row.Failure != nil {
			described.Failure = &Failure{row.Failure.Status, shorten(row.Failure.Detail)}
		}
		comment("row", described)
		for _, s := range row.Alone {
			comment("alone", s)
		}
		if row.Role == Control { // it would be a stray column in benchstat
			for _, s := range row.Samples {
				comment("sample", s)
			}
		}
	}
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
