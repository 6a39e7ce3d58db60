package prog

import (
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// calling is the nth step of a program.
func calling(a *API, n int, f *Function, args ...worker.Value) worker.Step {
	return worker.Step{ID: worker.Slot(n * worker.MostResults), Func: slices.Index(a.Functions, f), Args: args}
}

func resultOf(s worker.Step) worker.Value { return worker.Value{Form: worker.Same, N: uint64(s.ID)} }

func TestAVariableWhoseOneUseIsDroppedIsStillUsed(t *testing.T) {
	a, _ := sampleAPI()
	isOptions := func(f *Function) bool { return f.Role == worker.Identity && f.Params[0].key == "~.Options" }
	zero, key := worker.Value{Form: worker.Zero}, worker.Value{S: "twice"}

	first := calling(a, 1, a.labelled("Configure"), zero, zero, zero)
	literal := calling(a, 2, a.Functions[slices.IndexFunc(a.Functions, isOptions)], resultOf(first))
	table := worker.Value{Items: []worker.Value{key, resultOf(literal), key, zero}}
	held := worker.Value{N: uint64(slices.Index(a.typeList, a.types["map[string]interface {}"])), Items: []worker.Value{table}}
	last := calling(a, 3, a.labelled("Encode"), held, zero, zero)

	p := Printer{API: a, Side: New, Name: "v1", Path: samplePath}
	lines := p.Script(worker.Program{first, literal, last}, nil, Focus{Step: 2}).Lines
	if len(lines) != 2 || !strings.HasSuffix(lines[0], "; _ = v1") || slices.Contains(variable.FindAllString(lines[1], -1), "v1") {
		t.Errorf("got %q", lines)
	}
}

// Go reads []func(*Set)(nil) as a type, whose functions have a result.
func TestATypeThatEndsInAFunctionIsConvertedInParentheses(t *testing.T) {
	a, _ := sampleAPI()
	p := Printer{API: a, Side: New, Name: "v1", Path: samplePath}
	if got, want := p.convert(a.labelled("Edit").Params[0], "nil"), "([]func(a0 *v1pkg.Set))(nil)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
