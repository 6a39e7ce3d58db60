package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/puzzles"
	"example.com/petri/cmd/petri/internal/puzzles/picture"
	"example.com/petri/engines/virus"
)

type virusFlags struct {
	simulationFlags
	walkFlags
	maxMemory byteSize
	trace     bool
	image     string
}

// walkFlags choose a walk other than part 2.
type walkFlags struct {
	rule   string
	bursts count
}

func (f *walkFlags) register(cmd *cobra.Command) {
	part2 := virus.Part2(virus.Map{})
	f.bursts = count(part2.Bursts)
	cmd.Flags().StringVar(&f.rule, "rule", string(part2.Rule),
		"a letter per state: L left, R right, N no turn, U reverse; part 1 is LR")
	cmd.Flags().Var(&f.bursts, "bursts", "length of the walk, up to 1e18")
}

func (f walkFlags) problem(in puzzles.Input) (virus.Problem, error) {
	p := virus.Problem{Rule: virus.Rule(strings.ToUpper(f.rule)), Bursts: int64(f.bursts)}
	if err := p.Rule.Validate(); err != nil {
		return p, usageError{err}
	}
	err := f.bursts.atMost("bursts", virus.MaxBursts, "10^18")
	if err == nil {
		p.Map, err = puzzles.Parse(in, virus.Parse)
	}
	if err != nil {
		return p, err
	}
	return p, in.Blame(p.Validate())
}

func virusCommand() *cobra.Command {
	f := virusFlags{maxMemory: virus.DefaultMaxMemory}
	cmd := &cobra.Command{
		Use:   "virus [FILE]",
		Short: "Run one walk of the Sporifica Virus; the default is part 2",
		Example: `  petri virus --rule LR --bursts 1e18
  petri virus --bursts 7 --trace
  petri virus --bursts 1e6 --image grid.png`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.limit(cmd.Context(), func(ctx context.Context) error { return f.run(ctx, args) })
		},
	}
	f.simulationFlags.register(cmd, puzzles.Virus)
	f.walkFlags.register(cmd)
	cmd.Flags().Var(&f.maxMemory, "max-memory", "limit on the grid")
	cmd.Flags().BoolVar(&f.trace, "trace", false, "draw the grid around the carrier after every burst")
	cmd.Flags().StringVar(&f.image, "image", "", "write the final grid (.png) or its growth (.gif) to this `file`")
	cmd.MarkFlagsMutuallyExclusive("trace", "json")
	return cmd
}

type walkResult struct {
	Rule       virus.Rule    `json:"rule"`
	Bursts     int64         `json:"bursts"`
	Infections int64         `json:"infections"`
	X          int64         `json:"x"`
	Y          int64         `json:"y"`
	Heading    string        `json:"heading"`
	Marked     int64         `json:"marked"`
	Highway    *highway      `json:"highway"`
	Engine     string        `json:"engine"`
	Elapsed    time.Duration `json:"elapsed_ns"`
}

type highway struct {
	Period  int64 `json:"period"`
	DriftX  int64 `json:"drift_x"`
	DriftY  int64 `json:"drift_y"`
	Stepped int64 `json:"stepped"`
	Start   int64 `json:"start"`
}

func (f virusFlags) run(ctx context.Context, args []string) error {
	format, err := imageFormat(f.image, ".png", ".gif")
	if err := cmp.Or(f.checkEngine(puzzles.Virus), err); err != nil {
		return err
	}
	in, err := puzzles.Virus.ReadOrExample(args, notef)
	if err != nil {
		return err
	}
	start := child.StartStopwatch()
	p, err := f.problem(in)
	if err != nil {
		return err
	}
	p.MaxMemory = int64(f.maxMemory)
	if f.trace {
		out := bufio.NewWriter(os.Stdout)
		if err := cmp.Or(picture.TraceWalk(ctx, out, p), out.Flush()); err != nil {
			return err
		}
		start = child.StartStopwatch()
	}

	watched, stop := showProgress(ctx, "bursts", p.Bursts)
	r, engine, err := puzzles.Walker(f.engine)(watched, p)
	elapsed := start.Elapsed()
	stop()
	if err != nil {
		return err
	}
	result := walkResult{p.Rule, p.Bursts, r.Infections, r.Position.X, r.Position.Y, r.Heading.String(), r.Marked, nil,
		engine, elapsed}
	if h := r.Highway; h != nil {
		result.Highway = &highway{h.Period, h.Drift.X, h.Drift.Y, h.Stepped, h.Start}
	}
	if err := f.printAfterTrace(f.trace, result, result.text()); err != nil || f.image == "" {
		return err
	}
	return drawWalk(ctx, p, r, f.image, format)
}

func (r walkResult) text() string {
	text := fmt.Sprintf("%s for %s, by %s in %s\ninfections: %d\nmarked nodes: %d\ncarrier: (%d, %d), facing %s\n",
		r.Rule, human.Count(r.Bursts, "burst"), r.Engine, human.Time(float64(r.Elapsed)),
		r.Infections, r.Marked, r.X, r.Y, r.Heading)
	if h := r.Highway; h != nil {
		text += fmt.Sprintf("highway: period %d from burst %d, drift (%d, %d); jumped after %d bursts\n",
			h.Period, h.Start, h.DriftX, h.DriftY, h.Stepped)
	}
	return text
}

func drawWalk(ctx context.Context, p virus.Problem, r virus.Result, path, format string) (err error) {
	if h := r.Highway; h != nil {
		notef("the picture shows the %d bursts before the highway jump", h.Stepped)
		p.Bursts = h.Stepped
	}
	ctx, stop := showProgress(ctx, "bursts drawn", p.Bursts)
	defer stop()
	if r.Highway != nil {
		r, _, err = virus.Walk(ctx, p)
		if err != nil {
			return err
		}
	}
	var image []byte
	if format == ".gif" {
		image, err = picture.GrowthGIF(ctx, p, r)
	} else {
		image, err = picture.GridPNG(p, r)
	}
	if err != nil {
		return err
	}
	return disk.Write(path, image)
}
