package gotest

import (
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// An outcome is what became of one benchmark in one process.
type outcome struct {
	// name has neither "Benchmark" nor the number of CPUs.
	name    string
	result  string // its line, from the count on
	failure *record.Failure
	said    child.Tail
}

// A transcript reads the output of a test binary under -test.v=test2json. There
// the testing package marks its own lines and prints each result whole, so
// nothing that a benchmark prints gets in the way.
type transcript struct {
	outcomes []*outcome
	// units are the Unit lines that the benchmarks printed.
	units []string
	// early is what came before any benchmark.
	early child.Tail
	// finished is set once the testing package has said PASS or FAIL.
	finished bool
	lines    child.Lines
	began    func(before int, name string)
}

const marker = "\x16"

func (t *transcript) readAny(line string) {
	// Marks may follow output that lacks its newline.
	own, marked, found := strings.Cut(line, marker)
	t.readLine(own)
	if found {
		t.readMark(marked)
	}
}

var (
	resultLine = lazy.Compile(`^(?:-\d+)? *\t *(\d+(?:\t.*)?)$`)
	unitLine   = lazy.Compile(`^Unit \S+( \w+=\S+)+$`)
	controls   = strings.NewReplacer("\x0e", "", "\x0f", "", "\x1b", "")
)

func (t *transcript) readLine(line string) {
	if unitLine.MatchString(line) && !slices.Contains(t.units, line) {
		t.units = append(t.units, line)
	}
	if len(t.outcomes) == 0 {
		t.early.Write([]byte(line + "\n"))
		return
	}
	current := t.outcomes[len(t.outcomes)-1]
	name := goName(current.name)
	if at := strings.LastIndex(line, name); at >= 0 {
		if match := resultLine.FindStringSubmatch(line[at+len(name):]); match != nil {
			current.result = match[1]
			current.said = child.Tail{} // what follows may be its parent's
			return
		}
	}
	if line != name {
		current.said.Write([]byte(controls.Replace(line) + "\n"))
	}
}

func (t *transcript) readMark(line string) {
	t.finished = t.finished || line == "PASS" || line == "FAIL"
	fields := strings.Fields(line)
	if len(fields) < 3 || !strings.HasPrefix(fields[2], "Benchmark") {
		return
	}
	name := ownName(fields[2])
	switch fields[1] {
	case "RUN":
		t.begin(name)
	case "SKIP:":
		t.end(name, record.Skipped)
	case "FAIL:":
		t.end(name, record.Failed)
	}
}

func (t *transcript) begin(name string) {
	if t.began != nil {
		t.began(len(t.outcomes), name)
	}
	t.outcomes = append(t.outcomes, &outcome{name: name})
}

// end gives a benchmark its failure. A parent that fails only because its child
// did has none of its own.
func (t *transcript) end(name string, status record.Status) {
	if len(t.outcomes) == 0 {
		return
	}
	last := t.outcomes[len(t.outcomes)-1]
	ended := last // whose name may have gained the number of CPUs
	for _, o := range slices.Backward(t.outcomes) {
		if strings.HasPrefix(o.name, name+"/") && o.failure.Fatal() {
			return
		}
		if o.name == name {
			ended = o
			break
		}
	}
	ended.failure = &record.Failure{Status: status, Detail: child.Quote("", "%s", last.said.String())}
}

// lastWords is what was printed since the last benchmark began.
func (t *transcript) lastWords() string {
	if len(t.outcomes) == 0 {
		return t.early.String() + t.lines.Unended()
	}
	return t.outcomes[len(t.outcomes)-1].said.String() + t.lines.Unended()
}
