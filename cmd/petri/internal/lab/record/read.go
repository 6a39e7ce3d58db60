package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read reads and decodes a file, or standard input for "-".
func Read(path string) (*Run, error) {
	var data []byte
	var err error
	if path == "-" {
		path = "stdin"
		data, err = io.ReadAll(os.Stdin)
	} else {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// Decode parses a file of petri's, or the output of go test. The name is for messages.
func Decode(name string, data []byte) (*Run, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	lines := strings.Split(unwrapEvents(text), "\n")
	d := decoder{name: name, run: &Run{Traits: map[string]Traits{}}}
	for i, line := range lines {
		err := d.readRemark(i+1, strings.TrimSpace(line))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
	}
	rows, err := d.readResults(lines)
	if err != nil {
		return nil, err
	}
	return d.run, d.merge(rows)
}

// unwrapEvents turns the output of go test -json back into text. The events of
// several packages interleave, and an event may hold part of a line.
func unwrapEvents(text string) string {
	var order []*strings.Builder
	byPackage := map[string]*strings.Builder{}
	for line := range strings.Lines(text) {
		var event struct{ Action, Package, Output string }
		isEvent := strings.HasPrefix(strings.TrimSpace(line), "{") && json.Unmarshal([]byte(line), &event) == nil
		if !isEvent || event.Action == "" {
			event.Package, event.Output = "", line
		}
		if byPackage[event.Package] == nil {
			byPackage[event.Package] = new(strings.Builder)
			order = append(order, byPackage[event.Package])
		}
		byPackage[event.Package].WriteString(event.Output)
	}
	var outputs []string
	for _, output := range order {
		outputs = append(outputs, output.String())
	}
	return strings.Join(outputs, "\n")
}

type decoder struct {
	name   string
	format int // 0 for a file that is not petri's
	run    *Run
}

func (d *decoder) warn(line int, format string, args ...any) {
	d.run.Warnings = append(d.run.Warnings, fmt.Sprintf("%s:%d: %s", d.name, line, fmt.Sprintf(format, args...)))
}

var failureLine = regexp.MustCompile(`^(FAIL\b|panic: |fatal error: )|--- FAIL`)

// readRemark reads what benchfmt passes over.
func (d *decoder) readRemark(number int, line string) (err error) {
	key, value, _ := strings.Cut(line, ": ")
	switch {
	case key == "# petri-format":
		d.format, _ = strconv.Atoi(value)
		if d.format < 1 || d.format > formatVersion {
			return fmt.Errorf("this file has format %s and this petri reads up to %d; use a newer petri", value, formatVersion)
		}
	case d.format > 0 && strings.HasPrefix(key, "# "):
		return d.readComment(key[2:], []byte(value))
	case key == "--- SKIP" && strings.HasPrefix(value, "Benchmark"):
		d.warn(number, "%s was skipped", value)
	case key == "--- FAIL" || failureLine.MatchString(line):
		d.run.Failures = append(d.run.Failures, line)
	}
	return nil
}

func (d *decoder) readComment(key string, value []byte) error {
	run := d.run
	switch key {
	case "setup":
		return json.Unmarshal(value, &run.Setup)
	case "warning":
		return appendJSON(&run.Warnings, value)
	case "identical":
		return appendJSON(&run.Identical, value)
	case "input":
		return appendJSON(&run.Inputs, value)
	case "row":
		row := &Row{}
		run.Rows = append(run.Rows, row)
		err := json.Unmarshal(value, row)
		if err != nil || d.format > 1 {
			return err
		}
		return upgradeRow(row, value, run.Setup)
	case "sample":
		if len(run.Rows) == 0 {
			return errors.New("a sample comes before any row")
		}
		return appendJSON(&run.Rows[len(run.Rows)-1].Samples, value)
	}
	return nil
}

func appendJSON[T any](list *[]T, encoded []byte) error {
	var item T
	err := json.Unmarshal(encoded, &item)
	*list = append(*list, item)
	return err
}

// merge gives the rows that comments describe their samples, and adds the rest.
func (d *decoder) merge(measured []*Row) error {
	run := d.run
	described := map[[2]string]*Row{}
	for _, row := range run.Rows {
		key := [2]string{row.Package, row.Name}
		if row.Role != Control {
			described[key] = cmp.Or(described[key], row)
		}
	}
	var others []*Row
	for _, m := range measured {
		row := described[[2]string{m.Package, m.Name}]
		if row == nil || row.Samples != nil {
			others = append(others, m)
			continue
		}
		row.Samples, row.Config = m.Samples, m.Config
	}
	if d.format == 1 {
		upgradeInputs(run)
	}
	run.arrange(others)
	for _, row := range run.Rows {
		counted := 0
		for _, size := range row.Blocks {
			if size < 0 {
				return fmt.Errorf("%s: %s has a block of %d samples", d.name, row.Name, size)
			}
			counted += size
		}
		if row.Blocks != nil && counted != len(row.Samples) {
			run.Warnings = append(run.Warnings, fmt.Sprintf(
				"%s: %s has %d samples where the race took %d, so they count as unpaired", d.name, row.Name, len(row.Samples), counted))
			row.Blocks, run.Setup.Gate, run.Setup.Rounds = nil, nil, 0
		}
	}
	return nil
}
