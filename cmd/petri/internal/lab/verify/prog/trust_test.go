package prog

import (
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

func TestATokenGoesOnlyBackToTheFunctionThatGaveIt(t *testing.T) {
	a := &API{Functions: []*Function{{tokensIn: []int{0}, tokensOut: []int{1}}, {}}}
	scan := worker.Step{ID: 16, Args: []worker.Value{{}}}
	token := worker.Value{Form: worker.Same, N: 17}
	for name, c := range map[string]struct {
		next worker.Step
		want bool
	}{
		"back":           {worker.Step{ID: 32, Args: []worker.Value{token}}, true},
		"as a number":    {worker.Step{ID: 32, Func: 1, Args: []worker.Value{token}}, false},
		"inside a slice": {worker.Step{ID: 32, Func: 1, Args: []worker.Value{{Items: []worker.Value{token}}}}, false},
	} {
		if got := a.RespectsTokens(worker.Program{scan, c.next}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
