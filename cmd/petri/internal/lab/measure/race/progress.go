package race

import (
	"fmt"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Progress is how far some long work has got.
type Progress struct {
	Phase string
	// Done and Total count the phase's steps, if it has any.
	Done, Total int
	Detail      string
}

// shortTitle has only the last element of an import path.
func shortTitle(row *record.Row) string {
	return record.Abbreviations([]string{row.Package}).Replace(row.Title())
}

func (r *Race) ended() (count int) {
	for _, g := range r.Groups {
		if g.prepared && len(g.running) == 0 {
			count++
		}
	}
	return count
}

// progress gives counts and no time, since nobody knows how soon a row will settle.
func (r *Race) progress(next *Group) Progress {
	title := shortTitle(next.arms[0].Row)
	if live := r.live(); r.Rounds > 0 && len(live) > 0 {
		return Progress{Phase: "rounds", Done: live[0].taken, Total: r.Rounds, Detail: title}
	}
	p := Progress{Phase: "settled", Done: r.ended(), Total: len(r.Groups), Detail: title}
	if r.layouts > 0 {
		p.Detail = fmt.Sprintf("on layout %d, %s", r.layouts, title)
	}
	return p
}
