package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

func lost(unit string, old, new float64, verdict judge.Verdict) gate.Metric {
	m := gate.Metric{}
	m.Unit, m.Old, m.New, m.Verdict = unit, old, new, verdict
	m.Stats.Estimate = new/old - 1
	return m
}

func TestOnlyALargeAndSureLossOfTimeFailsByDefault(t *testing.T) {
	slower := func(old, new float64) gate.Metric { return lost(record.Time, old, new, judge.Regression) }
	allocates := lost(record.Allocs, 1, 9, judge.Regression)
	for _, c := range []struct {
		name    string
		metrics []gate.Metric
		calls   int
		rule    record.Rule
		want    string
	}{
		{"twice, and a microsecond", []gate.Metric{slower(1000, 2000)}, 1, record.Rule{}, "sec/op fails"},
		{"not twice", []gate.Metric{slower(1e6, 1.9e6)}, 1, record.Rule{}, "sec/op"},
		{"not a microsecond", []gate.Metric{slower(10, 900)}, 1, record.Rule{}, "sec/op"},
		{"not a microsecond for each call", []gate.Metric{slower(1e3, 9e4)}, 100, record.Rule{}, "sec/op"},
		{"not sure", []gate.Metric{lost(record.Time, 1e3, 9e3, judge.Unclear)}, 1, record.Rule{}, ""},
		{"allocations", []gate.Metric{allocates}, 1, record.Rule{}, "allocs/op"},
		{"a gated unit comes first", []gate.Metric{slower(10, 15), allocates}, 1, record.Rule{Func: "F", Units: []string{record.Allocs}}, "allocs/op fails"},
		{"its own threshold", []gate.Metric{slower(1e6, 1.9e6)}, 1, record.Rule{Func: "F", Threshold: new(50.0)}, "sec/op fails"},
		{"another function's", []gate.Metric{slower(1e6, 1.9e6)}, 1, record.Rule{Func: "G", Threshold: new(50.0)}, "sec/op"},
		{"the threshold of rows", []gate.Metric{slower(1e6, 1.9e6)}, 1, record.Rule{Bench: "F", Threshold: new(50.0)}, "sec/op"},
	} {
		rules, err := policy.New(record.Policy{Threshold: 5, Units: []string{record.Time}, Rules: []record.Rule{c.rule}})
		if err != nil {
			t.Fatal(err)
		}
		s, _ := grade(record.Slowdown{}, c.metrics, c.calls, rules.ForFunction("lib", "F", gatedPercent))
		got := s.Unit
		if s.Fails() {
			got += " fails"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if c.rule.Func != "" && rules.AcceptsDifference("lib", "F") {
			t.Errorf("%s: a rule on speed accepts other results", c.name)
		}
	}
}

func TestGrowthIsNamedOnlyIfItHasBecomeSteeper(t *testing.T) {
	for want, times := range map[string][3][2]float64{
		"was linear, now quadratic": {{90, 90}, {100, 300}, {420, 4500}},
		"was constant, now linear":  {{90, 90}, {100, 300}, {104, 1100}},
		"":                          {{25, 250}, {100, 1000}, {400, 4400}},
	} {
		var rows []gate.Row
		for _, took := range times {
			rows = append(rows, gate.Row{Old: &stats.Summary{Median: took[0]}, Percents: judge.Percents{Change: new(100 * (took[1]/took[0] - 1))}})
		}
		if got := growthOf([]int{16, 64, 256}, rows); got != want {
			t.Errorf("%v: got %q, want %q", times, got, want)
		}
	}
}

func TestAChangeReachesItsModuleAndThoseThatAreBuiltFromIt(t *testing.T) {
	root := t.TempDir()
	var modules []string
	for folder, text := range map[string]string{
		".":            "module top",
		"lib":          "module lib",
		"user":         "module user\nrequire lib v1.0.0\nreplace lib => ../lib",
		"far":          "module far\nrequire user v1.0.0\nreplace user => ../user",
		"pinned":       "module pinned\nrequire lib v1.0.0",
		"testdata/bad": "module",
	} {
		modules = append(modules, filepath.ToSlash(filepath.Join(folder, "go.mod")))
		os.MkdirAll(filepath.Join(root, folder), 0o777)
		if err := os.WriteFile(filepath.Join(root, folder, "go.mod"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	check := func(file, want string) {
		t.Helper()
		got := reachedModules(root, strings.Fields(file), modules)
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%q reaches %q, want %q", file, got, want)
		}
	}
	check("lib/a.go", "far lib user")
	check("library/a.go pinned/a.go", ". pinned")
	check("testdata/bad/a.go", ".")
	check("", ".")
	os.WriteFile(filepath.Join(root, "go.work"), nil, 0o666)
	check("lib/a.go", "far lib pinned user")
}

func TestTheSearchOfASmallChangeIsShort(t *testing.T) {
	s := checker{Request: &Request{Whole: time.Minute}}
	for parts, want := range map[int][2]time.Duration{1: {4, 9}, 3: {6, 15}, 50: {18, 18}} {
		least, most := s.searchTime(parts), s.longestSearch(parts)
		if least != want[0]*time.Second || most != want[1]*time.Second {
			t.Errorf("%d parts get from %v to %v", parts, least, most)
		}
	}
}
