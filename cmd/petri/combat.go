package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/petri/cmd/petri/internal/lab/render/chart"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/puzzles"
	"example.com/petri/cmd/petri/internal/puzzles/picture"
	"example.com/petri/engines/combat"
)

type combatFlags struct {
	simulationFlags
	boost, maxBoost, maxRounds count
	minBoost, trace            bool
	image                      string
}

func combatCommand() *cobra.Command {
	f := combatFlags{maxBoost: combat.MaxValue}
	cmd := &cobra.Command{
		Use:   "combat [FILE]",
		Short: "Run one fight of the Immune System Simulator, or find the smallest winning boost",
		Example: `  petri combat --min-boost
  petri combat --boost 1570 --trace
  petri combat --image fight.svg`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("max-boost") && !f.minBoost {
				return usagef("--max-boost limits the search, so it needs --min-boost")
			}
			return f.limit(cmd.Context(), func(ctx context.Context) error { return f.run(ctx, args) })
		},
	}
	f.register(cmd, puzzles.Combat)
	cmd.Flags().Var(&f.boost, "boost", "add this to the immune system's damage")
	cmd.Flags().BoolVar(&f.minBoost, "min-boost", false, "find the smallest boost with which the immune system wins")
	cmd.Flags().Var(&f.maxBoost, "max-boost", "largest boost for --min-boost to try")
	cmd.Flags().Var(&f.maxRounds, "max-rounds", "stop the fight after so many rounds; 0 is no limit")
	cmd.Flags().BoolVar(&f.trace, "trace", false, "print every round as the puzzle's example does")
	cmd.Flags().StringVar(&f.image, "image", "", "chart the fight, or the search, in this .svg or .png `file`")
	cmd.MarkFlagsMutuallyExclusive("boost", "min-boost")
	cmd.MarkFlagsMutuallyExclusive("max-rounds", "min-boost")
	cmd.MarkFlagsMutuallyExclusive("trace", "json")
	return cmd
}

// A fightResult has nulls for the fight when a search finds none to show.
type fightResult struct {
	Winner         *combat.Winner `json:"winner"`
	Units          *int64         `json:"units"`
	ImmuneUnits    *int64         `json:"immune_units"`
	InfectionUnits *int64         `json:"infection_units"`
	Rounds         *int64         `json:"rounds"`
	Boost          *int64         `json:"boost"`
	Proved         *bool          `json:"proved,omitempty"`
	Engine         string         `json:"engine"`
	Elapsed        time.Duration  `json:"elapsed_ns"`
}

func (f combatFlags) run(ctx context.Context, args []string) error {
	format, err := imageFormat(f.image, ".svg", ".png")
	err = cmp.Or(f.checkEngine(puzzles.Combat), err,
		f.boost.atMost("boost", combat.MaxValue, "10^9"), f.maxBoost.atMost("max-boost", combat.MaxValue, "10^9"))
	if err != nil {
		return err
	}
	in, err := puzzles.Combat.ReadOrExample(args, notef)
	if err != nil {
		return err
	}
	start := child.StartStopwatch()
	armies, err := puzzles.Parse(in, combat.Parse)
	if err != nil {
		return err
	}

	fight := combat.Fight{Armies: armies, Boost: int64(f.boost), MaxRounds: int64(f.maxRounds)}
	search := combat.Search{Armies: armies, MaxBoost: int64(f.maxBoost)}
	var result fightResult
	var outcome combat.Outcome
	var found combat.SearchResult
	if f.trace && !f.minBoost { // first, since a fight too long to finish can still be read
		if _, err := combat.Trace(ctx, os.Stdout, fight); err != nil {
			return err
		}
		start = child.StartStopwatch()
	}
	watched, stop := showProgress(ctx, "rounds", 0)
	if f.minBoost {
		found, result.Engine, err = puzzles.Searcher(f.engine)(watched, search)
		outcome, fight.Boost, result.Proved = found.Winning, found.Boost, &found.Proved
	} else {
		outcome, result.Engine, err = puzzles.Fighter(f.engine)(watched, fight)
	}
	result.Elapsed = start.Elapsed()
	stop()
	if err != nil {
		return err
	}
	if f.trace && found.Found {
		if _, err := combat.Trace(ctx, os.Stdout, fight); err != nil {
			return err
		}
	}
	if found.Found || !f.minBoost {
		immune, infection := outcome.Survivors()
		result.Winner, result.Units, result.Rounds = &outcome.Winner, puzzles.Optional(outcome.Units()), &outcome.Rounds
		result.ImmuneUnits, result.InfectionUnits, result.Boost = &immune, &infection, &fight.Boost
	}
	if err := f.printAfterTrace(f.trace, result, result.text(search.MaxBoost)); err != nil || f.image == "" {
		return err
	}

	return writeChart(ctx, f.image, format, func(ctx context.Context) (chart.Chart, error) {
		if f.minBoost {
			return picture.Search(ctx, search, found)
		}
		return picture.Fight(ctx, fight, outcome.Rounds)
	})
}

func writeChart(ctx context.Context, path, format string, draw func(context.Context) (chart.Chart, error)) error {
	ctx, stop := showProgress(ctx, "rounds drawn", 0)
	defer stop()
	c, err := draw(ctx)
	if err != nil {
		return err
	} else if format == ".png" {
		return disk.Write(path, c.PNG())
	}
	return disk.Write(path, c.SVG())
}

func (r fightResult) text(maxBoost int64) string {
	by := fmt.Sprintf("by %s in %s", r.Engine, human.Time(float64(r.Elapsed)))
	if r.Boost == nil {
		return fmt.Sprintf("searched %s\n%s\n", by, puzzles.NoWin(*r.Proved, maxBoost))
	}
	text := fmt.Sprintf("boost %d, fought %s\n", *r.Boost, by)
	if r.Proved != nil {
		text = fmt.Sprintf("the smallest winning boost is %d, found %s\n", *r.Boost, by)
	}
	rounds := human.Count(*r.Rounds, "round")
	if r.Units == nil {
		return text + fmt.Sprintf("%s after %s: the immune system has %s, the infection %d\n", *r.Winner, rounds,
			human.Count(*r.ImmuneUnits, "unit"), *r.InfectionUnits)
	}
	winner := map[combat.Winner]string{combat.ImmuneWins: "immune system", combat.InfectionWins: "infection"}[*r.Winner]
	return text + fmt.Sprintf("the %s wins after %s with %s\n", winner, rounds, human.Count(*r.Units, "unit"))
}
