// Petri-solve prints both answers of a virus map or of combat armies. It has the engines
// and nothing of the lab, so it starts quickly, and shows how to use them as a library.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"example.com/petri/cmd/internal/input"
	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

func main() {
	path := "-"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if len(os.Args) > 2 || path != "-" && strings.HasPrefix(path, "-") {
		fmt.Fprintln(os.Stderr, "usage: petri-solve [FILE]\nIt answers both parts of FILE, or of standard input. petri solve has the options.")
		os.Exit(2)
	}
	err := run(path)
	if err != nil {
		fmt.Fprintln(os.Stderr, "petri-solve:", err)
		os.Exit(1)
	}
}

func run(path string) error {
	name, data, err := input.Read(path)
	if err != nil {
		return err
	}
	solve := solveVirus
	if combat.Recognize(data) {
		solve = solveCombat
	}
	answers, notes, err := solve(context.Background(), data)
	for _, note := range notes {
		fmt.Fprintf(os.Stderr, "petri-solve: %s: %s\n", name, note)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	_, err = fmt.Printf("part 1: %s\npart 2: %s\n", answers[0], answers[1])
	return err
}

func solveVirus(ctx context.Context, data []byte) (answers [2]string, notes []string, err error) {
	m, notes, err := virus.Parse(data)
	if err != nil {
		return answers, notes, err
	}
	for i, part := range []virus.Problem{virus.Part1(m), virus.Part2(m)} {
		result, _, err := virus.Walk(ctx, part)
		if err != nil {
			return answers, notes, err
		}
		answers[i] = fmt.Sprint(result.Infections)
	}
	return answers, notes, nil
}

func solveCombat(ctx context.Context, data []byte) (answers [2]string, notes []string, err error) {
	armies, notes, err := combat.Parse(data)
	if err != nil {
		return answers, notes, err
	}
	result, _, err := combat.MinBoost(ctx, combat.Search{Armies: armies, MaxBoost: combat.MaxValue})
	answers = [2]string{"none, the fight is a stalemate", "none, no boost up to the limit wins"}
	for i, outcome := range []combat.Outcome{result.Unboosted, result.Winning} {
		if units, won := outcome.Units(); won {
			answers[i] = fmt.Sprint(units)
		}
	}
	return answers, notes, err
}
