package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// MostBytes limits a file of results. It holds some three million samples.
const MostBytes = 256 << 20

// Read reads and decodes a file, or standard input for "-".
func Read(path string) (*Run, error) {
	data, err := disk.Read(path, MostBytes)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "stdin"
	}
	return Decode(path, data)
}

// Empty is the error for a run without rows.
func (r *Run) Empty(name string) error {
	if r.prefixed != "" {
		return fmt.Errorf("%s holds no benchmark results, since its lines start with other text, as in a CI log; "+
			"remove what comes before \"Benchmark\" in lines such as %.120q", name, r.prefixed)
	}
	return fmt.Errorf("%s holds no benchmark results", name)
}

// Decode parses a file of petri's, or the output of go test. The name is for messages.
func Decode(name string, data []byte) (*Run, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	lines := strings.Split(unwrapEvents(stripLog(text)), "\n")
	d := decoder{name: name, run: &Run{Traits: map[string]Traits{}, Failures: failuresIn(lines)}}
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

var (
	colour = lazy.Compile(`\x1b\[[0-9;]*[mK]`)
	// stamp is how GitHub, gh, GitLab, Jenkins and others start each line of a log.
	stamp = lazy.Compile(`^(?:[^\t]*\t[^\t]*\t)?\x{feff}?` +
		`\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?\]?(?: \d\d[OE]\+?)?\s`)
	// prefixedResult has text before it that is no stamp.
	prefixedResult = lazy.Compile(`\SBenchmark\S*\s+\d+\s.*/op|\S\s+Benchmark\S*\s+\d+\s.*/op`)
)

// stripLog takes off the times and colours that a CI system adds.
func stripLog(text string) string {
	var stripped strings.Builder
	stripped.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "\x1b") {
			line = colour.ReplaceAllString(line, "")
		}
		if !strings.HasPrefix(line, "Benchmark") {
			line = line[len(strings.TrimSuffix(stamp.FindString(line), "\n")):]
		}
		stripped.WriteString(line)
	}
	return stripped.String()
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
	warned map[string]int
	// unended counts the headers whose end mark has not come.
	unended int
}

// warn says a thing once, and only a few things of one kind.
func (d *decoder) warn(line int, format string, args ...any) {
	const mostOfAKind = 5
	if d.warned == nil {
		d.warned = map[string]int{}
	}
	text := fmt.Sprintf(format, args...)
	d.warned[text]++
	if d.warned[text] > 1 {
		return
	}
	d.warned["kind: "+format]++
	switch count := d.warned["kind: "+format]; {
	case count <= mostOfAKind:
		d.run.Warnings = append(d.run.Warnings, fmt.Sprintf("%s:%d: %s", d.name, line, text))
	case count == mostOfAKind+1:
		d.run.Warnings = append(d.run.Warnings, fmt.Sprintf("%s:%d: %s; more of this kind go unsaid", d.name, line, text))
	}
}

// readRemark reads what benchfmt passes over.
func (d *decoder) readRemark(number int, line string) (err error) {
	key, value, _ := strings.Cut(line, ": ")
	switch {
	case key == "# petri-format":
		d.format, _ = strconv.Atoi(value)
		if d.format < 1 || d.format > formatVersion {
			return fmt.Errorf("this file has format %s and this petri reads up to %d; use a newer petri", value, formatVersion)
		}
		if d.format >= firstMarked {
			d.unended++
		}
	case line == endMark:
		d.unended--
	case d.format > 0 && strings.HasPrefix(key, "# "):
		return d.readComment(key[2:], []byte(value))
	case key == "--- SKIP" && strings.HasPrefix(value, "Benchmark"):
		d.warn(number, "%s was skipped", value)
	case d.run.prefixed == "" && !strings.HasPrefix(line, "Benchmark") && prefixedResult.MatchString(line):
		d.run.prefixed = line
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
	case "not-run":
		return appendJSON(&run.NotRun, value)
	case "unverified":
		run.Verification = cmp.Or(run.Verification, NewVerification(0))
		return appendJSON(&run.Verification.Unchecked, value)
	case "unchecked":
		return appendJSON(&run.Unchecked, value)
	case "uncompared":
		return appendJSON(&run.Uncompared, value)
	case "check":
		run.Check = &Check{Slowdowns: []Slowdown{}}
		return json.Unmarshal(value, run.Check)
	case "slowdown":
		if run.Check == nil {
			return errors.New("a slowdown comes before its check")
		}
		return appendJSON(&run.Check.Slowdowns, value)
	case "verify":
		return json.Unmarshal(value, &run.Verification)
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
	case "sample", "alone":
		if len(run.Rows) == 0 {
			return errors.New("a sample comes before any row")
		}
		row := run.Rows[len(run.Rows)-1]
		if key == "alone" {
			return appendJSON(&row.Alone, value)
		}
		return appendJSON(&row.Samples, value)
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
	described := map[ID]*Row{}
	for _, row := range run.Rows {
		if row.Role != Control {
			described[row.ID] = cmp.Or(described[row.ID], row)
		}
	}
	var others []*Row
	for _, m := range measured {
		row := described[m.ID]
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
			run.Damage = fmt.Sprintf("%s: %s has %d samples where the race took %d", d.name, row.Name, len(row.Samples), counted)
			run.Warn("%s, so they count as unpaired", run.Damage)
			row.Blocks = nil
			run.Setup.Rounds = 0
		}
	}
	if d.unended > 0 {
		run.Damage = d.name + " is cut off before its end"
		run.Warn("%s", run.Damage)
	}
	return nil
}
