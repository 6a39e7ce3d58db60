package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func lines(name string, times ...float64) (text string) {
	for _, ns := range times {
		text += fmt.Sprintf("Benchmark%s 1 %g ns/op\n", name, ns)
	}
	return text
}

// compare returns the comparison's problems as an error.
func compare(older, newer string, units ...string) (Comparison, error) {
	var sides [2]Side
	for i, text := range []string{older, newer} {
		run, err := record.Decode("file", []byte(text))
		if err != nil {
			return Comparison{}, err
		}
		sides[i] = Side{"file", run}
	}
	if units == nil {
		units = []string{record.Time}
	}
	p, _ := policy.New(record.Policy{Threshold: 5, Units: units})
	c := Compare(sides[0], sides[1], p)
	if problems := c.Problems(); len(problems) > 0 {
		return c, errors.New(strings.Join(problems, "\n"))
	}
	return c, nil
}

var base = lines("A", 100, 100.1, 100.2, 100.3, 100.4, 100.5)

func TestVerdicts(t *testing.T) {
	for want, newer := range map[judge.Verdict]string{
		judge.Regression:      lines("A", 110, 111, 112, 113, 114, 115),
		judge.Improvement:     lines("A", 80, 81, 82, 83, 84, 85),
		judge.WithinThreshold: lines("A", 102, 102.1, 102.2, 102.3, 102.4, 102.5),
		judge.Unclear:         lines("A", 50, 60, 120, 130, 140, 150),
	} {
		if c, err := compare(base, newer); err != nil || c.Rows[0].Verdict != want ||
			(c.Regressions == 1) != (want == judge.Regression) {
			t.Errorf("got %+v, %v; want %s", c, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	var many string
	for i := range 30 {
		many += strings.ReplaceAll(base, "A", fmt.Sprint("A", i))
	}
	for want, files := range map[string][2]string{
		"no benchmark results": {base, "PASS\n"},
		"failed benchmark":     {base, base + "--- FAIL: BenchmarkA\nPASS\n"},
		"holds a failed":       {base, base + "BenchmarkA  \t--- FAIL: BenchmarkA\n"},
		"timed out": {
			base + lines("Virus/input=a/engine=b", 1),
			base + "# petri-format: 2\n" +
				`# row: {"name":"Virus/input=a/engine=b","puzzle":"virus","input":"a","engine":"b","failure":{"status":"timed out"}}`,
		},
		"no benchmarks in common": {base, strings.ReplaceAll(base, "A", "B")},
		"needs 4 in each":         {base, lines("A", 1, 2, 3)},
		"30 rows needs 7":         {many, many},
		"file:7:":                 {base, base + "BenchmarkA 1 fast ns/op\n"},
		"not a time":              {base, base + "BenchmarkA 1 NaN ns/op\n"},
	} {
		if _, err := compare(files[0], files[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPackagesKeepTheirOwnRows(t *testing.T) {
	slow := lines("A", 200, 201, 202, 203, 204, 205)
	c, err := compare("pkg: x\n"+base+"pkg: y\n"+base, "\ufeffcommit: other\r\npkg: x\r\n"+base+"pkg: y\n"+slow)
	if err != nil || len(c.Rows) != 2 || c.Rows[1].Name != "y.A" || c.Regressions != 1 {
		t.Errorf("got %+v, %v", c, err)
	}
}

// Without the correction, two in five of these comparisons would fire.
func TestManyNoisyRowsRarelyFire(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() (text string) {
		for row := range 20 {
			for range 10 {
				text += lines(fmt.Sprint("Row", row), 100+40*random.Float64())
			}
		}
		return text
	}
	fired := 0
	for range 100 {
		c, err := compare(noise(), noise())
		if err != nil {
			t.Fatal(err)
		}
		fired += min(c.Regressions, 1)
	}
	if fired > 5 {
		t.Errorf("fired in %d of 100 comparisons of the same distribution", fired)
	}
}

func repeated(line string) string { return strings.Repeat("Benchmark"+line+"\n", 8) }

func TestEveryUnitCounts(t *testing.T) {
	for _, c := range []struct {
		old, new, gate string
		want           judge.Verdict
		shows          string
	}{
		{"A 1 9 ns/op 0 allocs/op", "A 1 9 ns/op 6 allocs/op", "time", judge.WithinThreshold,
			"A allocs/op 0 6 from 0 regression (not gated)"},
		{"A 1 9 ns/op 0 allocs/op", "A 1 9 ns/op 6 allocs/op", "allocs", judge.Regression, "from 0 REGRESSION"},
		{"A 1 9 ns/op 6 allocs/op", "A 1 90 ns/op 0 allocs/op", "allocs", judge.Improvement,
			"+900% +900% to +900% regression (not gated)"},
		{"A 1 100 blocks/s", "A 1 50 blocks/s", "blocks/s", judge.Regression, "-50.0%"},
		{"A 1 100 MB/s", "A 1 200 MB/s", "B/s", judge.Improvement, "A MB/s 100 200"},
		{"A 1 100 errors/s\nUnit errors/s better=lower", "A 1 50 errors/s", "errors/s", judge.Improvement, "-50.0%"},
		{"A 1 9 ns/op 5 hits\nUnit hits better=higher", "A 1 9 ns/op 1 hits", "hits", judge.Regression, "-80.0%"},
		{"A 1 0 ns/op", "A 1 0 ns/op", "time", judge.WithinThreshold, "+0.0%"},
	} {
		got, err := compare(repeated(c.old), repeated(c.new), policy.Units([]string{c.gate})...)
		_, jsonErr := json.Marshal(got)
		text := strings.Join(strings.Fields(got.Cells().String()), " ")
		if err != nil || jsonErr != nil || got.Rows[0].Verdict != c.want || !strings.Contains(text, c.shows) {
			t.Errorf("%s to %s, gating %s: %v, %v\n%s", c.old, c.new, c.gate, err, jsonErr, got.Cells())
		}
	}
}

func TestNoRowIsDroppedInSilence(t *testing.T) {
	older := base + repeated("Rate 1 100 blocks/s") + repeated("Lost 1 9 ns/op 5 hits")
	c, err := compare(older, base+repeated("Rate 1 100 blocks/s")+repeated("Lost 1 5 hits"))
	encoded, _ := json.Marshal(c.Rows[1])
	if err != nil || c.Undecided != 1 || !c.Incomplete() || !strings.Contains(c.Cells().String(), "Rate blocks/s") ||
		!strings.Contains(string(encoded), `"old":null,"new":null,"change_percent":null`) {
		t.Errorf("%v\n%s%s", err, c.Cells(), encoded)
	}
	_, err = compare(base, base, "widgets")
	if err == nil || !strings.Contains(err.Error(), "no benchmark reports widgets") {
		t.Errorf("an unknown unit gave %v", err)
	}
}

func TestConfigurationSeparatesRowsOnlyWithinAFile(t *testing.T) {
	slow := lines("A", 300, 301, 302, 303, 304, 305)
	once := strings.ReplaceAll(base, "A", "B")
	c, err := compare("cpu: old\ndb: memory\n"+base+once+"db: disk\n"+slow,
		"cpu: new\ndb: memory\n"+slow+once+"db: disk\n"+slow)
	var names []string
	for _, row := range c.Rows {
		names = append(names, row.Name)
	}
	if got := strings.Join(names, ", "); err != nil || got != "A (db: memory), B, A (db: disk)" || c.Regressions != 1 {
		t.Errorf("%v\n%s", err, c.Cells())
	}
	if len(c.Warnings) != 1 || c.Warnings[0] != "cpu differs: old in file, new in file" {
		t.Errorf("warnings %q", c.Warnings)
	}
}

func TestManyTiedSamplesAgainstFewStillFire(t *testing.T) {
	var many, few string
	for row := range 40 {
		name := fmt.Sprint("B", row)
		many += strings.Repeat(lines(name, 100, 101, 102), 10)
		few += lines(name, 1000, 1001, 1002, 1003)
	}
	c, err := compare(many, few)
	if err != nil || c.Regressions != 40 {
		t.Errorf("%d regressions, %v", c.Regressions, err)
	}
}

// Holm's levels fail this: once most rows have changed, the last get hardly any correction.
func TestUnpairedIntervalsHoldTogether(t *testing.T) {
	const runs = 400
	random := rand.New(rand.NewPCG(2, 2))
	file := func(ns float64) (text string) {
		for row := range 10 {
			for range 12 {
				text += lines(fmt.Sprint("Row", row), ns*math.Exp(0.05*random.NormFloat64()))
			}
		}
		return text
	}
	missed := 0
	for range runs {
		c, _ := compare(file(100), file(130))
		if slices.ContainsFunc(c.Rows, func(row Row) bool { return *row.Low > 30 || *row.High < 30 }) {
			missed++
		}
	}
	if missed > runs*6/100 {
		t.Errorf("some interval missed in %d of %d comparisons", missed, runs)
	}
}

func TestTheHeadlineGivesTheNews(t *testing.T) {
	for want, newer := range map[string]string{
		"A is 3.00x faster. No regression in 1 row": lines("A", 33.4, 33.41, 33.42, 33.42, 33.43, 33.44),
		"A is 12% slower":        lines("A", 110, 111, 112, 113, 114, 115),
		"No regression in 1 row": base,
		"1 of 1 row undecided":   lines("A", 50, 60, 120, 130, 140, 150),
	} {
		if c, _ := compare(base, newer); c.Headline() != want {
			t.Errorf("got %q, want %q", c.Headline(), want)
		}
	}
}

// The fixtures are a gate that the release of format 2 wrote, and the verdicts are those that it gave.
func TestAnOldRaceKeepsItsVerdicts(t *testing.T) {
	var runs []*record.Run
	for _, name := range []string{"base.txt", "bench.txt"} {
		run, err := record.Read("testdata/format-2/" + name)
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	c, err := CompareFolder(runs[0], runs[1])
	got := ""
	for _, row := range c.Rows {
		got += fmt.Sprintf("%s %s %.4f %.4f %.4f\n", row.Name, row.Verdict, *row.Change, *row.Low, *row.High)
	}
	want, _ := os.ReadFile("testdata/format-2/verdicts.txt")
	if err != nil || got != string(want) {
		t.Errorf("%v; got\n%swant\n%s", err, got, want)
	}
}

func TestCountsThatBarelyVaryNeedTwoSamples(t *testing.T) {
	counts := func(a, b float64) string {
		return fmt.Sprintf("BenchmarkA 1 %g stmts/op\nBenchmarkA 1 %g stmts/op\n", a, b)
	}
	for newer, cleared := range map[string]bool{counts(545, 545.03): true, counts(545, 560): false, counts(550, 550): false} {
		if c, _ := compare(counts(545, 544.97), newer, record.Work); c.Rows[0].Cleared != cleared {
			t.Errorf("cleared is %t for\n%s", c.Rows[0].Cleared, newer)
		}
	}
}

func TestAChangeCannotTurnItsOwnUnitRound(t *testing.T) {
	c, _ := compare(repeated("A 1 10 misses")+"Unit misses better=lower\n", repeated("A 1 30 misses")+"Unit misses better=higher\n", "misses")
	if c.Regressions != 1 || !strings.Contains(fmt.Sprint(c.Warnings), "which way misses is better differs") {
		t.Errorf("%s, with %q", c.Summary(), c.Warnings)
	}
}

func TestRowsWhoseNamesOnlyLookAlikeStayApart(t *testing.T) {
	file := "pkg: x\n" + strings.ReplaceAll(base, "A", "A.B") + "pkg: x.A\n" + strings.ReplaceAll(base, "A", "B")
	if c, err := compare(file, file); err != nil || len(c.Rows) != 2 {
		t.Errorf("%v\n%s", err, c.Cells())
	}
}

func TestRowsThatWereNotMeasuredAreAFault(t *testing.T) {
	for unfinished, want := range map[bool]string{true: "stopped before it had measured B", false: "B has no samples"} {
		run, _ := record.Decode("file", []byte(base))
		run.Add(&record.Row{ID: record.ID{Name: "B"}})
		run.Setup.Unfinished = unfinished
		p, _ := policy.New(policy.Default())
		if err := Compare(Side{"old", run}, Side{"new", run}, p).Status(false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStrictWantsEveryRowDecided(t *testing.T) {
	other := strings.ReplaceAll(base, "A", "B")
	for name, newer := range map[string]string{"vanished": base, "undecided": base + lines("B", 50, 60, 120, 130, 140, 150)} {
		if c, _ := compare(base+other, newer); c.Status(false) != nil || !errors.Is(c.Status(true), ErrUndecided) {
			t.Errorf("%s: %v, and %v under --strict", name, c.Status(false), c.Status(true))
		}
	}
}
