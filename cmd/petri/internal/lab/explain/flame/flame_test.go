package flame

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// read makes a profile of ten runs from lines such as "main.f;main.g:7 100".
// Functions of package x are in dir/x.go, and start on the line after a @.
func read(t *testing.T, name, dir string, stacks ...string) *Profile {
	t.Helper()
	p := &profile.Profile{Period: 1, SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
	for _, stack := range stacks {
		cut := strings.LastIndex(stack, " ")
		s := &profile.Sample{Value: []int64{0}, Location: []*profile.Location{{}}}
		fmt.Sscan(stack[cut:], &s.Value[0])
		for call := range strings.SplitSeq(stack[:cut], ";") {
			function, place, _ := strings.Cut(call, ":")
			line := profile.Line{Function: &profile.Function{ID: uint64(len(p.Function) + 1), Name: function, StartLine: 1}}
			fmt.Sscanf(place, "%d@%d", &line.Line, &line.Function.StartLine)
			pkg, _, _ := strings.Cut(function, ".")
			line.Function.Filename = "/go/src/" + pkg + "/" + pkg + ".go"
			if pkg == "x" {
				line.Function.Filename = dir + "/x.go"
			}
			p.Function = append(p.Function, line.Function)
			s.Location[0].Line = append([]profile.Line{line}, s.Location[0].Line...)
		}
		s.Location[0].ID = uint64(len(p.Location) + 1)
		p.Sample, p.Location = append(p.Sample, s), append(p.Location, s.Location[0])
	}
	p.Function = append(p.Function, &profile.Function{ID: 999, Name: "runtime.main", Filename: "/go/src/runtime/proc.go"})
	got, err := Read(p, Reading{Name: name, Runs: 10, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func withSource(t *testing.T, lines ...string) (dir string) {
	dir = t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "x.go"), []byte(strings.Join(lines, "\n")), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// draw returns a study's result, and the text of its file with a suffix.
func draw(t *testing.T, s Study, suffix string) (Result, string) {
	t.Helper()
	var r Result
	dir := t.TempDir()
	s.Stem, s.Run = "s", "op"
	err := r.Add(s, dir)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(dir, "s-cpu"+suffix))
	if err != nil {
		t.Fatal(err)
	}
	return r, string(text)
}

func TestStacksArePerRunWithLinesAsTips(t *testing.T) {
	const callers = "testing.(*B).launch;testing.(*B).runN;x.run[go.shape.struct { a/b.T }];"
	r, folded := draw(t, Study{New: read(t, "a", "/m", callers+"x.burst:7 10000", callers+"x.burst:8 5000",
		callers+"x.burst:7 5000")}, ".folded")
	if want := "x.run;x.burst;x.go:7 1500\nx.run;x.burst;x.go:8 500\n"; folded != want {
		t.Errorf("got\n%s", folded)
	}
	if hot := r.Profiles[0].Hottest[0]; hot.Line != "x.go:7" || hot.Function != "x.burst" || hot.Cost != 1500 ||
		hot.Share != 0.75 {
		t.Errorf("hottest %+v", hot)
	}
}

func TestTimeInTheRuntimePointsAtTheUsersLine(t *testing.T) {
	dir := withSource(t, "func f() {", "\tm[k]++", "\tn++")
	r, _ := draw(t, Study{New: read(t, "a", dir, "x.f:2;runtime.mapassign:40 80", "x.f:2;strconv.Itoa:9 10",
		"x.f:3 10")}, ".svg")
	if own := r.Profiles[0].OwnLines[0]; own.Path != "x.go" || own.Source != "m[k]++" || own.Share != 0.9 ||
		!strings.Contains(r.String(), "Your own lines") {
		t.Errorf("got %+v in\n%s", own, r)
	}
}

func TestOneFunctionOnSeveralGoroutinesIsOneTower(t *testing.T) {
	p := read(t, "a", "/m", "testing.(*B).runN;x.search;x.sweep:5 10000",
		"sync.(*WaitGroup).Go.func1;x.search.func1;x.sweep:5 10000", "x.logger;x.sweep:5 10000")
	_, folded := draw(t, Study{New: p}, ".folded")
	if folded != "x.logger;x.sweep;x.go:5 1000\nx.search;x.sweep;x.go:5 2000\n" {
		t.Errorf("got\n%s", folded)
	}
}

func TestSharedCodeMeetsInADifference(t *testing.T) {
	new := read(t, "highway", "/m", "x.job;x.highway;x.seek;x.walk:56 20000")
	old := read(t, "flat", "/m", "x.job;x.flat;x.walk:56 10000")
	_, folded := draw(t, Study{New: new, Old: old}, ".folded")
	if folded != "x.job;x.highway > x.seek vs x.flat;x.walk;x.go:56 1000 2000\n" {
		t.Errorf("got\n%s", folded)
	}
}

func TestANewCallerStaysInADifference(t *testing.T) {
	new := read(t, "new", "/m", "x.job;x.parse:5 10000", "x.job;x.validate;x.parse:5 10000")
	_, folded := draw(t, Study{New: new, Old: read(t, "old", "/m", "x.job;x.parse:5 10000")}, ".folded")
	if !strings.Contains(folded, "x.validate;x.parse;x.go:5 0 1000") {
		t.Errorf("got\n%s", folded)
	}
}

func TestLinesThatMovedAreNoChange(t *testing.T) {
	old := read(t, "old", withSource(t, "func f() {", "a()", "b()"), "x.f:2@1 100", "x.f:3@1 300")
	new := read(t, "new", withSource(t, "// f", "func f() {", "c()", "a()", "b()"), "x.f:3@2 50", "x.f:4@2 100",
		"x.f:5@2 300")
	r, _ := draw(t, Study{New: new, Old: old}, ".svg")
	if lines := r.Differences[0].Lines; len(lines) != 1 || lines[0].Line != "x.go:3" || lines[0].New != 5 {
		t.Errorf("got %+v", lines)
	}
}

func TestNamesAndSourceStayText(t *testing.T) {
	const title = `<script>&"]]>`
	new := read(t, "x\x00", withSource(t, "if a < b && c {"), "x.run;x.new<T>:1 10")
	_, svg := draw(t, Study{Title: title, New: new, Old: read(t, "y", "/m", "x.run;x.old:2 30")}, ".svg")
	var parsed struct {
		Frames []struct {
			Width string `xml:"width,attr"`
			Name  string `xml:"text"`
		} `xml:"svg"`
	}
	err := xml.Unmarshal([]byte(svg), &parsed)
	var frames []string
	for _, f := range parsed.Frames {
		frames = append(frames, f.Name+" "+f.Width)
	}
	if got := strings.Join(frames, ", "); err != nil ||
		got != "all 100.000%, x.run 100.000%, x.new<T> 25.000%, x.go:1 25.000%, x.old 75.000%, x.go:2 75.000%" {
		t.Errorf("frames: %s, %v", got, err)
	}
	if c, ok := Identify([]byte(svg)); !ok || c.Title != title+": CPU time" ||
		!strings.Contains(c.Listings[len(c.Listings)-1].Cells.String(), "if a < b && c {") {
		t.Errorf("caption %+v", c)
	}
}

func TestGraphsOfTheFirstReleaseAreStillFound(t *testing.T) {
	c, ok := Identify([]byte(`<svg xmlns="x" class="petri-flame" width="100%" height="250">` +
		"\n<title>a &amp; b</title>\n<style>"))
	if !ok || c.Title != "a & b" || c.Height != 250 {
		t.Errorf("got %+v", c)
	}
}

func TestAnEditedLineIsOneLine(t *testing.T) {
	old := read(t, "old", withSource(t, "func f() {", "n := work(s)", "}"), "x.f:2@1 1000")
	new := read(t, "new", withSource(t, "func f() {", "check(it)", "size := work(s)", "}"), "x.f:2@1 200", "x.f:3@1 1000")
	r, _ := draw(t, Study{New: new, Old: old}, ".svg")
	if lines := r.Differences[0].Lines; len(lines) != 1 || lines[0].Source != "check(it)" {
		t.Errorf("got %+v", lines)
	}
}

func TestChanceIsNoChange(t *testing.T) {
	old := read(t, "old", "/m", "x.f:2 60", "x.f:3 35", "x.f:4 5")
	r, _ := draw(t, Study{New: read(t, "new", "/m", "x.f:2 75", "x.f:3 25", "x.f:5 4"), Old: old}, ".svg")
	if len(r.Differences[0].Lines) > 0 || !strings.Contains(r.String(), "by more than chance would, in 100 and 104 samples") {
		t.Errorf("got\n%s", r)
	}
}

func TestStacksAsTheyAreDrawn(t *testing.T) {
	for stack, want := range map[string]string{
		"x.f:2;regexp.Compile:9 100":                           "x.f;x.go:2;regexp.Compile;regexp.go:9 10.000\n",
		"x.f:2;runtime.asyncPreempt:1;runtime.morestack:3 100": "x.f;x.go:2 10.000\n",
		"x.odd\nname:2 100":                                    "x.odd?name;x.go:2 10.000\n",
	} {
		if _, got := draw(t, Study{New: read(t, "a", "/m", stack)}, ".folded"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPackageIsShownByItsName(t *testing.T) {
	for function, want := range map[string]string{
		"example.com/semver/v3.(*Version).Less": "semver.(*Version).Less",
		"gopkg.in/yaml%2ev3.Unmarshal":          "yaml.Unmarshal",
		"k8s.io/api/core/v1.Convert":            "v1.Convert",
	} {
		if got := shorten(function); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAModuleWithoutADotIsNotTheStandardLibrary(t *testing.T) {
	c := newCodebase(&profile.Profile{}, Reading{Modules: map[string]string{"text": "/m"}, Dir: "/m"})
	for file, want := range map[string]Kind{"app/sum/sum.go": Own, "text/wrap.go": Own, "strings/builder.go": Library} {
		if got := c.frame(profile.Line{Function: &profile.Function{Filename: file}}).Kind; got != want {
			t.Errorf("%s is of kind %d, want %d", file, got, want)
		}
	}
}

func TestAssemblyIsGroupedByItsPhases(t *testing.T) {
	source := []string{"// func f()", "TEXT f", "MOVQ", "// Choose targets. It is", "// done in bytes.", "VPOR", "VPAND", "// Attack.", "MULQ"}
	for line, want := range map[int]string{3: "before any comment", 7: "Choose targets", 9: "Attack"} {
		if got := phaseOf(source[:line]); got != want {
			t.Errorf("line %d is in %q, want %q", line, got, want)
		}
	}
}

func TestAProfileThatExpandsTooFarIsRefused(t *testing.T) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Write(make([]byte, MostBytes+1))
	w.Close()
	path := filepath.Join(t.TempDir(), "bomb.pprof")
	os.WriteFile(path, packed.Bytes(), 0o644)
	if _, err := Parse(path); err == nil || !strings.Contains(err.Error(), "expands to is over the limit of 128 MiB") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkDraw shows time and memory in step with the samples. 20,000 are a large profile.
func BenchmarkDraw(b *testing.B) {
	for _, samples := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint("samples=", samples), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}}
			for i := range 2000 {
				f := &profile.Function{ID: uint64(i + 1), Name: fmt.Sprint("x.f", i), Filename: "/m/x.go"}
				p.Function = append(p.Function, f)
				p.Location = append(p.Location, &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: int64(i)}}})
			}
			for range samples {
				s := &profile.Sample{Value: []int64{1e7}}
				for depth := 30; depth > 0; depth-- {
					s.Location = append(s.Location, p.Location[random.IntN(2*depth*depth)])
				}
				p.Sample = append(p.Sample, s)
			}
			b.ReportAllocs()
			for b.Loop() {
				read, _ := Read(p, Reading{})
				d := Study{New: read}.draw()
				d.layOut()
				d.writeFolded(io.Discard, false)
			}
		})
	}
}

func TestANewCallPaysForTheUsersCodeBeneathIt(t *testing.T) {
	old := read(t, "old", withSource(t, "func f() {", "work(s)", "}", "func parse() {", "scan()"), "x.f:2@1 1000")
	new := read(t, "new", withSource(t, "func f() {", "parse()", "work(s)", "}", "func parse() {", "scan()"),
		"x.f:2@1;x.parse:6@5 800", "x.f:3@1 1200")
	calls := map[string]float64{}
	for _, c := range (Study{New: new, Old: old}).NewCalls() {
		calls[c.Source] = c.New
	}
	if len(calls) != 2 || calls["parse()"] != 80 || calls["scan()"] != 80 {
		t.Errorf("got %v", calls)
	}
}

func TestCodeThatGoGeneratesIsNotTheUsers(t *testing.T) {
	c := &codebase{Reading: Reading{Dir: "/home/x"}}
	for _, file := range []string{"_testmain.go", "_cgo_gotypes.go", "<autogenerated>"} {
		if kind, _ := c.classify(file); kind == Own {
			t.Errorf("a line of %s could be blamed", file)
		}
	}
}
