package why

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func line(number int, function string, old, new float64) flame.Change {
	return flame.Change{File: "x.go", Number: number, Function: function, Old: old, New: new, Sure: old != new}
}

// In the new side, line 2 is added, so the old lines from 2 on are one further down.
func explain(e Evidence) string {
	diff := linediff.Match(strings.Fields("a b c d e f"), strings.Fields("a added b c d e f"))
	e.Unit = record.Time
	e.Loss = 1000
	e.Lines = func(string) *linediff.Map { return diff }
	var found []string
	for _, f := range Explain(e) {
		found = append(found, fmt.Sprint(f.Kind, " ", f.Line))
	}
	return strings.Join(found, ", ")
}

func TestWhatComesFirst(t *testing.T) {
	decision := func(kind record.Cause, line int, subject string) []build.Decision {
		return []build.Decision{{Kind: kind, File: "x.go", Line: line, Subject: subject}}
	}
	for want, e := range map[string]Evidence{
		"":               {Time: []flame.Change{{File: "x.go", Number: 3, Old: 100, New: 900}}, Work: []flame.Change{line(4, "x.f", 1, 2)}},
		"work 2, work 6": {Work: []flame.Change{line(6, "x.helper", 0, 1000), line(2, "x.f", 0, 500)}},
		"escape 3": {
			Objects: []flame.Change{line(3, "x.f", 0, 20)}, Bytes: []flame.Change{line(3, "x.f", 0, 2000)},
			New: decision(record.Escape, 3, "scratch"),
		},
		"allocs 3": {
			Objects: []flame.Change{line(3, "x.f", 1, 40)}, Bytes: []flame.Change{line(3, "x.f", 8, 2000)},
			Old: decision(record.Escape, 2, "list"), New: decision(record.Escape, 3, "list"),
		},
		"inline 5, time 6": {
			Time: []flame.Change{line(6, "x.(*T).small", 100, 900)}, Work: []flame.Change{line(6, "x.(*T).small", 500, 500)},
			Old: decision(record.Inline, 4, "(*T).small"),
		},
		"time 2, time 6": {
			Time:  []flame.Change{line(6, "x.parse", 0, 900)},
			Calls: []flame.Change{line(6, "x.parse", 0, 900), line(5, "x.mustParse", 0, 950), line(2, "x.f", 0, 950)},
		},
		"time 6": {
			Time:  []flame.Change{line(6, "x.visit", 5000, 6000)},
			Calls: []flame.Change{line(2, "x.wrapper", 0, 6000)},
		},
		"allocs 6, escape 3": {
			Objects: []flame.Change{line(6, "x.caller", 0, 40)}, Work: []flame.Change{line(4, "x.check", 1, 1)},
			New: decision(build.Leak, 3, "keys"),
		},
		"bounds 4": {Work: []flame.Change{line(4, "x.f", 2000, 2000)}, New: decision(record.Bounds, 4, "")},
		"time 4":   {Gain: true, Time: []flame.Change{line(4, "x.f", 1100, 100), line(5, "x.f", 0, 300)}},
	} {
		if got := explain(e); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailureOfTheSearchSaysWhatHappened(t *testing.T) {
	got := firstWords(errors.New("cannot build p in main to count its statements:\n# p\n./x.go:3:1: undefined: y\nmore"))
	if want := "cannot build p in main to count its statements: ./x.go:3:1: undefined: y"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestSymbolsAreAddedUpByPackage(t *testing.T) {
	got := packageSizes("1 96 T net/http.(*Server).Close\n2 4 D net/http.x\n3 50 T gopkg.in/yaml%2ev3.F[a/b.T]\n4 900 B main.zeros\n5 70 r runtime.pclntab\n")
	if want := map[string]float64{"net/http": 100, "gopkg.in/yaml.v3": 50}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
