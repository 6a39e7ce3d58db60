package results

import (
	"context"
	"slices"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A fickle worker gives its usual result, but for every so many runs. It notes the shortest program.
type fickle struct {
	usual, every, runs uint64
	shortest           int
}

func (f *fickle) Stop() error { return nil }

func (f *fickle) Run(_ context.Context, r worker.Request) (runs []host.Run, _ error) {
	for _, p := range r.Programs {
		o := worker.Outcome{Status: worker.Returned}
		o.Digests[worker.Results] = f.usual
		if f.runs++; f.runs%f.every == 0 {
			o.Digests[worker.Results]++
		}
		f.shortest = min(f.shortest, len(p))
		runs = append(runs, host.Run{Reply: worker.Reply{Steps: slices.Repeat([]worker.Outcome{o}, len(p))}})
	}
	return runs, nil
}

func TestWhatTheOldSideSeldomVariesIsDroppedBeforeItIsMinimized(t *testing.T) {
	a := &prog.API{Functions: []*prog.Function{{Func: &worker.Func{Role: worker.Function}}}}
	p := worker.Program{{ID: 16}, {ID: 32}}
	old, new := &fickle{usual: 1, every: 50, shortest: len(p)}, &fickle{usual: 5, every: 1 << 30}
	raw := Difference{Program: p}
	raw.Runs[prog.Old], _ = host.Ask(t.Context(), old, p, 0)
	raw.Runs[prog.New], _ = host.Ask(t.Context(), new, p, 0)
	raw.Mismatch, _ = Compare(a, p, raw.Runs[prog.Old], raw.Runs[prog.New])
	triage := Triage{API: a, Old: old, Fresh: [2]func() host.Runner{func() host.Runner { return old }, func() host.Runner { return new }}}
	if d, err := triage.Confirm(t.Context(), raw, nil); d != nil || err != ErrUnsteady || old.shortest < len(p) {
		t.Errorf("got %v and %v, after a program of %d steps", d, err, old.shortest)
	}
}
