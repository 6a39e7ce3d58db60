package gotest

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// results are read from plain output. There a benchmark's name comes before it
// runs and its figures after, and whatever it prints lies between them.
type results struct {
	lines child.Lines
	// names are in the order in which they ran, without "Benchmark" or the number of CPUs.
	names   []string
	samples map[string]record.Sample
	failed  bool

	suffix string
	began  func(before int, name string)
	// current is the benchmark whose figures are awaited, and logging is set while its log goes by.
	current      string
	logging      bool
	said, stderr child.Tail
}

func newResults(procs int) *results {
	r := &results{samples: map[string]record.Sample{}}
	r.lines.Read = r.read
	if procs > 1 {
		r.suffix = fmt.Sprint("-", procs)
	}
	return r
}

var (
	nameAhead = lazy.Compile(`Benchmark(\S*) *\t`)
	// figures end a line, and -benchmem makes their own end sure.
	figures = lazy.Compile(`(\d+)((?:\t *\S+ \S+)*\t *\S+ B/op\t *\S+ allocs/op)$`)
	routine = lazy.Compile(`^(PASS$|FAIL$|(goos|goarch|pkg|cpu): |\s*--- (FAIL|BENCH): )`)
)

func (r *results) read(line string) {
	r.logging = strings.HasPrefix(line, "--- BENCH: ") || r.logging && strings.HasPrefix(line, " ")
	if at := nameAhead.FindStringSubmatchIndex(line); at != nil && !r.logging {
		// A benchmark may print results of its own making, so one in progress keeps its turn.
		_, done := r.samples[r.current]
		if name, ok := strings.CutSuffix(line[at[2]:at[3]], r.suffix); ok && (done || r.current == "") {
			r.current = ownName("Benchmark" + name)
			if r.began != nil {
				r.began(len(r.names), r.current)
			}
			r.names = append(r.names, r.current)
			line = line[at[1]:]
		}
	}
	if strings.Contains(line, "--- FAIL: ") {
		r.failed = true
		r.current = ""
	}
	if match := figures.FindStringSubmatch(line); match != nil && r.current != "" && !r.logging {
		r.samples[r.current] = sampleOf(match[1], match[2])
	} else if !routine.MatchString(line) {
		r.said.Write([]byte(line + "\n"))
	}
}

func sampleOf(count, values string) (s record.Sample) {
	s.Runs, _ = strconv.Atoi(count)
	fields := strings.Fields(values)
	for i := 0; i+1 < len(fields); i += 2 {
		amount, err := strconv.ParseFloat(fields[i], 64)
		if err == nil && !math.IsNaN(amount) && !math.IsInf(amount, 0) {
			s.Values = append(s.Values, record.Value{Amount: amount, Unit: fields[i+1]})
		}
	}
	return s
}

// lastWords put a failed benchmark's own message last, where a cause is looked for.
func (r *results) lastWords() string {
	if r.failed {
		return r.stderr.String() + r.said.String()
	}
	return r.said.String() + r.lines.Unended() + "\n" + r.stderr.String()
}
