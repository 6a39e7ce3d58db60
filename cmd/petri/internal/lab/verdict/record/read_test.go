package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "pkg: p\nBenchmarkGet-2   \t  10\t  1000 ns/op\t 8 B/op\nBenchmarkGet-2   \t  10\t  1001 ns/op\t 8 B/op\n"

// asEvents splits every line over two events, with another package's between them.
func asEvents(text string) (events string) {
	event := func(pkg, output string) {
		encoded, _ := json.Marshal(map[string]string{"Action": "output", "Package": pkg, "Output": output})
		events += string(encoded) + "\n"
	}
	for line := range strings.Lines(text) {
		event("p", line[:len(line)/2])
		event("q", "ok\n")
		event("p", line[len(line)/2:])
	}
	return events
}

func eachLine(before, after string) string {
	return before + strings.ReplaceAll(strings.TrimSpace(clean), "\n", after+"\n"+before) + after + "\n"
}

func TestAnUnknownPrefixIsNamedAsTheCause(t *testing.T) {
	if err := decode(t, eachLine("web_1  | ", "")).Empty("f"); !strings.Contains(err.Error(), "as in a CI log") {
		t.Errorf("got %v", err)
	}
}

func TestOneKindOfWarningIsNotRepeated(t *testing.T) {
	run := decode(t, strings.Repeat("BenchmarkGet 1 5 ns/op NaN hits\n", 1000))
	if len(run.Warnings) != 1 || len(run.Rows[0].Samples) != 1000 {
		t.Errorf("%d warnings, and %d samples", len(run.Warnings), len(run.Rows[0].Samples))
	}
}

func TestANameWithASmallFirstLetterIsReadAsBenchstatReadsIt(t *testing.T) {
	run := decode(t, "Benchmarking took 3 s\nBenchmarkserver_total 1 3000001 total-bytes\n")
	if len(run.Rows) != 1 || run.Rows[0].Name != "server_total" || len(run.Warnings) != 1 {
		t.Errorf("%d rows, and %q", len(run.Rows), run.Warnings)
	}
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, c := range map[string]struct{ text, note string }{
		"UTF-16":             {utf16, ""},
		"no final newline":   {strings.TrimSpace(clean), ""},
		"indented":           {"```\n  " + strings.ReplaceAll(clean, "\n", "\n  ") + "```\n", ""},
		"trailing blanks":    {eachLine("", " \t"), ""},
		"-json":              {asEvents(clean), ""},
		"a GitHub log":       {eachLine("2026-12-27T06:12:38.1234567Z \x1b[36m", "\x1b[0m"), ""},
		"gh run view":        {eachLine("bench\tRun go test\t2026-12-27T06:12:38.1234567Z ", ""), ""},
		"a GitLab log":       {eachLine("2026-12-27T06:12:38.123456Z 01O \x1b[0K", ""), ""},
		"a Jenkins log":      {eachLine("[06:12:38] ", ""), ""},
		"-v":                 {"BenchmarkGet\n    get_test.go:9: hello\n" + clean, ""},
		"a long line":        {strings.Repeat("x", 100_000) + "\n" + clean, ""},
		"prose":              {"Benchmarking with 4 workers\n" + clean, "not a result"},
		"prose that parses":  {"Benchmarking 4 2 workers\n" + clean, "not a result"},
		"a log line":         {"BenchmarkGet uses 4 workers\n" + clean, "not a result"},
		"no Unit line":       {"Unit tests passed\n" + clean, "skipped"},
		"cut after the name": {clean + "BenchmarkGet-2   \t", "cut off"},
		"cut in a number":    {clean + "BenchmarkGet-2   \t 10\t 10", "cut off"},
		"cut in a unit":      {clean + "BenchmarkGet-2   \t 10\t 1002 ns/o", "cut off"},
		"cut in the second":  {clean + "BenchmarkGet-2   \t 10\t 1002 ns/op\t 8\n", "cut off"},
	} {
		run, err := Decode("f", []byte(c.text))
		if err != nil || len(run.Rows) != 1 || run.Rows[0].Package != "p" ||
			!slices.Equal(run.Rows[0].Values(Time), []float64{1000, 1001}) {
			t.Errorf("%s: %+v, %v", name, run, err)
		} else if notes := strings.Join(run.Warnings, ""); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: notes %q, want %q", name, notes, c.note)
		}
	}
}

func TestASplitResultIsAnError(t *testing.T) {
	for _, split := range []string{"warming up\nagain\n  10\t 1002 ns/op\n", "\n  10\t 1002 ns/op\n",
		"working...  10\t 1002 ns/op\n"} {
		_, err := Decode("f", []byte(clean+"BenchmarkGet-2   \t"+split))
		if err == nil || !strings.Contains(err.Error(), "f:4: the result of BenchmarkGet-2 is split") {
			t.Errorf("%q: got %v", split, err)
		}
	}
}

func TestOutputOfGoTestGetsTables(t *testing.T) {
	run := decode(t, `BenchmarkSort/engine=a/n=1 1 9 ns/op
BenchmarkSort/engine=b/n=1 1 9 ns/op
BenchmarkSort/engine=a/n=1-4 1 9 ns/op
BenchmarkOther 1 1 ns/op
puzzle: ants
BenchmarkAnts/input=big/engine=map 1 90 ns/op
`)
	var got []string
	for i, in := range run.Inputs {
		got = append(got, fmt.Sprint(in.Suite, " ", in.Name, " ", len(run.Tables()[i])))
	}
	if want := []string{" Sort/n=1 2", " Sort/n=1-4 1", " Other 1", "ants big 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlace(t *testing.T) {
	for key, want := range map[string]string{"impl": "Sort/quick|x", "1": "Sort/impl=x|quick",
		"3": "Sort/quick/impl=x|Sort/quick/impl=x"} {
		if input, engine, _ := Place("Sort/quick/impl=x", key); input+"|"+engine != want {
			t.Errorf("by %s: got %s and %s, want %s", key, input, engine, want)
		}
	}
}
