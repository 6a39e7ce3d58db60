package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/engines"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

func enginesCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:     "engines",
		Short:   "List the engines and the idea of each",
		Example: "  petri engines --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all := listEngines(bench.Virus, bench.Combat)
			cells := human.Table{{"puzzle", "engine", "idea"}}
			for _, e := range all {
				cells = append(cells, []string{string(e.Puzzle), e.Name, e.Idea})
			}
			return out.print(all, cells.String())
		},
	}
	out.register(cmd)
	return cmd
}

type engineInfo struct {
	Puzzle    bench.Puzzle `json:"puzzle"`
	Name      string       `json:"name"`
	Idea      string       `json:"idea"`
	Reference bool         `json:"reference"`
}

func listEngines(puzzles ...bench.Puzzle) []engineInfo {
	all := slices.Concat(describe(bench.Virus, virus.Engines()), describe(bench.Combat, combat.Engines()))
	return slices.DeleteFunc(all, func(e engineInfo) bool { return !slices.Contains(puzzles, e.Puzzle) })
}

func describe[P, R any](puzzle bench.Puzzle, ladder []engines.Engine[P, R]) (infos []engineInfo) {
	for rung, e := range ladder {
		info := engineInfo{Puzzle: puzzle, Name: e.Name(), Reference: rung == 0}
		if teacher, ok := e.(interface{ Idea() string }); ok {
			info.Idea = teacher.Idea()
		}
		infos = append(infos, info)
	}
	return infos
}

func engineNames(puzzles ...bench.Puzzle) (names []string) {
	for _, e := range listEngines(puzzles...) {
		names = append(names, e.Name)
	}
	return names
}

func findEngine[P, R any](ladder []engines.Engine[P, R], name string) (engines.Engine[P, R], error) {
	var names []string
	for _, e := range ladder {
		if names = append(names, e.Name()); e.Name() == name {
			return e, nil
		}
	}
	return nil, checkChoice("engine", name, names)
}

// A runner solves a problem and names the engine that did.
type runner[P, R any] func(context.Context, P) (R, string, error)

// chooseRunner returns the engine that the user named, which never hands over
// to another, or else the default.
func chooseRunner[P, R any](ladder []engines.Engine[P, R], name string, fastest runner[P, R]) (runner[P, R], error) {
	if name == "" {
		return fastest, nil
	}
	e, err := findEngine(ladder, name)
	return func(ctx context.Context, problem P) (R, string, error) {
		result, err := e.Run(ctx, problem)
		return result, name, err
	}, err
}

func chooseSearch(name string) (runner[combat.Search, combat.SearchResult], error) {
	var searchers []engines.Engine[combat.Search, combat.SearchResult]
	for _, e := range combat.Engines() {
		searchers = append(searchers, combat.Searcher(e))
	}
	return chooseRunner(searchers, name, combat.MinBoost)
}
