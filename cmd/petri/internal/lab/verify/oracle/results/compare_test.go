package results

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

func TestWhatCountsAsADifference(t *testing.T) {
	a := &prog.API{Functions: []*prog.Function{{Func: &worker.Func{Role: worker.Function}}}}
	did := func(status worker.Status, changed ...worker.Aspect) host.Run {
		o := worker.Outcome{Status: status}
		for _, aspect := range changed {
			o.Digests[aspect] = 1
		}
		return host.Run{Reply: worker.Reply{Steps: []worker.Outcome{o}}}
	}
	returned := did(worker.Returned)
	for name, c := range map[string]struct {
		old, new host.Run
		want     Kind
	}{
		"nothing":           {returned, returned, ""},
		"a result":          {returned, did(worker.Returned, worker.Results, worker.Minor), otherResult},
		"an argument":       {returned, did(worker.Returned, worker.Arguments), otherArguments},
		"a result, later":   {returned, did(worker.Returned, worker.Later), changedLater},
		"nil for empty":     {returned, did(worker.Returned, worker.Minor), otherTrait},
		"a new error":       {returned, did(worker.Failed), otherError},
		"an error is gone":  {did(worker.Failed), returned, otherError},
		"an error's text":   {did(worker.Failed), did(worker.Failed, worker.Minor), otherText},
		"a new panic":       {did(worker.Failed), did(worker.Faulted), newPanic},
		"another panic":     {did(worker.Panicked), did(worker.Faulted, worker.Minor), otherText},
		"a panic is gone":   {did(worker.Faulted), returned, panicGone},
		"a hang":            {returned, host.Run{Death: host.Hung}, newHang},
		"a crash":           {returned, host.Run{Death: host.Crashed}, newCrash},
		"a hang, for panic": {did(worker.Panicked), host.Run{Death: host.Hung}, ""},
		"the wall":          {returned, host.Run{Death: host.Walled}, ""},
		"no memory":         {returned, host.Run{Death: host.Starved}, newHang},
		"the old one hangs": {host.Run{Death: host.Hung}, returned, ""},
	} {
		if got, _ := Compare(a, worker.Program{{}}, c.old, c.new); got.Kind != c.want {
			t.Errorf("%s: got %q, want %q", name, got.Kind, c.want)
		}
	}
}

type Stream struct{}

func (*Stream) Put()   {}
func (*Stream) Flush() {}

func TestOnlyItsOwnFlushFinishesAStream(t *testing.T) {
	funcs := map[string]any{"New": func(*bytes.Buffer) *Stream { return &Stream{} }}
	described, start := worker.InProcess(worker.Table{Module: reflect.TypeFor[Stream]().PkgPath(), Funcs: funcs, Heat: new([2]bool)})
	a := prog.NewAPI([2]worker.API{described, described}, nil)
	step := func(id worker.Slot, label string, given ...uint64) worker.Step {
		s := worker.Step{ID: id, Func: slices.IndexFunc(a.Functions, func(f *prog.Function) bool { return f.Label == label })}
		for _, slot := range given {
			s.Args = append(s.Args, worker.Value{Form: worker.Same, N: slot})
		}
		return s
	}
	const buffer, stream, otherBuffer, otherStream, lost = 16, 32, 48, 64, 160
	for flushed, want := range map[uint64]Kind{stream: changedLater, otherStream: otherMoment, lost: otherMoment} {
		p := worker.Program{
			step(buffer, "new(bytes.Buffer)"), step(stream, "New", buffer), step(otherBuffer, "new(bytes.Buffer)"), step(otherStream, "New", otherBuffer),
			step(80, "Stream.Put", stream), step(96, "Stream.Flush", flushed),
		}
		runs := start(a.Setup(prog.New, nil))(worker.Request{Programs: []worker.Program{p, p}})
		runs[prog.New].Steps[0].Digests[worker.Later]++
		if got, _ := Compare(a, p, host.Run{Reply: runs[prog.Old]}, host.Run{Reply: runs[prog.New]}); got.Kind != want {
			t.Errorf("after a flush of %d: got %q, want %q", flushed, got.Kind, want)
		}
	}
}
