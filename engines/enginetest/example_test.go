package enginetest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"example.com/petri/bench"
	"example.com/petri/engines"
	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

// chunked is an engine as another module would write it: a hash map of 64x64
// arrays, looked up only when the carrier changes chunk.
type chunked struct{}

type chunk [64][64]virus.State

func (chunked) Name() string { return "chunked" }

func (chunked) Run(ctx context.Context, p virus.Problem) (r virus.Result, err error) {
	if err := p.Validate(); err != nil {
		return r, err
	}
	chunks := map[virus.Point]*chunk{}
	var current *chunk
	var currentKey virus.Point
	node := func(at virus.Point) *virus.State {
		if key := (virus.Point{X: at.X &^ 63, Y: at.Y &^ 63}); current == nil || key != currentKey {
			if chunks[key] == nil {
				chunks[key] = new(chunk)
			}
			current, currentKey = chunks[key], key
		}
		return &current[at.Y&63][at.X&63]
	}
	for at, state := range p.Map.Nodes(p.Rule) {
		*node(at) = state
	}
	for burst := range p.Bursts {
		if burst%4096 == 0 {
			if err := engines.Checkpoint(ctx, min(burst, 4096)); err != nil {
				return r, err
			}
		}
		state := node(r.Position)
		r.Heading = (r.Heading + virus.Heading(strings.IndexByte("NRUL", p.Rule[*state]))) % 4
		*state = (*state + 1) % virus.State(len(p.Rule))
		if *state == p.Rule.Infected() {
			r.Infections++
		}
		r.Position.X += [4]int64{0, 1, 0, -1}[r.Heading]
		r.Position.Y += [4]int64{-1, 0, 1, 0}[r.Heading]
	}
	r.Nodes = func(yield func(virus.Point, virus.State) bool) {
		for corner, c := range chunks {
			for i := range int64(64 * 64) {
				if state := c[i/64][i%64]; state != 0 && !yield(virus.Point{X: corner.X + i%64, Y: corner.Y + i/64}, state) {
					return
				}
			}
		}
	}
	for range r.Nodes {
		r.Marked++
	}
	return r, nil
}

// One call gives an outside engine the whole conformance kit.
func TestChunked(t *testing.T) { enginetest.TestVirus(t, chunked{}) }

// One call races it on every workload, here with flat as the baseline.
func BenchmarkChunked(b *testing.B) {
	flat, _ := virus.Named("flat")
	bench.RunVirus(b, flat, chunked{})
}

func Example_outsideEngine() {
	r, _ := chunked{}.Run(context.Background(), virus.Part1(virus.Example()))
	fmt.Println(r.Infections, enginetest.CompareWalk(context.Background(), chunked{}, virus.Part1(virus.Example())))
	// Output: 5587 <nil>
}
