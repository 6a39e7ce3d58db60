package chart

import (
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

type sized struct{ recorder.Canvas }

func (*sized) Size() (x, y vg.Length) { return 380, 440 }

func TestEqualTimesAreDrawnInOnePlace(t *testing.T) {
	var series []rank.Table
	for _, size := range []int64{10, 100, 1000} {
		table := rank.Table{Input: record.Input{Size: size}}
		for _, engine := range []string{"a", "b"} {
			table.Rows = append(table.Rows, rank.Row{Engine: engine, Summary: &stats.Summary{Median: float64(size)}, Bytes: new(8.0)})
		}
		series = append(series, table)
	}
	var canvas sized
	Scaling(series).draw(&canvas)
	var lines [][]vg.Point
	for _, action := range canvas.Actions {
		switch action := action.(type) {
		case *recorder.Translate:
			t.Errorf("something is moved by %v", action.Point)
		case *recorder.Stroke:
			if path := action.Path; len(path) == len(series) {
				lines = append(lines, []vg.Point{path[0].Pos, path[1].Pos, path[2].Pos})
			}
		}
	}
	if len(lines) != 4 || !slices.Equal(lines[0], lines[1]) {
		t.Errorf("the lines go through %v", lines)
	}
}
