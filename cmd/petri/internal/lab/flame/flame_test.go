package flame

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
)

func TestFoldIsPerSolveWithLinesAsLeaves(t *testing.T) {
	call := func(name string, line int64) profile.Line {
		return profile.Line{Function: &profile.Function{Name: name, Filename: "/src/flat.go"}, Line: line}
	}
	callers := &profile.Location{Line: []profile.Line{call("x/sample.repeat", 1), call("main.main", 1)}}
	sample := func(line, ns int64) *profile.Sample {
		inlined := &profile.Location{Line: []profile.Line{call("x/virus.burst", line), call("x/virus.run[go.shape.struct { a/b.T; c }]", 1)}}
		return &profile.Sample{Location: []*profile.Location{inlined, callers}, Value: []int64{ns}}
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "cpu"}}, Sample: []*profile.Sample{sample(7, 100), sample(8, 50), sample(7, 50)}}
	got, err := Fold(p, Nanoseconds, 10)
	if diff := cmp.Diff(Stacks{"virus.run;virus.burst;flat.go:7": 15, "virus.run;virus.burst;flat.go:8": 5}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if hot := got.Hottest(1); len(hot) != 1 || hot[0] != (HotLine{"flat.go:7", "virus.burst", 15, 0.75}) {
		t.Errorf("hottest %+v", hot)
	}
}

func TestDifferentialGraph(t *testing.T) {
	const title = `<script>&"`
	svg := Graph{Title: title, Stacks: Stacks{"run;new<T>;a.go:1": 1}, Baseline: Stacks{"run;old;b.go:1": 3}, Name: "x\x00", BaselineName: "y"}.SVG()
	var parsed struct {
		Frames []struct {
			Width string `xml:"width,attr"`
			Name  string `xml:"text"`
		} `xml:"svg"`
	}
	if err := xml.Unmarshal(svg, &parsed); err != nil {
		t.Fatal(err)
	}
	var frames []string
	for _, f := range parsed.Frames {
		frames = append(frames, f.Name+" "+f.Width)
	}
	if got := strings.Join(frames, ", "); got != "all 100.000%, run 100.000%, new<T> 25.000%, a.go:1 25.000%, old 75.000%, b.go:1 75.000%" {
		t.Errorf("frames: %s", got)
	}
	if got, _, ok := Identify(svg); !ok || got != title {
		t.Errorf("title %q", got)
	}
}
