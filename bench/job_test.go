package bench_test

import (
	"errors"
	"testing"

	"example.com/petri/bench"
	"example.com/petri/engines/combat"
)

func TestJobsAgreeWithTheReference(t *testing.T) {
	for _, w := range bench.Workloads() {
		if w.Size > 100_000 || w.Size == 1000 || w.Puzzle == bench.Virus && w.BothParts() && w.Name != "example" {
			continue // slow on the reference, and no different in kind
		}
		want, work, err := w.Expect(t.Context())
		if err != nil || work == 0 {
			t.Fatalf("%s %s: work %d, %v", w.Puzzle, w.Name, work, err)
		}
		job, err := w.Job(map[bench.Puzzle]string{bench.Virus: "highway", bench.Combat: "heap"}[w.Puzzle])
		if err != nil {
			t.Fatal(err)
		}
		if answer, err := job(t.Context()); err != nil || answer() != want {
			t.Errorf("%s %s: %v, or not the answer %+v", w.Puzzle, w.Name, err, want)
		}
	}
}

func TestAnswerCoversTheWholeState(t *testing.T) {
	answer := func(w bench.Workload) bench.Answer {
		a, _, err := w.Expect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	near := answer(bench.Workload{Puzzle: bench.Virus, Input: []byte(".#[.].."), Rule: "NN", Bursts: 5})
	far := answer(bench.Workload{Puzzle: bench.Virus, Input: []byte("#.[.].."), Rule: "NN", Bursts: 5})
	if near.Part1 != far.Part1 || near == far {
		t.Errorf("%+v and %+v should differ in state alone", near, far)
	}
}

// Time per round is only right if the bounded fights last all their rounds.
func TestBoundedFightsDoNotEndEarly(t *testing.T) {
	for _, w := range bench.Workloads() {
		if w.Rounds > 0 {
			armies, _, _ := combat.Parse(w.Input)
			if o, _, err := combat.Resolve(t.Context(), combat.Fight{Armies: armies, MaxRounds: w.Rounds}); err != nil ||
				o.Rounds != w.Rounds {
				t.Errorf("%s: %d rounds, %v", w.Name, o.Rounds, err)
			}
		}
	}
}

func TestUnknownEngineIsARefusal(t *testing.T) {
	if _, err := bench.Workloads()[0].Job("quantum"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
