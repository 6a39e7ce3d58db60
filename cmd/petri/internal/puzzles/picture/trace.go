package picture

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/engines/virus"
)

// TraceWalk writes the grid around the carrier before the first burst and after
// every one, drawn as the puzzle draws it.
func TraceWalk(ctx context.Context, out io.Writer, p virus.Problem) error {
	// The puzzle's window is 9 by 8. It grows to show a map of the puzzle's size.
	const widest = 15
	m := p.Map
	reach := func(least, ofMap int) int64 { return int64(min(max(least, ofMap), widest)) }
	left, top := -reach(4, m.StartColumn), -reach(4, m.StartRow)
	width := reach(4, len(m.Rows[0])-1-m.StartColumn) - left + 1
	height := reach(3, len(m.Rows)-1-m.StartRow) - top + 1
	symbols := stateSymbols(p.Rule)

	return virus.Watch(ctx, p, 1, func(bursts int64, r virus.Result) error {
		// The window scrolls only when it must, and keeps a column for a bracket.
		left = max(min(left, r.Position.X-1), r.Position.X+2-width)
		top = max(min(top, r.Position.Y), r.Position.Y+1-height)
		row := append(bytes.Repeat([]byte(". "), int(width))[:2*width-1], '\n')
		drawing := bytes.Repeat(row, int(height))
		offset := func(at virus.Point) int64 { return 2 * ((at.Y-top)*width + at.X - left) }
		for at, state := range r.Nodes {
			if at.X >= left && at.X < left+width && at.Y >= top && at.Y < top+height {
				drawing[offset(at)] = symbols[state]
			}
		}
		drawing[offset(r.Position)-1], drawing[offset(r.Position)+1] = '[', ']'
		_, err := fmt.Fprintf(out, "After %s: at (%d, %d), facing %s, %s\n%s\n",
			human.Count(bursts, "burst"), r.Position.X, r.Position.Y, r.Heading, human.Count(r.Infections, "infection"), drawing)
		return err
	})
}

func stateSymbols(rule virus.Rule) []byte {
	symbols := []byte(".123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+*")
	if len(rule) == 4 {
		symbols = []byte(".W#F")
	}
	symbols[rule.Infected()] = '#'
	return symbols
}
