package verify

import (
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

func TestWhatCountsAsADifference(t *testing.T) {
	a := &api{functions: []*function{{Func: &worker.Func{Role: worker.Function}}}}
	did := func(status worker.Status, changed ...worker.Aspect) run {
		o := worker.Outcome{Status: status}
		for _, aspect := range changed {
			o.Digests[aspect] = 1
		}
		return run{Reply: worker.Reply{Steps: []worker.Outcome{o}}}
	}
	returned := did(worker.Returned)
	for name, c := range map[string]struct {
		old, new run
		want     kind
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
		"a hang":            {returned, run{death: hung}, newHang},
		"a crash":           {returned, run{death: crashed}, newCrash},
		"a hang, for panic": {did(worker.Panicked), run{death: hung}, ""},
		"the wall":          {returned, run{death: walled}, ""},
		"no memory":         {returned, run{death: starved}, ""},
		"the old one hangs": {run{death: hung}, returned, ""},
	} {
		if got := a.compare(worker.Program{{}}, c.old, c.new).kind; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
