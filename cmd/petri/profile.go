package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/safefile"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

type profileFlags struct {
	simulationFlags
	walkFlags
	oneWalk       bool
	maxRounds     count
	mode, vs, dir string
	duration      time.Duration
}

func profileCommand() *cobra.Command {
	var f profileFlags
	cmd := &cobra.Command{
		Use:   "profile virus|combat [FILE]",
		Short: "Profile an engine and draw its flame graph",
		Long: `Profile an engine on both parts of an input, and write the .pprof file, folded stacks,
the hottest lines and a flame graph. The solve is repeated, and figures are per solve.`,
		Example: `  petri profile virus --engine flat
  petri profile combat --engine bitset --vs heap
  petri profile combat --engine sort --mode mem`,
		Args: cobra.MatchAll(cobra.RangeArgs(1, 2), puzzleArgument),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return puzzleNames, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			f.oneWalk = cmd.Flags().Changed("rule") || cmd.Flags().Changed("bursts")
			return f.limit(cmd.Context(), func(ctx context.Context) error { return f.run(ctx, bench.Puzzle(args[0]), args[1:]) })
		},
	}
	f.simulationFlags.register(cmd, bench.Virus, bench.Combat)
	f.walkFlags.register(cmd)
	cmd.Flags().Var(&f.maxRounds, "max-rounds", "profile so many rounds of one fight instead of both parts")
	cmd.Flags().StringVar(&f.mode, "mode", "cpu", "cpu or mem")
	cmd.Flags().StringVar(&f.vs, "vs", "", "draw the difference from this `engine`")
	cmd.Flags().StringVar(&f.dir, "out", "", "`folder` for the files (default: a new one in petri-runs)")
	cmd.Flags().DurationVar(&f.duration, "duration", 2*time.Second, "repeat the solve for this long")
	complete(cmd, "mode", "cpu", "mem")
	complete(cmd, "vs", engineNames(bench.Virus, bench.Combat)...)
	return cmd
}

func (f *profileFlags) check(puzzle bench.Puzzle) error {
	for _, name := range []string{f.engine, f.vs} {
		if err := checkChoice("engine", name, engineNames(puzzle)); name != "" && err != nil {
			return err
		}
	}
	if f.oneWalk && (puzzle != bench.Virus || f.bursts == 0) || f.maxRounds > 0 && puzzle != bench.Combat {
		return usagef("--rule and --bursts (at least 1) are for virus, and --max-rounds for combat")
	}
	return checkChoice("mode", f.mode, []string{"cpu", "mem"})
}

// workload also names the engine that would take it by default.
func (f *profileFlags) workload(ctx context.Context, puzzle bench.Puzzle, in input) (w bench.Workload, fastest string, err error) {
	w = bench.Workload{Puzzle: puzzle, Name: in.stem(), Input: in.data, Rounds: int64(f.maxRounds)}
	if puzzle == bench.Virus {
		p, err := f.problem(in)
		if err == nil && f.oneWalk {
			w.Rule, w.Bursts = p.Rule, p.Bursts
		} else if err == nil {
			err = in.blame(virus.Part1(p.Map).Validate())
		}
		if err == nil {
			_, fastest, err = virus.Walk(ctx, p)
		}
		return w, fastest, err
	}
	armies, err := parse(in, combat.Parse)
	if err == nil && w.Rounds > 0 {
		_, fastest, err = combat.Resolve(ctx, combat.Fight{Armies: armies, MaxRounds: w.Rounds})
	} else if err == nil {
		_, fastest, err = combat.MinBoost(ctx, combat.Search{Armies: armies, MaxBoost: combat.MaxValue})
	}
	return w, fastest, err
}

type profileResult struct {
	Profiles []engineProfile `json:"profiles"`
	Files    []string        `json:"files"`
}

type engineProfile struct {
	Engine   string          `json:"engine"`
	Mode     string          `json:"mode"`
	Solves   int             `json:"solves"`
	PerSolve float64         `json:"per_solve"` // CPU nanoseconds, or bytes
	Hottest  []flame.HotLine `json:"hottest"`
	stacks   flame.Stacks
	pprof    []byte
}

func (f *profileFlags) unit() flame.Unit {
	return map[string]flame.Unit{"cpu": flame.Nanoseconds, "mem": flame.Bytes}[f.mode]
}

func (f *profileFlags) run(ctx context.Context, puzzle bench.Puzzle, args []string) error {
	if err := f.check(puzzle); err != nil {
		return err
	}
	in, err := readOrExample(ctx, args, puzzle)
	if err != nil {
		return err
	}
	w, fastest, err := f.workload(ctx, puzzle, in)
	if err != nil {
		return err
	}
	engines := []string{cmp.Or(f.engine, fastest)}
	if f.vs == engines[0] {
		return usagef("--vs needs an engine other than %s", f.vs)
	} else if f.vs != "" {
		engines = append(engines, f.vs)
	}
	dir := cmp.Or(f.dir, newRunDir())
	if err := checkWritable(dir); err != nil {
		return err
	}
	want, _, err := w.Expect(ctx)
	if err != nil {
		return fmt.Errorf("the reference cannot answer this input, so nothing can be checked: %w", err)
	}
	var profiles []engineProfile
	for _, engine := range engines {
		notef("profiling %s", engine)
		p, err := f.take(ctx, sample.Request{Workload: w, Engine: engine, AtLeast: f.duration, Profile: f.mode}, want)
		if err != nil {
			return err
		}
		profiles = append(profiles, p)
	}
	return f.write(dir, w, profiles)
}

// take profiles in a fresh process, where no other work can leak in.
func (f *profileFlags) take(ctx context.Context, request sample.Request, want bench.Answer) (engineProfile, error) {
	self, err := os.Executable()
	if err != nil {
		return engineProfile{}, err
	}
	profile, solves, err := sample.TakeProfile(ctx, self, request, want)
	if err != nil {
		return engineProfile{}, err
	}
	if f.mode == "mem" {
		flame.KeepWork(profile)
	}
	stacks, err := flame.Fold(profile, f.unit(), solves)
	if err != nil {
		return engineProfile{}, err
	}
	if len(stacks) == 0 {
		return engineProfile{}, fmt.Errorf("the profile of %s is empty after %s; raise --duration", request.Engine, human.Count(solves, "solve"))
	}
	const fewSamples = 500 * time.Millisecond // at 100 a second
	if f.mode == "cpu" && stacks.Total()*float64(solves) < float64(fewSamples) {
		notef("warning: the profile has under 50 samples; raise --duration")
	}
	var pprof bytes.Buffer
	err = profile.Write(&pprof)
	return engineProfile{request.Engine, f.mode, solves, stacks.Total(), stacks.Hottest(12), stacks, pprof.Bytes()}, err
}

func (f *profileFlags) write(dir string, w bench.Workload, profiles []engineProfile) error {
	first, what := profiles[0], map[string]string{"cpu": "of CPU", "mem": "allocated"}[f.mode]
	graph := flame.Graph{Unit: f.unit(), Stacks: first.stacks, Name: first.Engine}
	label, costs := first.Engine, f.unit().Format(first.PerSolve)
	if len(profiles) == 2 {
		graph.Baseline, graph.BaselineName = profiles[1].stacks, f.vs
		label, costs = label+" vs "+f.vs, costs+" vs "+f.unit().Format(profiles[1].PerSolve)
	}
	graph.Title, graph.Subtitle = fmt.Sprintf("%s: %s, input %s", label, w.Puzzle, w.Name), fmt.Sprintf("%s %s a solve", costs, what)
	stem := unusedName(filepath.Join(dir, fmt.Sprint(w.Puzzle, "-", strings.ReplaceAll(label, " ", "-"), "-", f.mode)), ".svg")

	result, text := profileResult{Profiles: profiles}, ""
	var err error
	save := func(suffix string, data []byte) {
		result.Files, err = append(result.Files, stem+suffix), cmp.Or(err, safefile.Write(stem+suffix, data))
	}
	for _, p := range profiles {
		text += fmt.Sprintf("%s: %s %s a solve, over %s\n%s\n", p.Engine, f.unit().Format(p.PerSolve), what, human.Count(p.Solves, "solve"), flame.HotTable(p.Hottest, f.unit()))
		if len(profiles) == 1 {
			save(".pprof", p.pprof)
		} else {
			save("."+p.Engine+".pprof", p.pprof)
		}
	}
	save(".folded", first.stacks.Folded(graph.Baseline))
	save(".lines.txt", []byte(text))
	if save(".svg", graph.SVG()); err != nil {
		return err
	}
	return f.print(result, text+strings.Join(result.Files, "\n")+"\n")
}
