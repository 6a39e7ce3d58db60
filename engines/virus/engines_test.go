package virus_test

import (
	"context"
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/petri/engines/enginetest"
	"example.com/petri/engines/virus"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1") // before parsing, so the command line can override it
	os.Exit(m.Run())
}

var blank = virus.Map{Rows: []string{"."}}

func named(name string) virus.Engine {
	e, _ := virus.Named(name)
	return e
}

// byDefault puts Walk through the tests of an engine.
type byDefault struct{}

func (byDefault) Name() string { return "default" }

func (byDefault) Run(ctx context.Context, p virus.Problem) (virus.Result, error) {
	r, _, err := virus.Walk(ctx, p)
	return r, err
}

func allEngines() []virus.Engine {
	return append(virus.Engines(), virus.PortableTiled, byDefault{})
}

func TestConformance(t *testing.T) {
	for _, e := range allEngines() {
		t.Run(e.Name(), func(t *testing.T) {
			t.Parallel()
			enginetest.TestVirus(t, e)
		})
	}
}

func TestExamplePart2(t *testing.T) {
	for _, e := range allEngines() {
		if r, err := e.Run(t.Context(), virus.Part2(virus.Example())); err != nil || r.Infections != 2511944 {
			t.Errorf("%s: %d infections, %v; want 2511944", e.Name(), r.Infections, err)
		}
	}
}

func TestGridsGrowAlongOneAxis(t *testing.T) {
	// These run straight up and straight left, far beyond any square of 64 MiB.
	left := virus.Map{Rows: []string{"#"}}
	for _, p := range []virus.Problem{{Map: blank, Rule: "NN"}, {Map: left, Rule: "NL"}} {
		p.Bursts, p.MaxMemory = 50_000, 64<<20
		for _, e := range allEngines() {
			if err := enginetest.CompareWalk(t.Context(), e, p); err != nil {
				t.Errorf("%s: %v", p.Rule, err)
			}
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	p := virus.Problem{Map: blank, Rule: "LNRU", Bursts: 10_000_000, MaxMemory: 20_000}
	for _, e := range virus.Engines() {
		_, err := e.Run(t.Context(), p)
		if want := "engine " + e.Name() + " does not support"; !errors.Is(err, errors.ErrUnsupported) ||
			!strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "memory limit of 20000 bytes") {
			t.Errorf("%s: got %v, want a refusal that names it and the limit", e.Name(), err)
		}
	}
}

func TestWalkMovesToSparserEngines(t *testing.T) {
	p := virus.Problem{Map: blank, Rule: "LLRLR", Bursts: 10}
	for limit, engine := range map[int64]string{0: "flat", 1000: "packed"} {
		p.MaxMemory = limit
		wantEngine(t, p, engine)
	}
	p = virus.Problem{Map: blank, Rule: "LR", Bursts: 10}
	for limit, engine := range map[int64]string{0: "tiled", 300: "packed"} {
		p.MaxMemory = limit
		wantEngine(t, p, engine)
	}
	wantEngine(t, virus.Problem{Map: blank, Rule: "LNRULNRULNRULNRUL", Bursts: 10, MaxMemory: 800}, "map")
}

func wantEngine(t *testing.T, p virus.Problem, engine string) {
	t.Helper()
	got, ran, err := virus.Walk(t.Context(), p)
	limit := p.MaxMemory
	p.MaxMemory = 0
	want, _ := virus.Reference().Run(t.Context(), p)
	if err != nil || ran != engine || got.Infections != want.Infections {
		t.Errorf("limit %d: %s found %d infections, %v; want %s and %d", limit, ran, got.Infections, err, engine,
			want.Infections)
	}
}

func TestMemoryFollowsTheWalkAndNotTheMap(t *testing.T) {
	rows := slices.Repeat([]string{"#", ".", "#"}, 100_001)
	p := virus.Problem{Map: virus.Map{Rows: rows, StartRow: len(rows) / 2}, Rule: "LNRU", Bursts: 5000}
	for _, e := range allEngines()[1:] {
		p.MaxMemory = 1_000_000
		got, err := e.Run(t.Context(), p)
		p.MaxMemory = 0
		want, _ := virus.Reference().Run(t.Context(), p)
		if err != nil || got.Infections != want.Infections || !maps.Equal(maps.Collect(got.Nodes), maps.Collect(want.Nodes)) {
			t.Errorf("%s: %d infections, %v; want %d and the same nodes", e.Name(), got.Infections, err, want.Infections)
		}
	}
}

func TestInvalidProblems(t *testing.T) {
	for want, p := range map[string]virus.Problem{
		"a rule is":      {Map: blank, Rule: "LXR"},
		"10^18":          {Map: blank, Rule: "LR", Bursts: virus.MaxBursts + 1},
		"not on the map": {Rule: "LR"},
		"row 2":          {Map: virus.Map{Rows: []string{"..", "."}}, Rule: "LR"},
		"row 1":          {Map: virus.Map{Rows: []string{".W."}}, Rule: "LR"},
	} {
		for _, e := range virus.Engines() {
			if _, err := e.Run(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %q", e.Name(), err, want)
			}
		}
	}
}

// Swapping L and R walks the mirror image. This holds an engine to a law, not
// to the reference.
func TestMirrorImage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rule := rapid.StringMatching("[LRNU]{2,6}").Draw(rt, "rule")
		p := virus.Problem{Map: blank, Rule: virus.Rule(rule), Bursts: rapid.Int64Range(0, 50_000).Draw(rt, "bursts")}
		walk, _, err := virus.Walk(t.Context(), p)
		p.Rule = virus.Rule(strings.NewReplacer("L", "R", "R", "L").Replace(rule))
		mirror, _, mirrorErr := virus.Walk(t.Context(), p)
		if err := errors.Join(err, mirrorErr); err != nil {
			rt.Fatal(err)
		}
		flipped := map[virus.Point]virus.State{}
		for at, state := range mirror.Nodes {
			flipped[virus.Point{X: -at.X, Y: at.Y}] = state
		}
		if walk.Infections != mirror.Infections || !maps.Equal(maps.Collect(walk.Nodes), flipped) {
			rt.Fatal("the walks are not mirror images")
		}
	})
}

func TestWatch(t *testing.T) {
	seen := map[int64]int64{}
	err := virus.Watch(t.Context(), virus.Problem{Map: virus.Example(), Rule: "LR", Bursts: 70}, 7,
		func(bursts int64, r virus.Result) error {
			seen[bursts] = r.Infections
			return nil
		})
	if err != nil || len(seen) != 11 || seen[0] != 0 || seen[7] != 5 || seen[70] != 41 {
		t.Errorf("infections by burst: %v, %v", seen, err)
	}
}

func FuzzEnginesAgree(f *testing.F) {
	f.Add("..#\n#..\n...", "LNRU", uint16(1000))
	f.Add("[.]#", "LLR", uint16(40000))
	f.Fuzz(func(t *testing.T, input, rule string, bursts uint16) {
		m, _, err := virus.Parse([]byte(input))
		p := virus.Problem{Map: m, Rule: virus.Rule(rule), Bursts: int64(bursts), MaxMemory: 8 << 20}
		if err != nil || p.Validate() != nil {
			t.Skip()
		}
		for _, e := range allEngines()[1:] {
			if err := enginetest.CompareWalk(t.Context(), e, p); err != nil && !errors.Is(err, errors.ErrUnsupported) {
				t.Fatal(err)
			}
		}
	})
}
