package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/petri/bench"
)

// formatVersion changes only when an older petri would misread the file.
const formatVersion = 1

// Encode returns the run in Go benchmark format. All that differs from run to
// run is in comments, since a differing "key: value" line would make benchstat
// split its tables and drop the comparison.
func (r *Run) Encode() []byte {
	var file bytes.Buffer
	comment := func(key string, value any) {
		encoded, _ := json.Marshal(value) // these types cannot fail
		fmt.Fprintf(&file, "# %s: %s\n", key, encoded)
	}
	comment("petri-format", formatVersion)
	comment("setup", r.Setup)
	work := map[[2]string]int64{}
	for _, input := range r.Inputs {
		comment("input", input)
		work[[2]string{string(input.Puzzle), input.Name}] = input.Work
	}
	for _, row := range r.Rows {
		described := *row
		if row.Role != Control { // a control would be a stray column in benchstat
			described.Samples = nil
		}
		comment("row", described)
	}

	fmt.Fprintf(&file, "goos: %s\ngoarch: %s\npkg: example.com/petri/bench\ncpu: %s\n", r.Setup.OS, r.Setup.Arch, r.Setup.CPU)
	var puzzle bench.Puzzle
	for _, row := range r.Rows {
		if row.Role == Control {
			continue
		}
		if row.Puzzle != puzzle {
			puzzle = row.Puzzle
			fmt.Fprintf(&file, "\npuzzle: %s\n", puzzle)
		}
		for _, s := range row.Samples {
			fmt.Fprintf(&file, "Benchmark%s %d %s ns/op", r.fullName(row), s.Runs, decimal(s.Ns))
			if units := work[[2]string{string(row.Puzzle), row.Input}]; units > 0 {
				fmt.Fprintf(&file, " %.4g ns/%s", s.Ns/float64(units), WorkUnit(puzzle))
			}
			if row.Role != Outside {
				fmt.Fprintf(&file, " %s B/op %s allocs/op", decimal(s.Bytes), decimal(s.Allocs))
			}
			file.WriteByte('\n')
		}
	}
	return file.Bytes()
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

var cpuSuffix = regexp.MustCompile(`-\d+$`)

// fullName follows go test in leaving out "-1", unless the name's own ending
// would then be taken for the number of CPUs.
func (r *Run) fullName(row *Row) string {
	name := row.benchmark()
	if r.Setup.Cores > 1 || cpuSuffix.MatchString(name) {
		return fmt.Sprintf("%s-%d", name, max(r.Setup.Cores, 1))
	}
	return name
}

// A File is any file in Go benchmark format, whether petri wrote it or not.
type File struct {
	// Run holds the benchmarks that are petri's cells.
	Run Run
	// Benchmarks are all of them, in order of appearance.
	Benchmarks []*Benchmark
	// Failures are the lines that tell of a failed benchmark.
	Failures []string
}

// A Benchmark is the samples under one name.
type Benchmark struct {
	Package, Name string
	Samples       []Sample
}

// Read reads and decodes a file.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// Decode parses a file. The name is for errors.
func Decode(name string, data []byte) (*File, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &File{}
	line := 0
	for text := range strings.Lines(string(data)) {
		line++
		if err := f.readRemark(strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
	if err := f.readSamples(benchfmt.NewReader(bytes.NewReader(data), name)); err != nil {
		return nil, err
	}
	f.fillRows()
	return f, nil
}

var failureLine = regexp.MustCompile(`^(FAIL\b|panic: |fatal error: )|--- FAIL`)

// readRemark reads what benchfmt passes over.
func (f *File) readRemark(line string) (err error) {
	key, value, _ := strings.Cut(line, ": ")
	switch key {
	case "# petri-format":
		if value != strconv.Itoa(formatVersion) {
			return fmt.Errorf("this file has format %s and this petri reads format %d; use a newer petri", value, formatVersion)
		}
	case "# setup":
		err = json.Unmarshal([]byte(value), &f.Run.Setup)
	case "# input":
		var input Input
		err = json.Unmarshal([]byte(value), &input)
		f.Run.Inputs = append(f.Run.Inputs, input)
	case "# row":
		row := &Row{}
		err = json.Unmarshal([]byte(value), row)
		if f.Run.Rows = append(f.Run.Rows, row); row.Failure.Fatal() {
			f.Failures = append(f.Failures, row.benchmark()+": "+row.Failure.Error())
		}
	default:
		if failureLine.MatchString(line) {
			f.Failures = append(f.Failures, line)
		}
	}
	return err
}

func (f *File) readSamples(reader *benchfmt.Reader) error {
	byName := map[[2]string]*Benchmark{}
	for reader.Scan() {
		switch result := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			if len(f.Failures) == 0 { // else it is only their symptom
				return result
			}
		case *benchfmt.Result:
			sample, timed := sampleOf(result)
			if !timed {
				continue
			}
			if file, line := result.Pos(); !(sample.Ns >= 0 && sample.Ns < 1e30) {
				return fmt.Errorf("%s:%d: %v ns/op is not a time", file, line, sample.Ns)
			}
			key := [2]string{result.GetConfig("pkg"), string(result.Name)}
			if byName[key] == nil {
				byName[key] = &Benchmark{Package: key[0], Name: key[1]}
				f.Benchmarks = append(f.Benchmarks, byName[key])
			}
			byName[key].Samples = append(byName[key].Samples, sample)
			s := &f.Run.Setup
			s.OS, s.Arch, s.CPU = cmp.Or(s.OS, result.GetConfig("goos")), cmp.Or(s.Arch, result.GetConfig("goarch")), cmp.Or(s.CPU, result.GetConfig("cpu"))
		}
	}
	return reader.Err()
}

func sampleOf(result *benchfmt.Result) (s Sample, timed bool) {
	s.Runs = result.Iters
	s.Bytes, _ = result.Value("B/op")
	s.Allocs, _ = result.Value("allocs/op")
	for _, v := range result.Values {
		if v.OrigUnit == "ns/op" { // the reader has rounded Value to seconds
			s.Ns, timed = v.OrigValue, true
		} else if v.Unit == "sec/op" {
			s.Ns, timed = v.Value*1e9, true
		}
	}
	return s, timed
}

var cellName = regexp.MustCompile(`^(Virus|Combat)/input=([^/]+)/engine=([^/]+?)(-\d+)?$`)

// fillRows gives the rows their samples. Output from go test describes no rows,
// so there the names do, and an input's first engine is its reference.
func (f *File) fillRows() {
	described := map[string]*Row{}
	for _, row := range f.Run.Rows {
		if row.Role != Control {
			described[f.Run.fullName(row)] = row
		}
	}
	seen := map[Input]bool{}
	for _, b := range f.Benchmarks {
		if row := described[b.Name]; row != nil {
			row.Samples = b.Samples
		} else if parts := cellName.FindStringSubmatch(b.Name); parts != nil && len(described) == 0 {
			input := Input{Puzzle: bench.Puzzle(strings.ToLower(parts[1])), Name: parts[2]}
			row := &Row{Puzzle: input.Puzzle, Input: input.Name, Engine: parts[3], Role: Engine, Samples: b.Samples}
			if !seen[input] {
				seen[input], row.Role, f.Run.Inputs = true, Reference, append(f.Run.Inputs, input)
			}
			f.Run.Rows = append(f.Run.Rows, row)
		}
	}
}
