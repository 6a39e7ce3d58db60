package race

import (
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A race is a sequential test: how long it goes on depends on its samples so far. It does not judge those itself.
// At each look it writes them into a group's rows, and the group's stopping rule reads them there, as it would in a result file.

// A Rule says when a group has had enough samples.
type Rule interface {
	// Open returns the rows whose contrasts need more than so many blocks. It is
	// asked at the plan's looks, and once before them.
	Open(blocks int) []*record.Row
}

// A Gate is the rule of a group whose first row is gated against its last. Only those two are
// then checked: in a line of commits, a check of each would fail some by chance.
type Gate interface {
	Rule
	// Proof says how far their runs alone bear their duets out.
	Proof(old, new *record.Row) stats.Finding
	// News is a line on a change, or "". It is asked when the group stops while others go on.
	News() string
}

// gate is nil unless the group's rule is one.
func (g *Group) gate() Gate {
	gate, _ := g.Rule.(Gate)
	return gate
}
