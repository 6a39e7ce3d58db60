package enginetest

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/petri/engines/virus"
)

// CheckVirus runs the whole kit on e. The error is a *[Disagreement] if e gave
// a wrong result.
func CheckVirus(ctx context.Context, e virus.Engine, o Options) (tally Tally, err error) {
	err = walks.check(ctx, e, o, &tally)
	return tally, err
}

// CompareWalk checks e on one problem.
func CompareWalk(ctx context.Context, e virus.Engine, p virus.Problem) error {
	return walks.compare(ctx, e, p)
}

var walks = kind[virus.Problem, virus.Result]{
	oracle:  virus.Reference().Run,
	differ:  differentWalks,
	smaller: smallerWalks,
	clone: func(p virus.Problem) virus.Problem {
		p.Map.Rows = slices.Clone(p.Map.Rows)
		return p
	},
	replay: func(p virus.Problem) (string, []string) {
		return p.Map.String(), []string{"virus", "--rule", string(p.Rule), "--bursts", fmt.Sprint(p.Bursts)}
	},
	known: func() []knownAnswer[virus.Problem] {
		example := virus.Example()
		return []knownAnswer[virus.Problem]{
			{virus.Problem{Map: example, Rule: "LR", Bursts: 7}, 5},
			{virus.Problem{Map: example, Rule: "LR", Bursts: 70}, 41},
			{virus.Problem{Map: example, Rule: "LNRU", Bursts: 100}, 26},
			{virus.Part1(example), 5587},
		}
	},
	answer: func(r virus.Result) int64 { return r.Infections },
	edges:  edgeWalks,
	puzzleLike: func(seed uint64) []virus.Problem {
		m := virus.Generate(25, seed)
		return []virus.Problem{virus.Part1(m), {Map: m, Rule: virus.Part2(m).Rule, Bursts: 200_000}}
	},
	random: randomWalk,
}

func differentWalks(want, got virus.Result) string {
	if detail := firstDifference(
		field{"the position", want.Position, got.Position},
		field{"the heading", want.Heading, got.Heading},
		field{"the number of infections", want.Infections, got.Infections},
		field{"the number of marked nodes", want.Marked, got.Marked},
	); detail != "" {
		return detail
	}
	if got.Nodes == nil {
		return "Result.Nodes is nil"
	}
	unseen := maps.Collect(want.Nodes)
	for at, state := range got.Nodes {
		if state == 0 || unseen[at] != state {
			return fmt.Sprintf("node %v is given as state %d, want %d (or it is given twice)", at, state, unseen[at])
		}
		delete(unseen, at)
	}
	if len(unseen) > 0 {
		return fmt.Sprintf("%d marked nodes are missing from Result.Nodes", len(unseen))
	}
	return ""
}

func smallerWalks(p virus.Problem) iter.Seq[virus.Problem] {
	return func(yield func(virus.Problem) bool) {
		for bursts := range below(p.Bursts, 0) {
			if !yield(virus.Problem{Map: p.Map, Rule: p.Rule, Bursts: bursts}) {
				return
			}
		}
		for m := range smallerMaps(p.Map) {
			if !yield(virus.Problem{Map: m, Rule: p.Rule, Bursts: p.Bursts}) {
				return
			}
		}
		for i := range p.Rule {
			shorter := virus.Problem{Map: p.Map, Rule: p.Rule[:i] + p.Rule[i+1:], Bursts: p.Bursts}
			if shorter.Validate() == nil && !yield(shorter) {
				return
			}
		}
	}
}

func edgeWalks(yield func(virus.Problem) bool) {
	for _, p := range slices.Concat(slices.Collect(tinyWalks), farWalks()) {
		if !yield(p) {
			return
		}
	}
}

// farWalks reach past 16 bits on each side: by walking straight and, for an
// engine that has only the puzzle's rules, by the map.
func farWalks() (walks []virus.Problem) {
	const far = 1 << 16
	for _, rule := range []virus.Rule{"NN", "NR", "NU", "NL"} {
		walks = append(walks, virus.Problem{Map: virus.Map{Rows: []string{"#"}}, Rule: rule, Bursts: far + 100})
	}
	line := "#" + strings.Repeat(".", 2*far-1) + "#"
	for _, m := range []virus.Map{{Rows: []string{line}, StartColumn: far},
		{Rows: strings.Split(line, ""), StartRow: far}} {
		walks = append(walks, virus.Problem{Map: m, Rule: "LR", Bursts: 10})
	}
	for i := range walks {
		walks[i].MaxMemory = 256 << 20
	}
	return walks
}

// tinyWalks yields every 3x3 map under the puzzle's rules, every count of the
// first bursts, and every rule of up to four states.
func tinyWalks(yield func(virus.Problem) bool) {
	for _, rule := range []virus.Rule{"LR", "LNRU"} {
		for infected := range 1 << 9 {
			nodes := strings.NewReplacer("0", ".", "1", "#").Replace(fmt.Sprintf("%09b", infected))
			m := virus.Map{Rows: []string{nodes[:3], nodes[3:6], nodes[6:]}, StartColumn: 1, StartRow: 1}
			if !yield(virus.Problem{Map: m, Rule: rule, Bursts: 50}) {
				return
			}
		}
		for bursts := range int64(50) {
			if !yield(virus.Problem{Map: virus.Example(), Rule: rule, Bursts: bursts}) {
				return
			}
		}
	}
	for states := 2; states <= 4; states++ {
		for letters := range 1 << (2 * states) {
			rule := make([]byte, states)
			for i := range rule {
				rule[i] = "LRNU"[letters>>(2*i)&3]
			}
			if !yield(virus.Problem{Map: virus.Example(), Rule: virus.Rule(rule), Bursts: 300}) {
				return
			}
		}
	}
}

func randomWalk(random *rand.Rand) virus.Problem {
	pick := func(count int, alphabet string) string {
		letters := make([]byte, count)
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(letters)
	}
	states := 2 + random.IntN(3)
	if random.IntN(4) == 0 {
		states = 2 + random.IntN(63)
	}
	p := virus.Problem{
		Rule:   virus.Rule(pick(states, []string{"LR", "LRNU"}[random.IntN(2)])),
		Bursts: random.Int64N(1 << (6 + random.IntN(11))),
		// Diagonal highways would otherwise spend the time on clearing memory.
		MaxMemory: 32 << 20,
	}
	nodes := []string{".#", "...........#", ".#WF"}[random.IntN(3)]
	if states != 4 {
		nodes = strings.TrimRight(nodes, "WF")
	}
	width, height := 1+random.IntN(1<<random.IntN(8)), 1+random.IntN(1<<random.IntN(8))
	for range height {
		p.Map.Rows = append(p.Map.Rows, pick(width, nodes))
	}
	p.Map.StartColumn, p.Map.StartRow = random.IntN(width), random.IntN(height)
	return p
}
