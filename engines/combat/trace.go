package combat

import (
	"bufio"
	"context"
	"fmt"
	"io"
)

// Trace runs f with the reference engine and writes every round in the format
// of the puzzle's first example, for comparing with another solver's.
func Trace(ctx context.Context, w io.Writer, f Fight) (Outcome, error) {
	if err := f.Validate(); err != nil {
		return Outcome{}, err
	}
	out := bufio.NewWriter(w)
	field := newBattlefield(f)
	for field.winner() == Undecided && (f.MaxRounds <= 0 || field.rounds < f.MaxRounds) {
		traceArmies(out, field)
		fmt.Fprintln(out)
		if err := field.chooseTargets(ctx); err != nil {
			return Outcome{}, err
		}
		if err := traceChoices(ctx, out, field); err != nil {
			return Outcome{}, err
		}
		fmt.Fprintln(out)
		field.attack()
		for _, g := range field.living {
			if g.killed >= 0 {
				fmt.Fprintf(out, "%s group %d attacks defending group %d, killing %s\n", g.side, g.number, g.target.number,
					countUnits(g.killed))
			}
		}
		if _, err := fmt.Fprintln(out); err != nil {
			return Outcome{}, err
		}
	}
	traceArmies(out, field)
	return field.outcome(), out.Flush()
}

func traceArmies(out io.Writer, field *battlefield) {
	for s, army := range field.armies {
		fmt.Fprintf(out, "%s:\n", side(s))
		remain := false
		for _, g := range army {
			if g.Units > 0 {
				remain = true
				fmt.Fprintf(out, "Group %d contains %s\n", g.number, countUnits(g.Units))
			}
		}
		if !remain {
			fmt.Fprintln(out, "No groups remain.")
		}
	}
}

// traceChoices lists the targets that were open to each group when it chose.
func traceChoices(ctx context.Context, out io.Writer, field *battlefield) error {
	taken := map[*fighter]bool{}
	for _, s := range []side{infection, immune} {
		for _, g := range field.living {
			if g.side != s {
				continue
			}
			for _, defender := range field.armies[s.enemy()] {
				if damage := g.damageTo(defender); damage > 0 && defender.Units > 0 && !taken[defender] {
					fmt.Fprintf(out, "%s group %d would deal defending group %d %d damage\n", s, g.number, defender.number, damage)
				}
			}
			taken[g.target] = true
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func countUnits(n int64) string {
	if n == 1 {
		return "1 unit"
	}
	return fmt.Sprintf("%d units", n)
}
