package record

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

var (
	// heading is a line that go test writes above its results. It still counts when a whole file is indented.
	heading = lazy.Compile(`^(goos|goarch|pkg|cpu): `)
	// prose starts with a word that go test takes for no benchmark's name, such as "Benchmarking".
	prose = lazy.Compile(`^Benchmark(\p{Ll}|\s)[^/]*$`)
	// Other runners do write such names. A complete result counts, unless its name is plainly English.
	complete = lazy.Compile(`^Benchmark\S+\s+\d+(\s+-?[\d.]+(e[-+]?\d+)?\s+\S+)+$`)
	english  = lazy.Compile(`^Benchmark(s|ed|ing)\s`)
	// damaged has a result's name, count and unit, whatever else is wrong with it.
	damaged = lazy.Compile(`^Benchmark\S*\s+\d+\s.*/op\b`)
	// stranded is a result without its name.
	stranded = lazy.Compile(`^\s*\d+ *\t\s*[\d.]+ \S+(\t|$)|^\s*\d+\s+[\d.]+ ns/op`)
)

// readResults returns a row for each name under each configuration.
func (d *decoder) readResults(lines []string) (rows []*Row, err error) {
	last := 0 // line with any text
	for i, line := range lines {
		lines[i] = d.tidy(i+1, line)
		if strings.TrimSpace(line) != "" {
			last = i + 1
		}
	}
	byKey, units := map[string]*Row{}, map[string]bool{}
	reader := benchfmt.NewReader(strings.NewReader(strings.Join(lines, "\n")), d.name)
	for reader.Scan() {
		_, number := reader.Result().Pos()
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			err = d.excuse(record, lines, number == last)
		case *benchfmt.UnitMetadata:
			d.run.setTrait(record)
		case *benchfmt.Result:
			if number == last && endsInsideUnit(lines[number-1], units) {
				d.warn(number, cutOff)
				continue
			}
			key := keyOf(record)
			if byKey[key] == nil {
				byKey[key] = d.rowOf(record)
				rows = append(rows, byKey[key])
			}
			var sample Sample
			sample, err = d.sampleOf(record)
			byKey[key].Samples = append(byKey[key].Samples, sample)
			for _, v := range sample.Values {
				units[v.Unit] = true
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, reader.Err()
}

// tidy returns what benchfmt should see of a line.
func (d *decoder) tidy(number int, line string) string {
	const longest = 64<<10 - 1 // any more ends a benchfmt.Reader
	trimmed := strings.TrimSpace(line)
	switch {
	case isProse(trimmed):
		d.warn(number, notAResult, trimmed)
		return ""
	case len(line) > longest:
		if strings.HasPrefix(trimmed, "Benchmark") {
			d.warn(number, "skipped a line of over 64 KiB")
		}
		return ""
	case heading.MatchString(trimmed):
		return trimmed
	case strings.HasPrefix(trimmed, "Benchmark"): // a tab at its end shows that a result is missing
		return strings.TrimLeft(line, " \t\u00a0")
	}
	return strings.TrimRight(line, " ")
}

func isProse(line string) bool {
	start := line[:min(len(line), len("Benchmark")+4)] // which spares most lines the rest
	return prose.MatchString(start) && prose.MatchString(line) && (english.MatchString(line) || !complete.MatchString(line))
}

const (
	cutOff     = "skipped the last line, which is cut off"
	notAResult = "skipped %.60q, which is not a result"
)

// excuse notes a line that is no result, unless a result is lost in it.
func (d *decoder) excuse(problem *benchfmt.SyntaxError, lines []string, isLast bool) error {
	line := lines[problem.Line-1]
	switch {
	case len(d.run.Failures) > 0: // it is only their symptom
	case !strings.HasPrefix(line, "Benchmark"):
		d.warn(problem.Line, "skipped %.60q: %s", line, problem.Msg)
	case isSplit(lines[problem.Line-1:]):
		return fmt.Errorf("%s:%d: the result of %s is split by the benchmark's own output; "+
			"run it with go test -v, or with petri bench", d.name, problem.Line, strings.Fields(line)[0])
	case damaged.MatchString(line) && (!isLast || strings.HasSuffix(strings.TrimSpace(line), "/op")):
		return problem
	case isLast:
		d.warn(problem.Line, cutOff)
	default:
		d.warn(problem.Line, notAResult, line)
	}
	return nil
}

var lateResult = lazy.Compile(`^Benchmark\S*\s+[^\d\s].*\d\s+[\d.]+ ns/op`)

// isSplit reports whether the numbers of the first line come after other text.
func isSplit(lines []string) bool {
	for _, line := range lines[1:] {
		if strings.HasPrefix(line, "Benchmark") {
			break
		}
		if stranded.MatchString(line) {
			return true
		}
	}
	return lateResult.MatchString(lines[0])
}

// endsInsideUnit spots a line such as "BenchmarkX 10 5 ns/o", which parses.
func endsInsideUnit(line string, seen map[string]bool) bool {
	fields := strings.Fields(line)
	unit := fields[len(fields)-1]
	for whole := range seen {
		if !seen[unit] && strings.HasPrefix(whole, unit) {
			return true
		}
	}
	return false
}

// keyOf is the same for the results of one row.
func keyOf(result *benchfmt.Result) string {
	parts := []string{string(result.Name)}
	for _, c := range result.Config {
		if c.File {
			parts = append(parts, c.Key+": "+string(bytes.TrimSpace(c.Value)))
		}
	}
	slices.Sort(parts[1:])
	return strings.Join(parts, "\n")
}

func (d *decoder) rowOf(result *benchfmt.Result) *Row {
	row := &Row{ID: ID{result.GetConfig("pkg"), string(result.Name)}, Role: Benchmark, Config: map[string]string{}}
	for _, c := range result.Config {
		if c.File && c.Key != "pkg" {
			row.Config[c.Key] = strings.TrimSpace(string(c.Value))
		}
	}
	s := &d.run.Setup
	s.OS = cmp.Or(s.OS, row.Config["goos"])
	s.Arch = cmp.Or(s.Arch, row.Config["goarch"])
	s.CPU = cmp.Or(s.CPU, row.Config["cpu"])
	return row
}

// sampleOf keeps the units as they were written, but for one name for time.
func (d *decoder) sampleOf(result *benchfmt.Result) (Sample, error) {
	_, line := result.Pos()
	sample := Sample{Runs: result.Iters}
	for _, v := range result.Values {
		value := Value{v.Value, v.Unit}
		if v.OrigUnit != "" {
			value = Value{v.OrigValue, v.OrigUnit}
		}
		if value.Unit == "sec/op" {
			value = Value{value.Amount * 1e9, Time}
		}
		switch {
		case value.Unit == Time && !(value.Amount >= 0 && value.Amount < 1e30):
			return Sample{}, fmt.Errorf("%s:%d: %v ns/op is not a time", d.name, line, value.Amount)
		case math.IsNaN(value.Amount) || math.IsInf(value.Amount, 0):
			d.warn(line, "skipped the value %v %s", value.Amount, value.Unit)
		default:
			sample.Values = append(sample.Values, value)
		}
	}
	return sample, nil
}

func (r *Run) setTrait(m *benchfmt.UnitMetadata) {
	traits := r.Traits[m.Unit]
	switch m.Key {
	case "better":
		traits.Better = m.Value
	case "assume":
		traits.Assume = m.Value
	}
	r.Traits[m.Unit] = traits
}
