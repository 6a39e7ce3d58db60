package gate

import (
	"fmt"
	"strings"
	"testing"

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
