package flame

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// edited has a line that was edited, one that was deleted, and one that was inlined twice.
func edited(t *testing.T) Study {
	old := withSource(t, "func f() {", "\tn := len(x.String())", "\tvalidate(all, of, it)", "\treturn", "}", "\tsum += hot()")
	new := withSource(t, "func f() {", "\tn := len(x.Bytes())", "\treturn", "}", "\tsum += hot()")
	return Study{
		Old: read(t, "old", old, "x.f:2 9000", "x.f:3 5000", "x.g.func1:6 2000"),
		New: read(t, "new", new, "x.f:2 3000", "x.a.g.func1:5 2000", "x.g.func1:5 2000"),
	}
}

func TestEditedDeletedAndInlinedLinesAreShownForWhatTheyAre(t *testing.T) {
	r, _ := draw(t, edited(t), ".svg")
	text := strings.Join(strings.Fields(r.String()), " ")
	for _, want := range []string{
		"x.go:2 x.f n := len(x.Bytes()) n := len(x.String())", "old x.go:3 x.f (deleted) validate(all, of, it)", "+200 ns 200 ns 400 ns 2000 to 4000 x.go:5 x.g.func1 and 1 more copy",
		"57.1% 400 ns 4000 x.go:5 x.g.func1 and 1 more copy",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, r)
		}
	}
	if hot := r.Profiles[0].Hottest[0]; hot.Line != "x.go:5" || hot.Cost != 400 {
		t.Errorf("the hottest line is %+v", hot)
	}
}

// scarce has so few samples that each of the old side's stands for far more than the new side's.
func scarce(t *testing.T) Study {
	s := Study{Old: read(t, "old", "/m", "x.f:2 40", "x.f:3 1"), New: read(t, "new", "/m", "x.f:2 45")}
	s.Old.ScaleTo(41_000)
	s.New.ScaleTo(45)
	return s
}

func TestOneSampleIsNoChange(t *testing.T) {
	if r, svg := draw(t, scarce(t), ".svg"); len(r.Differences[0].Lines) != 1 || !strings.Contains(svg, "Warning: the profile of old has under 50") {
		t.Errorf("got\n%s", r)
	}
}

func TestWhatGotDearerIsListedBesideMuchThatGotCheaper(t *testing.T) {
	old := []string{"x.f:99 1000"}
	for line := range 30 {
		old = append(old, fmt.Sprintf("x.f:%d 90000", line+1))
	}
	r, _ := draw(t, Study{Old: read(t, "old", "/m", old...), New: read(t, "new", "/m", "x.f:99 9000")}, ".svg")
	if lines := r.Differences[0].Lines; len(lines) != mostListed || lines[mostListed-1].Line != "x.go:99" {
		t.Errorf("got\n%s", r)
	}
}

func TestFunctionsHaveTotalsWithAndWithoutTheirCalls(t *testing.T) {
	r, _ := draw(t, Study{New: read(t, "a", "/m", "x.f:2 100", "x.f:3;x.g:7 200", "x.f:3;x.g:8;strconv.Itoa:1 300")}, ".svg")
	if got := fmt.Sprint(r.Profiles[0].Functions); got != "[{x.g 50 50 500} {x.f 10 60 100}]" {
		t.Errorf("got %s", got)
	}
}

func TestTheHarnessIsNoPartOfABenchmarksMemory(t *testing.T) {
	raw := read(t, "a", "/m", "testing.(*B).launch;testing.(*B).runN;runtime.GC 64", "runtime.main;os.Open 32").raw
	raw.SampleType = []*profile.ValueType{{Type: "alloc_space", Unit: "bytes"}}
	p, err := Read(raw, Reading{Name: "a", Mode: "mem", Benchmark: true})
	var r Result
	if err == nil {
		err = r.Add(Study{New: p, Stem: "s"}, t.TempDir())
	}
	if err != nil || p.Total() > 0 || !strings.Contains(r.String(), "allocates nothing") {
		t.Errorf("%v\n%s", err, r)
	}
}

func TestALineOfOneSampleGetsNoFigure(t *testing.T) {
	r, svg := draw(t, Study{New: read(t, "a", "/m", "x.f:2 59", "x.g:7 1")}, ".svg")
	if text := r.String(); strings.Contains(text, "x.g ") || strings.Contains(svg, "1.7% in") || !strings.Contains(text, "one or two samples are left out") {
		t.Errorf("got\n%s", text)
	}
}

func TestNegativeValuesAreNamed(t *testing.T) {
	raw := read(t, "a", "/m", "x.fillCache:2 -4096", "x.fillQueue:7 512").raw
	raw.SampleType = []*profile.ValueType{{Type: "inuse_space", Unit: "bytes"}}
	p, err := Read(raw, Reading{Name: "delta"})
	var r Result
	if err == nil {
		err = r.Add(Study{New: p, Stem: "s"}, t.TempDir())
	}
	if err != nil || p.Total() != 512 || !strings.Contains(fmt.Sprint(r.Warnings), "-4.00 KiB in all, in x.fillCache (-4.00 KiB)") {
		t.Errorf("%v, with %q", err, r.Warnings)
	}
}

func TestAProfileOfOneOperationNamesBenchtime(t *testing.T) {
	p, _ := Read(read(t, "a", "/m", "x.f:2 9").raw, Reading{Name: "a", Runs: 1, Benchmark: true})
	if r, _ := draw(t, Study{New: p}, ".svg"); !strings.Contains(fmt.Sprint(r.Warnings), "-benchtime") {
		t.Errorf("got %q", r.Warnings)
	}
}
