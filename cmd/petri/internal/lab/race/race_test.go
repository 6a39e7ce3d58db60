package race

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// A track has entries named by letters, in heats, and logs the order they run in.
type track struct {
	heats []Heat
	rows  map[rune]*record.Row
	log   string
	fault func(entry rune) error
}

func newTrack(heats ...string) *track {
	t := &track{rows: map[rune]*record.Row{}, fault: func(rune) error { return nil }}
	for _, names := range heats {
		var heat Heat
		for _, name := range names {
			t.rows[name] = &record.Row{}
			heat = append(heat, Entry{t.rows[name], func(context.Context) (record.Sample, error) {
				t.log += string(name)
				return record.Sample{Runs: 1}, t.fault(name)
			}})
		}
		t.heats = append(t.heats, heat)
	}
	return t
}

func (t *track) race(rounds int, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	for range rounds {
		if err := Round(context.Background(), t.heats, random, func(*record.Row) {}); err != nil {
			return err
		}
		t.log += " "
	}
	return nil
}

func TestRoundsAreShuffledFairly(t *testing.T) {
	track := newTrack("ab", "cd")
	track.race(400, 1)
	first := map[byte]int{}
	for round := range strings.FieldsSeq(track.log) {
		if first[round[0]]++; len(round) != 4 || !strings.Contains(round, "ab") && !strings.Contains(round, "ba") {
			t.Fatalf("round %q does not run each entry once, with its heat", round)
		}
	}
	for _, name := range []byte("abcd") {
		if first[name] < 70 || first[name] > 130 || len(track.rows[rune(name)].Samples) != 400 {
			t.Errorf("%c ran first in %d of 400 rounds", name, first[name])
		}
	}
}

func TestTheSeedFixesTheOrder(t *testing.T) {
	order := func(seed uint64) string {
		track := newTrack("abc", "de")
		track.race(5, seed)
		return track.log
	}
	if one, again, other := order(1), order(1), order(2); one != again || one == other {
		t.Errorf("orders %q, %q and %q", one, again, other)
	}
}

func TestAFailureEndsItsRowAndTakesItsTimes(t *testing.T) {
	track := newTrack("ab")
	track.fault = func(entry rune) error {
		if entry == 'a' && strings.Count(track.log, "a") == 3 {
			return &record.Failure{Status: record.Wrong}
		}
		return nil
	}
	err := track.race(5, 1)
	if a, b := track.rows['a'], track.rows['b']; err != nil || !a.Failure.Fatal() || len(a.Samples) != 0 || len(b.Samples) != 5 || strings.Count(track.log, "a") != 3 {
		t.Errorf("after %q: %+v, %+v, %v", track.log, a, b, err)
	}
}

func TestAnInterruptedRoundLeavesNoSamples(t *testing.T) {
	track := newTrack("abc")
	track.fault = func(rune) error {
		if len(track.log) == len("abc abc abc") {
			return context.Canceled
		}
		return nil
	}
	if err := track.race(5, 1); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for name, row := range track.rows {
		if len(row.Samples) != 2 {
			t.Errorf("%c has %d samples, want 2", name, len(row.Samples))
		}
	}
}
