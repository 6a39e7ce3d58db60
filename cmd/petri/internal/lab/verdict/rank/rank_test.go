package rank

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

func row(input, engine string, role record.Role, median float64, samples int) *record.Row {
	r := &record.Row{Suite: "virus", Input: input, ID: record.ID{Name: input + engine}, Engine: engine, Role: role}
	for i := range samples {
		r.Samples = append(r.Samples,
			record.Sample{Runs: 1, Values: []record.Value{{Amount: median + float64(i-samples/2), Unit: record.Time}}})
	}
	return r
}

func rankRows(rows ...*record.Row) Ranking {
	return New(&record.Run{Inputs: []record.Input{{Suite: "virus", Name: "a"}, {Suite: "virus", Name: "b"}}, Rows: rows})
}

func TestRanking(t *testing.T) {
	r := rankRows(
		row("a", "map", record.Reference, 9000, 7),
		&record.Row{Suite: "virus", Input: "a", Engine: "odd",
			Failure: &record.Failure{Status: record.Refused, Detail: "no"}},
		row("a", "flat", record.Engine, 901, 7),
		row("a", "tiled", record.Engine, 900, 7),
		row("a", "tiled", record.Control, 900, 7),
	)
	text := strings.Join(strings.Fields(r.Document().Text()), " ")
	for _, want := range []string{
		"tiled 900 ns ±0.3% 10.0x faster (9.97 to 10.0) within 10% of flat flat 901 ns",
		"odd refused: no tiled is 10.0 times faster (9.97 to 10.0) than the reference (map).",
		"differs by 0.0% (no clear difference)",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, r.Document().Text())
		}
	}
	if len(r.Warnings) > 0 {
		t.Errorf("warnings on a quiet run: %q", r.Warnings)
	}
}

func TestNoiseIsReported(t *testing.T) {
	r := rankRows(row("a", "tiled", record.Engine, 900, 7), row("a", "tiled", record.Control, 1000, 7))
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "too noisy") {
		t.Errorf("warnings %q", r.Warnings)
	}
}

func TestFewSamplesClaimNothing(t *testing.T) {
	r := rankRows(row("a", "map", record.Reference, 9000, 3), row("a", "flat", record.Engine, 900, 3))
	if _, err := json.Marshal(r); err != nil || r.Tables[0].Rows[0].Low != nil ||
		r.Tables[0].Rows[0].VsBaseline.Verdict != judge.Untested {
		t.Errorf("%v\n%s", err, r.Document().Text())
	}
}

func TestPeersAreGeometricMeansAgainstOneEngine(t *testing.T) {
	r := rankRows(
		row("a", "x", record.Engine, 100, 1), row("a", "y", record.Engine, 50, 1), row("a", "peer", record.Outside, 200, 1),
		row("b", "x", record.Engine, 100, 1), row("b", "y", record.Engine, 400, 1), row("b", "peer", record.Outside, 800, 1),
	)
	if p := r.Peers; len(p) != 1 || p[0].Engine != "x" || math.Abs(p[0].Ratio-4) > 1e-9 || p[0].Least != 2 ||
		p[0].Most != 8 {
		t.Errorf("got %+v", p)
	}
}

func TestNoiseInAQuotedRowIsReported(t *testing.T) {
	r := rankRows(row("a", "map", record.Reference, 9000, 7), row("a", "lanes", record.Engine, 7, 7))
	if w := r.Noise().Warning(); len(w) != 1 || !strings.Contains(w[0], "lanes on virus input a varies by ±43%; stop") {
		t.Errorf("warnings %q", w)
	}
}

func TestARungIsComparedWithTheOneThatItBuildsOn(t *testing.T) {
	highway := row("a", "highway", record.Engine, 450, 7)
	highway.BuildsOn = "flat"
	r := rankRows(row("a", "flat", record.Engine, 900, 7), row("a", "tiled", record.Engine, 100, 7), highway)
	if s := r.Tables[0].Rows[1].VsPrevious; s.Over != "flat" || s.Verdict != judge.Faster {
		t.Errorf("got %+v", s)
	}
}

func TestARungFollowsTheOneThatItBuildsOnAndTheWinnerIsMarked(t *testing.T) {
	tiled := row("a", "tiled", record.Engine, 100, 7)
	tiled.BuildsOn = "table"
	var got []string
	for _, cells := range rankRows(row("a", "map", record.Engine, 900, 7), tiled, row("a", "table", record.Engine, 200, 7)).Tables[0].Rungs() {
		got = append(got, cells[0])
	}
	if want := "engine, map, table, tiled (fastest)"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestARatioWithinALayoutsLuckIsLevel(t *testing.T) {
	rows := []*record.Row{row("a", "flat", record.Engine, 1010, 9), row("a", "tiled", record.Engine, 1000, 9), row("a", "peer", record.Outside, 1020, 9)}
	run := &record.Run{Inputs: []record.Input{{Suite: "virus", Name: "a"}}, Rows: rows}
	if text := New(run).Document().Text(); strings.Contains(text, "faster") || !strings.Contains(text, "tiled is level with flat") || New(run).Peers[0].Claim() != "level" {
		t.Errorf("on one layout:\n%s", text)
	}
	run.Setup.Layouts = true
	if text := New(run).Document().Text(); !strings.Contains(text, "1.01 times faster") {
		t.Errorf("on many layouts:\n%s", text)
	}
}

func TestARatioFromFewRoundsHasItsInterval(t *testing.T) {
	rows := []*record.Row{row("a", "map", record.Engine, 1000, 6), row("a", "flat", record.Engine, 200, 6), row("a", "tiled", record.Engine, 10, 6)}
	run := &record.Run{Inputs: []record.Input{{Suite: "virus", Name: "a"}}, Rows: rows}
	run.Setup = record.Setup{Rounds: 6, Looks: stats.Looks(), PairedOnly: true}
	if got := New(run).Tables[0].Summary(); !strings.Contains(got, "times faster (83.5 to 142) than map") {
		t.Errorf("got %s", got)
	}
}
