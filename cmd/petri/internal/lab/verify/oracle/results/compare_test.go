package results

import (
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
