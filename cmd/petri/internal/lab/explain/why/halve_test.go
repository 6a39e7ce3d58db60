package why

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/source/change"
)

// search has sixteen parts, named by letters. A loss says how much comes back without some of them.
func search(loss func(undone string) float64, needs map[string]string, mostTrials int) (found string, trials int, err error) {
	h := &halving{suspicion: map[*change.Hunk]float64{}}
	for _, letter := range "abcdefghijklmnop" {
		p := &change.Hunk{File: string(letter)}
		h.parts = append(h.parts, p)
		h.suspicion[p] = 1
	}
	tried := map[string]bool{}
	h.try = func(_ context.Context, parts []*change.Hunk) (trial, error) {
		undone := slices.Clone(parts)
		for _, p := range parts {
			for _, other := range h.parts {
				if strings.Contains(needs[p.File], other.File) && !slices.Contains(undone, other) {
					undone = append(undone, other)
				}
			}
		}
		var letters []string
		for _, p := range undone {
			letters = append(letters, p.File)
		}
		slices.Sort(letters)
		if tried[strings.Join(letters, "")] = true; len(tried) > mostTrials {
			return trial{}, context.DeadlineExceeded
		}
		share := loss(strings.Join(letters, ""))
		return trial{undone: undone, share: max(share, 0), broken: share == brokenBuild}, nil
	}
	c, err := h.find(context.Background())
	for _, t := range c.members {
		found += fmt.Sprintf("%s%.0f ", t.undone[0].File, 100*t.share)
	}
	if c.either {
		found += "either"
	}
	return strings.TrimSpace(found), len(tried), err
}

func adding(shares map[rune]float64) func(string) float64 {
	return func(undone string) (sum float64) {
		for _, letter := range undone {
			sum += shares[letter]
		}
		return sum
	}
}

func when(holds func(undone string) bool) func(string) float64 {
	return func(undone string) float64 {
		if holds(undone) {
			return 1
		}
		return 0
	}
}

func TestEveryKindOfCauseIsFound(t *testing.T) {
	for want, c := range map[string]struct {
		loss   func(string) float64
		needs  map[string]string
		trials int
	}{
		"k100":             {adding(map[rune]float64{'k': 1}), nil, 6},
		"c85":              {adding(map[rune]float64{'c': 0.85, 'n': 0.15}), nil, 6},
		"m60 b40":          {adding(map[rune]float64{'b': 0.4, 'm': 0.6}), nil, 20},
		"d100 l100 either": {when(func(undone string) bool { return strings.ContainsAny(undone, "dl") }), nil, 12},
		"e0 j0":            {when(func(undone string) bool { return strings.Contains(undone, "e") && strings.Contains(undone, "j") }), nil, 26},
		"o100":             {adding(map[rune]float64{'o': 1}), map[string]string{"a": "o"}, 8},
		"":                 {when(func(undone string) bool { return len(undone) == 16 }), nil, 100},
	} {
		if got, trials, err := search(c.loss, c.needs, c.trials); got != want || err != nil {
			t.Errorf("got %q in %d trials, and %v; want %q", got, trials, err, want)
		}
	}
}

func TestASearchThatRunsOutProvesNothing(t *testing.T) {
	if got, _, err := search(adding(map[rune]float64{'k': 1}), nil, 2); got != "" || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %q, and %v", got, err)
	}
}

const brokenBuild = -1

func TestPartsThatOnlyWorkTogetherAreNoCause(t *testing.T) {
	for _, guilty := range "abhip" {
		pair := strings.Replace("aip", string(guilty), "", 1)[:2]
		found, _, err := search(func(undone string) float64 {
			if strings.Contains(undone, pair[:1]) != strings.Contains(undone, pair[1:]) {
				return brokenBuild
			}
			return adding(map[rune]float64{guilty: 1})(undone)
		}, nil, 100)
		if want := string(guilty) + "100"; found != want || err != nil {
			t.Errorf("with %s together: got %q, %v; want %s", pair, found, err, want)
		}
	}
}

func TestPartsThatGiveNothingBackAreNoCauseHoweverFewTheyAre(t *testing.T) {
	h := &halving{parts: []*change.Hunk{{File: "a"}, {File: "b"}}}
	h.try = func(_ context.Context, parts []*change.Hunk) (trial, error) {
		return trial{undone: parts, share: 0.1}, nil
	}
	if c, err := h.find(t.Context()); c.members != nil || err != nil {
		t.Errorf("got %+v, and %v", c, err)
	}
}
