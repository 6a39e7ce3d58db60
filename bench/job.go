package bench

import (
	"context"
	"fmt"
	"hash/fnv"

	"example.com/petri/engines"
)

// An Answer is what a job must get right. Answers compare with ==.
type Answer struct {
	// Part1 and Part2 are the puzzle's answers in decimal, or "" where there is
	// none. A job of one walk or fight has only Part1.
	Part1 string `json:"part1"`
	Part2 string `json:"part2"`
	// State is a hash of the whole final state. It is the same in every release.
	State uint64 `json:"state,string"`
}

// A Job runs a workload once. Working out the answer takes time of its own, so
// that is left to the returned function, for after the timer has stopped.
type Job func(context.Context) (answer func() Answer, err error)

// A family is how one puzzle's workloads become jobs.
type family struct {
	reference string
	bind      func(w Workload, engine string) (Job, error)
	// work counts the bursts or rounds that a plain solver needs.
	work func(Workload, context.Context) (int64, error)
}

var families = map[Puzzle]family{Virus: virusFamily, Combat: combatFamily}

// binder looks engines up by name for a family.
func binder[E any](named func(string) (E, bool), job func(Workload, E) (Job, error)) func(Workload,
	string) (Job, error) {
	return func(w Workload, name string) (Job, error) {
		e, ok := named(name)
		if !ok {
			return nil, &engines.UnsupportedError{Engine: name, What: "anything in this build, which does not have it"}
		}
		return job(w, e)
	}
}

// Job binds the workload to one of petri's engines.
func (w Workload) Job(engine string) (Job, error) {
	f, known := families[w.Puzzle]
	if !known {
		return nil, fmt.Errorf("unknown puzzle %q", w.Puzzle)
	}
	return f.bind(w, engine)
}

// Expect returns the reference's answer: at once for one of [Workloads], and
// otherwise by running it. Work is the bursts or rounds that a plain solver
// needs, or 0 if a search went too far to count them.
func (w Workload) Expect(ctx context.Context) (want Answer, work int64, err error) {
	if e, known := expectations[w.fingerprint()]; known {
		return e.answer, e.work, nil
	}
	return w.askReference(ctx)
}

func (w Workload) askReference(ctx context.Context) (want Answer, work int64, err error) {
	f := families[w.Puzzle]
	job, err := w.Job(f.reference)
	if err != nil {
		return Answer{}, 0, err
	}
	answer, err := job(ctx)
	if err != nil {
		return Answer{}, 0, err
	}
	work, err = f.work(w, ctx)
	return answer(), work, err
}

// digest hashes a line of text. Builds of different revisions compare digests,
// so each caller spells out its fields, and its format never changes.
func digest(format string, fields ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintf(h, format+"\n", fields...)
	return h.Sum64()
}
