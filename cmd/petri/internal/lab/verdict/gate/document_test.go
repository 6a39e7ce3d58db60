package gate

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// compareNames has rows of twelve samples, of which every second one is twice as slow in the new file.
func compareNames(t *testing.T, names ...string) Comparison {
	var sides [2]Side
	for side := range sides {
		var text strings.Builder
		fmt.Fprintf(&text, "cpu: %d \x1b]0;title\a\n", side)
		for row, name := range names {
			for sample := range 12 {
				fmt.Fprintf(&text, "Benchmark%s 1 %d ns/op\n", name, (1000+sample)*(1+side*(row%2)))
			}
		}
		run, err := record.Decode("file", []byte(text.String()))
		if err != nil {
			t.Fatal(err)
		}
		sides[side] = Side{Name: "file", Run: run}
	}
	p, _ := policy.New(policy.Default())
	return Compare(sides[0], sides[1], p)
}

func TestNamesStayText(t *testing.T) {
	c := compareNames(t, "Calm", "B/<b>|*@you#12\x1b]0;x\a")
	markdown := c.Document().Markdown()
	changed := strings.Index(markdown, `| B/&lt;b&gt;\|\*@&#8203;you\#&#8203;12?\]0;x? |`)
	if changed < 0 || changed > strings.Index(markdown, "<details>") || strings.ContainsAny(markdown+c.Document().Text(), "\x1b\a") {
		t.Errorf("got\n%s", markdown)
	}
}

func TestOneLongNameDoesNotWidenTheOthers(t *testing.T) {
	for line := range strings.Lines(compareNames(t, "Short", "Long/"+strings.Repeat("x", 3000)).Document().Text()) {
		if strings.Contains(line, "Short") && len(line) > 120 {
			t.Errorf("the short row has %d bytes", len(line))
		}
	}
}

func TestACommentStaysWithinGitHubsLimit(t *testing.T) {
	var names []string
	for row := range 2000 {
		names = append(names, fmt.Sprint("Row/", strings.Repeat("_", 50), row))
	}
	markdown := compareNames(t, names...).Document().Markdown()
	if len(markdown) > 65536 || !strings.Contains(markdown, "1000 regressions") || !strings.Contains(markdown, "would not fit") {
		t.Errorf("%d bytes, starting\n%.400s", len(markdown), markdown)
	}
}

func TestAnAnnotationIsOneCommand(t *testing.T) {
	c := compareNames(t, "Calm", "Slow/a,b:c")
	c.Rows[1].Samples[1].Why = &record.Explanation{}
	c.Rows[1].Why = []record.Finding{{File: "a,b.go", Line: 3, Detail: "100%\n::stop-commands::x"}}
	const want = "::error file=a%2Cb.go,line=3,title=Slow/a%2Cb%3Ac +100%25::Per operation, this line 100%25?::stop-commands::x\n"
	if got := c.Annotations(); got != want {
		t.Errorf("got %q", got)
	}
}

func TestATerminalGetsTheNewsFirstAndFewLines(t *testing.T) {
	var names []string
	for row := range 60 {
		names = append(names, fmt.Sprint("Decode/", strings.Repeat("x", row), "/size=", row))
	}
	c := compareNames(t, names...)
	c.Rows = append(c.where(Row.Fails)[25:26], c.where(func(r Row) bool { return r.Cleared })...)
	c.Regressions = 1
	text := c.Document().Text()
	lines := strings.Split(text, "\n")
	if !strings.HasSuffix(lines[0], "slower") || len(lines) > 25 || !strings.Contains(text, "Not shown: 25 no worse.") {
		t.Errorf("got\n%s", text)
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > human.Width {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestAStoppedRaceClaimsOnlyWhatItDecided(t *testing.T) {
	c := compareNames(t, "Calm")
	c.Paired, c.New.Setup.Unfinished = true, true
	c.Unmeasured = []string{"Late"}
	if got := c.Summary(); !strings.HasPrefix(got, "stopped early, with 1 of 2 rows decided; 0 regressions among those") {
		t.Errorf("got %s", got)
	}
	c.Undecided = 1
	if got := c.Headline() + "\n" + c.Summary(); strings.Contains(got, "regression") || strings.Count(got, "with 0 of 2 rows decided") != 2 {
		t.Errorf("got %s", got)
	}
}

func compareTexts(t *testing.T, old, new string) Comparison {
	var sides [2]Side
	for i, text := range []string{old, new} {
		run, err := record.Decode("file", []byte(strings.Repeat(text, 12)))
		if err != nil {
			t.Fatal(err)
		}
		sides[i] = Side{Name: "file", Run: run}
	}
	p, _ := policy.New(policy.Default())
	return Compare(sides[0], sides[1], p)
}

func TestNoRegressionIsNotSaidAboveOneThatIsNotGated(t *testing.T) {
	c := compareTexts(t, "BenchmarkA 1 100 ns/op 1 allocs/op\n", "BenchmarkA 1 100 ns/op 9 allocs/op\n")
	if strings.Contains(c.Headline(), "No regression") || !strings.Contains(c.Summary(), "1 worse in a unit that is not gated") {
		t.Errorf("got\n%s", c.Document().Text())
	}
}

func TestOnlyJSONHasWholeImportPaths(t *testing.T) {
	const rows = "pkg: example.com/m/a/json\nBenchmarkA 1 %d ns/op\npkg: example.com/m/b/json\nBenchmarkA 1 1 ns/op\n" +
		"pkg: example.com/m/v2\nBenchmarkA 1 1 ns/op\n"
	c := compareTexts(t, fmt.Sprintf(rows, 100), fmt.Sprintf(rows, 300))
	text := c.Document().Text() + c.Document().Markdown() + c.Status(false).Error()
	if strings.Contains(text, "example.com") || !strings.HasPrefix(text, "a/json.A is") || !strings.Contains(text, " m/v2.A ") {
		t.Errorf("got\n%s", text)
	}
	if c.Rows[0].Name != "example.com/m/a/json.A" {
		t.Errorf("the row is named %s", c.Rows[0].Name)
	}
}
