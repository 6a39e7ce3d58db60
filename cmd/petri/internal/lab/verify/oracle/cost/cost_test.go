package cost

import (
	"context"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// These tests climb functions of their own, which say how long they take. So no clock decides what is found.

var (
	heat  [2]bool
	spent []time.Duration
)

// timed makes a changed function of the words in a text.
func timed(result int, nanoseconds func(words int) int) func(string) int {
	return func(text string) int {
		heat = [2]bool{true, true}
		spent = append(spent, time.Duration(nanoseconds(len(strings.Fields(text)))))
		return result
	}
}

type simulated func(worker.Request) []worker.Reply

func (simulated) Stop() error { return nil }

func (run simulated) Run(_ context.Context, r worker.Request) (runs []host.Run, _ error) {
	for _, p := range r.Programs {
		spent = nil
		reply := run(worker.Request{Programs: []worker.Program{p}, Weigh: r.Weigh})[0]
		for i := range reply.Steps {
			reply.Steps[i].InCall = 0
			for calls := max(1, p[i].Times); calls > 0 && len(spent) > 0; calls-- {
				reply.Steps[i].InCall += spent[0]
				spent = spent[1:]
			}
		}
		runs = append(runs, host.Run{Reply: reply})
	}
	return runs, nil
}

// climb starts from two words, and from any other texts.
func climb(t *testing.T, old, new func(string) int, texts ...string) []Nominee {
	var apis [2]worker.API
	var starts [2]func(worker.Setup) func(worker.Request) []worker.Reply
	for i, f := range []func(string) int{old, new} {
		apis[i], starts[i] = worker.InProcess(worker.Table{Module: reflect.TypeFor[Climb]().PkgPath(), Funcs: map[string]any{"F": f}, Heat: &heat})
	}
	api := prog.NewAPI(apis, nil)
	seeds := prog.NewSeeds()
	seeds.Finish()
	steps := 0
	c := &Climb{
		Generator: prog.NewGenerator(api, seeds, prog.Dice{Rand: rand.New(rand.NewPCG(1, 0))}), API: api,
		Old: simulated(starts[prog.Old](api.Setup(prog.Old, nil))), New: simulated(starts[prog.New](api.Setup(prog.New, nil))),
		Skip:      func(*prog.Function) bool { return false },
		IsChanged: func(*prog.Function) bool { return true },
		IsOver:    func() bool { steps++; return steps > 60 },
	}
	for _, f := range api.Functions {
		if f.Label != "F" {
			continue
		}
		for _, text := range append(texts, "one two") {
			c.Corpus = append(c.Corpus, worker.Program{{Func: f.Index, ID: 1, Args: []worker.Value{{S: text}}}})
		}
	}
	return c.Run(t.Context())
}

func words(p worker.Program) int { return len(strings.Fields(p[len(p)-1].Args[0].S)) }

func linear(words int) int { return 100 * words }

func TestASquareIsFoundFromAnInputOnWhichItIsFaster(t *testing.T) {
	found := climb(t, timed(0, linear), timed(0, func(words int) int { return 2 * words * words }))
	if len(found) != 1 || len(found[0].Sizes) != 3 {
		t.Fatalf("got %+v, want one nominee at three sizes", found)
	}
	if small, large := words(found[0].Programs[0]), words(found[0].Programs[2]); large < 500 || large < 8*small {
		t.Errorf("the sizes go from %d to %d words", small, large)
	}
	if gain := found[0].Gain; gain == nil || words(gain) >= 50 {
		t.Errorf("its gain is %+v", gain)
	}
}

func TestGrowthIsShownEvenIfTheWorstProgramIsLargeAtEverySize(t *testing.T) {
	found := climb(t, timed(0, linear), timed(0, func(words int) int { return 2 * words * words }), strings.Repeat("a ", 8500))
	if len(found) != 1 || len(found[0].Sizes) != 3 {
		t.Fatalf("got %d nominees, or no sizes", len(found))
	}
	if middle, large := words(found[0].Programs[1]), words(found[0].Programs[2]); large < 3*middle {
		t.Errorf("four times the size has %d words for %d", large, middle)
	}
}

func TestALossThatNeedsNoSizeIsShrunk(t *testing.T) {
	found := climb(t, timed(0, linear), timed(0, func(words int) int { return 50_000 + linear(words) }))
	if len(found) != 1 || found[0].Sizes != nil || len(found[0].Programs[0]) != 1 || words(found[0].Programs[0]) > 1 {
		t.Errorf("got %+v, want one call of at most a word", found)
	}
}

func TestACallWithAnotherResultIsNotNominated(t *testing.T) {
	if found := climb(t, timed(0, linear), timed(1, func(int) int { return 50_000 })); found != nil {
		t.Errorf("got %+v", found)
	}
}

var kept []byte

func TestAllocationsThatNeedALargeInputAreFoundWhereNoTimeIsLost(t *testing.T) {
	same := timed(0, linear)
	found := climb(t, same, func(text string) int {
		if len(text) > 200 {
			kept = make([]byte, 1<<16)
		}
		return same(text)
	})
	if p := found[len(found)-1].Programs[0]; len(p[0].Args[0].S) <= 200 || len(p[0].Args[0].S) > 800 {
		t.Errorf("got %+v, want a text of a little over 200 bytes", found)
	}
}
