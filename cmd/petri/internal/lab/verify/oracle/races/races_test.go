package races

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

type Path struct{ text string }

func (p *Path) Text() string { return p.text }

// A fake worker races if both lanes call Text.
type fake struct {
	api   *prog.API
	races bool
	// global has it race on two values, and not on one.
	global bool
}

const report = `Write at 0x00c0 by goroutine 8:
  runtime.mapassign()
      /go/src/runtime/map.go:5 +0x0
  example.com/lib.(*Path).Text()
      /copy/lib.go:13 +0x84

Previous read at 0x00c0 by goroutine 7:
  example.com/lib.(*Path).Text()
      /copy/lib.go:12 +0x2e
`

func (f fake) Stop() error { return nil }

func (f fake) Run(_ context.Context, r worker.Request) ([]host.Run, error) {
	var receivers [3][]uint64
	for _, s := range r.Programs[0] {
		if f.api.Functions[s.Func].Name == "Text" && f.api.TypeOfSlot(r.Programs[0], worker.Slot(s.Args[0].N)) != nil {
			receivers[s.Lane] = append(receivers[s.Lane], s.Args[0].N)
		}
	}
	isShared := slices.ContainsFunc(receivers[1], func(n uint64) bool { return slices.Contains(receivers[2], n) })
	if f.races && receivers[1] != nil && receivers[2] != nil && isShared != f.global {
		return []host.Run{{Death: host.Raced, Report: report}}, nil
	}
	return []host.Run{{}}, nil
}

func TestARaceIsAFindingOnlyIfTheOldSideHasNone(t *testing.T) {
	table := worker.Table{Module: reflect.TypeFor[Path]().PkgPath(), Funcs: map[string]any{"New": func(s string) *Path { return &Path{s} }}}
	described, _ := worker.InProcess(table)
	a := prog.NewAPI([2]worker.API{described, described}, nil)
	index := func(label string) int {
		return slices.IndexFunc(a.Functions, func(f *prog.Function) bool { return f.Label == label })
	}
	corpus := []worker.Program{{
		{ID: 16, Func: index("New"), Args: []worker.Value{{S: "long"}}},
		{ID: 32, Func: index("Path.Text"), Args: []worker.Value{{Form: worker.Same, N: 16}}},
	}}
	// The old side races, the new side does, and the race is global.
	for racing, want := range map[[3]bool]int{{false, false}: 0, {true, true}: 0, {true, true, true}: 0, {false, true}: 1} {
		printer, started := prog.Printer{API: a, Name: "lib", Path: "example.com/lib"}, 0
		d := Detector{API: a, Printers: [2]prog.Printer{printer, printer}, IsOver: func(int) bool { return false }}
		d.Start = func(_ context.Context, side int) (host.Runner, error) {
			started++
			return fake{a, racing[side], racing[2]}, nil
		}
		found, _, err := d.Run(t.Context(), corpus)
		if err != nil || len(found) != want || !racing[prog.New] && started != 1 {
			t.Fatalf("with %v: %+v, %d workers (%v)", racing, found, started, err)
		}
		for _, f := range found {
			const call = "v1 := lib.New(\"\")\ngo func() { v1.Text() }()\ngo func() { v1.Text() }()"
			if f.Function != "Path.Text" || f.Call != call || f.New != "a write at lib.go:13 races with a read at lib.go:12" {
				t.Errorf("got %+v", f)
			}
		}
	}
}
