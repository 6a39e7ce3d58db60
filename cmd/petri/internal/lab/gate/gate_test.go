package gate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/record"
)

func lines(name string, times ...float64) (text string) {
	for _, ns := range times {
		text += fmt.Sprintf("Benchmark%s 1 %g ns/op\n", name, ns)
	}
	return text
}

func compare(older, newer string) (Comparison, error) {
	var sides [2]Side
	for i, text := range []string{older, newer} {
		file, err := record.Decode("file", []byte(text))
		if err != nil {
			return Comparison{}, err
		}
		sides[i] = Side{"file", file}
	}
	return Compare(sides[0], sides[1], 5)
}

var base = lines("A", 100, 100.1, 100.2, 100.3, 100.4, 100.5)

func TestVerdicts(t *testing.T) {
	for want, newer := range map[Verdict]string{
		Regression:      lines("A", 110, 111, 112, 113, 114, 115),
		Improvement:     lines("A", 80, 81, 82, 83, 84, 85),
		WithinThreshold: lines("A", 102, 102.1, 102.2, 102.3, 102.4, 102.5),
		Unclear:         lines("A", 50, 60, 120, 130, 140, 150),
	} {
		if c, err := compare(base, newer); err != nil || c.Rows[0].Verdict != want || (c.Regressions == 1) != (want == Regression) {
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
			base + `# row: {"puzzle":"virus","input":"a","engine":"b","failure":{"status":"timed out"}}`,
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
