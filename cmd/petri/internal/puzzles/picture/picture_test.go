package picture

import (
	"bytes"
	"image/color"
	"image/gif"
	"image/png"
	"slices"
	"strings"
	"testing"

	"example.com/petri/engines/virus"
)

func TestGridShowsEveryNode(t *testing.T) {
	p := virus.Problem{Map: virus.Example(), Rule: "LNRU", Bursts: 100}
	end, _, _ := virus.Walk(t.Context(), p)
	data, err := GridPNG(p, end)
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	v := newView(p, end, 900)
	for at, state := range end.Nodes {
		cell := v.cell(at)
		if got := v.palette.Index(img.At((cell.Min.X+cell.Max.X)/2, (cell.Min.Y+cell.Max.Y)/2)); got != int(state) {
			t.Errorf("node %v is drawn as state %d, want %d", at, got, state)
		}
	}
}

func TestLongTrailIsScaledDown(t *testing.T) {
	p := virus.Problem{Map: virus.Example(), Rule: "NN", Bursts: 10_000}
	end, _, _ := virus.Walk(t.Context(), p)
	data, err := GrowthGIF(t.Context(), p, end)
	if err != nil {
		t.Fatal(err)
	}
	if film, err := gif.DecodeAll(bytes.NewReader(data)); err != nil || len(film.Image) != 51 || film.Config.Height > 700 {
		t.Errorf("got %+v, %v", film.Config, err)
	}
}

func TestEveryStateHasItsOwnColourAndSymbol(t *testing.T) {
	for states := 2; states <= 64; states++ {
		rule := virus.Rule(strings.Repeat("L", states))
		colours, symbols := map[color.Color]bool{}, stateSymbols(rule)[:states]
		for _, c := range palette(rule) {
			colours[color.RGBAModel.Convert(c)] = true
		}
		if slices.Sort(symbols); len(colours) != states+1 || len(slices.Compact(symbols)) != states {
			t.Errorf("%d states: %d colours, symbols %q", states, len(colours), symbols)
		}
	}
}
