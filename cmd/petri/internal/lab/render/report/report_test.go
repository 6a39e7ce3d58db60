package report

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// hostile is what a name or a commit's subject may hold.
const hostile = `<img/src=x/onerror=alert(1)>"@you` + "\x1b]0;x\a"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeRuns gives a folder two runs of so many rows, of which the first has become twice as slow.
func writeRuns(t testing.TB, dir string, rows, samples int) {
	random := rand.New(rand.NewPCG(1, 1))
	for side, name := range []string{record.BaseFileName, record.FileName} {
		var text strings.Builder
		fmt.Fprintf(&text, "cpu: %d%s\n", side, hostile)
		for row := range rows {
			name := fmt.Sprintf("Decode/size=%d-2", row)
			if row == 0 {
				name = "Decode/" + hostile
			}
			fmt.Fprintf(&text, "pkg: example.com/some/very/long/path/to/internal/package%d\n", row%2)
			for range samples {
				ns := 1000 + 20*random.Float64()
				if row == 0 {
					ns *= float64(1 + side)
				}
				fmt.Fprintf(&text, "Benchmark%s 1000 %.1f ns/op %d B/op %d allocs/op\n", name, ns, row%7*16, row%7)
			}
		}
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o644))
	}
}

// writeGraph returns the graph's path.
func writeGraph(t testing.TB, dir string) string {
	f := &profile.Function{ID: 1, Name: "x.Parse", Filename: "/m/x.go"}
	place := &profile.Location{ID: 1, Line: []profile.Line{{Function: f, Line: 41}}}
	read, err := flame.Read(&profile.Profile{
		SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}},
		Function:   []*profile.Function{f}, Location: []*profile.Location{place},
		Sample: []*profile.Sample{{Location: []*profile.Location{place}, Value: []int64{1e9}}},
	}, flame.Reading{Name: hostile})
	must(t, err)
	var drawn flame.Result
	must(t, drawn.Add(flame.Study{Title: hostile, Stem: "graph", New: read}, dir))
	return drawn.Files[len(drawn.Files)-1]
}

func writeHistory(t testing.TB, dir string) {
	commits := []revision.Commit{{Hash: strings.Repeat("a", 40)}, {Hash: strings.Repeat("b", 40), Subject: hostile}}
	const name = "example.com/some/very/long/path/to/internal/package.Decode/size=1024-2"
	change := history.Change{Name: name, Unit: record.Time, Verdict: judge.Regression}
	change.Percents = judge.Percents{Change: new(31.0), Low: new(27.9), High: new(34.2)}
	why := []record.Finding{{Kind: record.MoreTime, File: "x.go", Line: 41, Source: hostile}}
	data, err := json.Marshal(history.History{
		Format: 1, Commits: commits, Totals: []history.Total{{Change: change}},
		Steps: []history.Step{{Change: change, Commit: commits[1], Candidates: []string{commits[1].Hash}, Why: why}},
		Series: []*history.Series{{Name: name, Unit: record.Time, Points: []history.Point{
			{Ratio: 1, Low: 1, High: 1}, {Index: 1, Ratio: 1.31, Low: 1.28, High: 1.34},
		}}},
	})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, history.FileName), data, 0o644))
}

// writeReport returns the paths of the two pages.
func writeReport(t testing.TB, dir string) []string {
	c, err := Load(dir)
	must(t, err)
	paths, _, err := Write(c, dir)
	must(t, err)
	return paths
}

func TestUsersTextStaysTextOnEveryPage(t *testing.T) {
	dir := t.TempDir()
	writeRuns(t, dir, 3, 10)
	writeGraph(t, dir)
	writeHistory(t, dir)
	writeReport(t, dir)
	pages, _ := filepath.Glob(filepath.Join(dir, "*.[hms]*"))
	for _, path := range pages {
		text, _ := os.ReadFile(path)
		// Markdown may have it between backticks, where it is text.
		outside := regexp.MustCompile("`[^`]*`").ReplaceAllString(string(text), "")
		if strings.ContainsAny(string(text), "\x1b\a") || strings.Contains(outside, "<img/src") {
			t.Errorf("%s has a name as it came", filepath.Base(path))
		}
	}
	if len(pages) < 5 {
		t.Errorf("only %q were written", pages)
	}
}

func TestTheNewsComesBeforeOneLineOfWarnings(t *testing.T) {
	dir := t.TempDir()
	writeRuns(t, dir, 3, 10)
	text, _ := os.ReadFile(writeReport(t, dir)[1])
	if !regexp.MustCompile(`^# petri report\n\n\*\*The gate failed: .*Decode.* is [\d.]+(x|%) slower.*\n\n.*\n\n<details><summary>1 warning`).Match(text) {
		t.Errorf("it starts\n%.700s", text)
	}
}

func TestAGatesReportHasAllOfItsDocument(t *testing.T) {
	dir := t.TempDir()
	writeRuns(t, dir, 3, 10)
	c, err := Load(dir)
	must(t, err)
	c.Runs[0].Comparison.Unexplained = []string{"Decode"}
	want := c.Runs[0].Comparison.Document()
	got := compose(c, dir, "")
	if lead := got.Sections[0]; !strings.Contains(lead.Title, want.Headline) || !strings.Contains(lead.Text, want.Summary) {
		t.Errorf("it leads with %+v", lead)
	}
	for _, s := range want.For(human.Page) {
		same := func(other human.Section) bool { return other.Text == s.Text && reflect.DeepEqual(other.Table, s.Table) }
		if !slices.ContainsFunc(got.Sections, same) {
			t.Errorf("it lacks %+v", s)
		}
	}
}

// BenchmarkReport reads, compares and draws two runs. 1,000 rows of 10 samples are a large suite.
func BenchmarkReport(b *testing.B) {
	for _, size := range [][2]int{{1000, 10}, {10_000, 10}, {100, 50}, {1000, 50}} {
		b.Run(fmt.Sprintf("rows=%d/samples=%d", size[0], size[1]), func(b *testing.B) {
			dir := b.TempDir()
			writeRuns(b, dir, size[0], size[1])
			b.ReportAllocs()
			for b.Loop() {
				writeReport(b, dir)
			}
		})
	}
}
