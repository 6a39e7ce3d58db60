package why

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// isRun reports whether the row was counted to run a part, or the declaration that it is in.
func (x *explaining) isRun(p *change.Hunk) (itself, declaration bool) {
	for _, line := range x.evidence.Work {
		if line.New > 0 && !line.Gone {
			itself = itself || p.Holds(line.File, line.Number)
			declaration = declaration || p.Near(line.File, line.Number)
		}
	}
	return itself, declaration
}

// isBystander reports whether a part only supports another, which is undone more easily, or is test code beside a written benchmark.
func (x *explaining) isBystander(p *change.Hunk) bool {
	return p.Kind == change.Support || x.Written && strings.HasSuffix(p.File, "_test.go")
}

// The suspicion of a part goes by whether the row runs it. That of a finding comes on top, divided by the finding's rank.
const (
	runWeight, besideRunWeight, dataWeight, unrunWeight, bystanderWeight = 3, 2, 1, 0.1, 0.01
	findingWeight, besideFindingWeight                                   = 20, 4
)

// newHalving puts the parts in order, by the profiles' findings and by what the row runs.
func (x *explaining) newHalving(findings []record.Finding) *halving {
	h := &halving{parts: slices.Clone(x.bench.Hunks), suspicion: map[*change.Hunk]float64{}, try: x.try}
	for _, p := range h.parts {
		itself, declaration := x.isRun(p)
		switch {
		case x.isBystander(p):
			h.suspicion[p] = bystanderWeight
			continue
		case itself:
			h.suspicion[p] = runWeight
		case p.Kind == change.Data && !declaration:
			h.suspicion[p] = dataWeight
		case declaration || x.evidence.Work == nil:
			h.suspicion[p] = besideRunWeight
		default:
			h.suspicion[p] = unrunWeight
		}
		for rank, f := range findings {
			if p.Holds(f.File, f.Line) {
				h.suspicion[p] += findingWeight / float64(1+rank)
			} else if p.Near(f.File, f.Line) {
				h.suspicion[p] += besideFindingWeight / float64(1+rank)
			}
		}
	}
	slices.SortStableFunc(h.parts, func(a, b *change.Hunk) int { return cmp.Compare(h.suspicion[b], h.suspicion[a]) })
	return h
}

// prove puts a cause before the explanation's findings, or else says how far the search got.
func (x *explaining) prove(ctx context.Context, e *record.Explanation) (c cause) {
	h := x.newHalving(e.Findings)
	candidates := slices.DeleteFunc(slices.Clone(h.parts), x.isBystander)
	var err error
	isAll := len(candidates) == 1 && x.bench.IsWhole()
	switch {
	case len(candidates) == 0:
		e.Search = "No part of the diff can be undone by itself, so the cause lies in how the two sides are built or run."
		return c
	case isAll:
		c = cause{members: []trial{{undone: h.parts, share: 1}}, share: 1}
	default:
		c, err = h.find(ctx)
	}
	if c.members != nil {
		x.putFirst(c, h, e)
		e.Search = fmt.Sprintf("Found by %s on the %s of the change.", human.Count(x.raced, "experiment"), human.Count(len(h.parts), "part"))
		if isAll {
			e.Search = ""
		}
		return c
	}
	e.Search = x.describeFailure(ctx, h, err)
	e.Findings = append(e.Findings, x.unproved(h)...)
	return c
}

func (x *explaining) describeFailure(ctx context.Context, h *halving, err error) string {
	parts := human.Count(len(h.parts), "part")
	switch {
	case ctx.Err() != nil:
		return fmt.Sprintf("No cause is proved: time ran out after %s, with %d of the change's %s left; --why-budget gives more.",
			human.Count(x.raced, "experiment"), len(h.left), parts)
	case err != nil:
		return "No cause is proved, since no experiment could be made: " + firstWords(err)
	case x.raced == 0 || len(h.parts) == 1 && x.bench.complaint != "":
		return "No cause is proved, since no part of the change builds and works without the rest: " + child.Quote("", "%s", x.bench.complaint)
	}
	return fmt.Sprintf("No cause is proved: in %s, no few of the change's %s gave most of it back.", human.Count(x.raced, "experiment"), parts)
}

// unproved lists the changed lines that the row runs or, if it runs none, the likeliest others.
func (x *explaining) unproved(h *halving) (findings []record.Finding) {
	const mostListed = 5
	parts := slices.Clone(h.left)
	detail := "has changed, and the row runs it (unproved)"
	if run := slices.DeleteFunc(slices.Clone(parts), func(p *change.Hunk) bool { itself, _ := x.isRun(p); return !itself }); len(run) > 0 {
		parts = run
	} else if len(parts) > 2*mostListed { // any few of them would be chance
		return nil
	} else {
		detail = "has changed (unproved)"
	}
	for _, p := range parts[:min(len(parts), mostListed)] {
		f := x.findingAt(p, nil)
		f.Kind, f.Unproved, f.Detail = record.Changed, true, detail
		findings = append(findings, f)
	}
	return findings
}

// findingAt points at the part's line that other findings do, or else at its first with code.
func (x *explaining) findingAt(p *change.Hunk, others []record.Finding) record.Finding {
	const mostQuoted = 4
	at := max(0, slices.IndexFunc(p.New, func(line string) bool { return line != "" && !strings.HasPrefix(line, "//") }))
	if i := slices.IndexFunc(others, func(f record.Finding) bool { return !f.Removed && p.Holds(f.File, f.Line) }); i >= 0 && p.New != nil {
		at = others[i].Line - p.Line
	}
	quote := func(lines []string) string {
		var kept []string
		for _, line := range lines {
			if line != "" && !strings.HasPrefix(line, "// ") && len(kept) < mostQuoted {
				kept = append(kept, human.Shorten(line, 120))
			}
		}
		return strings.Join(kept, "\n")
	}
	m := x.row.Lead()
	return record.Finding{
		Kind: record.Edit, File: p.File, Line: p.Line + at, Function: p.Function, Source: quote(p.New[at:]), OldSource: quote(p.Old),
		Old: m.Old, New: m.New, Unit: m.Unit,
	}
}

// putFirst has the cause's members lead, and the findings inside it follow.
func (x *explaining) putFirst(c cause, h *halving, e *record.Explanation) {
	var edits, inside, outside []record.Finding
	for _, t := range c.members {
		// Of parts that only build together, the likeliest stands for all.
		lead := slices.MaxFunc(t.undone, func(a, b *change.Hunk) int { return cmp.Compare(h.suspicion[a], h.suspicion[b]) })
		if len(c.members) > 1 {
			lead = t.undone[0]
		}
		f := x.findingAt(lead, e.Findings)
		if !math.IsNaN(t.share) {
			f.Recovered = new(math.Round(100 * t.share))
		}
		f.Detail = x.describeCause(c, t, lead)
		edits = append(edits, f)
	}
	for _, f := range e.Findings {
		isInside := slices.ContainsFunc(c.members, func(t trial) bool {
			return slices.ContainsFunc(t.undone, func(p *change.Hunk) bool { return p.Holds(f.File, f.Line) })
		})
		if isInside {
			inside = append(inside, f)
		} else {
			outside = append(outside, f)
		}
	}
	e.Findings = slices.Concat(edits, inside, outside)
}

func (x *explaining) describeCause(c cause, t trial, lead *change.Hunk) string {
	undoing := "undoing it"
	var places []string
	for _, p := range t.undone {
		if p != lead && !x.isBystander(p) {
			places = human.Union(places, fmt.Sprint(p.File, ":", p.Line))
		}
	}
	if places != nil {
		undoing += " with " + human.Names(places) + ", without which it does not build,"
	}
	others := human.Count(len(c.members)-1, "other edit")
	switch {
	case len(t.undone) == len(x.bench.Hunks) && places == nil && x.bench.IsWhole():
		return "is the cause, since nothing else that the row can reach has changed"
	case len(c.members) == 1:
		return fmt.Sprintf("is the cause: %s %s", undoing, x.givesBack(t.share))
	case c.either:
		return fmt.Sprintf("is the cause only together with %s: %s %s", others, undoing, x.givesBack(t.share))
	case math.IsNaN(t.share):
		return fmt.Sprintf("shares the cause with %s: undoing them all %s", others, x.givesBack(c.share))
	}
	return fmt.Sprintf("shares the cause with %s: %s %s, and undoing them all %.0f%%", others, undoing, x.givesBack(t.share), 100*c.share)
}

func (x *explaining) givesBack(share float64) string {
	if x.evidence.Gain {
		return fmt.Sprintf("takes away %.0f%% of the gain", 100*share)
	}
	return fmt.Sprintf("gives back %.0f%% of the loss", 100*share)
}

// follow explains the row by another's cause, if undoing that gives this one's loss back too.
func (x *explaining) follow(ctx context.Context, leader *explaining) *record.Explanation {
	if leader.bench != x.bench || leader.cause.members == nil {
		return nil
	}
	var parts []*change.Hunk
	for _, t := range leader.cause.members {
		parts = human.Union(parts, t.undone...)
	}
	t, err := x.try(ctx, parts)
	if err != nil || t.share < most {
		return nil
	}
	e := &record.Explanation{SameAs: leader.row.Name, Command: x.command()}
	for _, f := range leader.row.Samples[1].Why.Findings[:len(leader.cause.members)] {
		m := x.row.Lead()
		f.Old, f.New, f.Unit, f.Recovered = m.Old, m.New, m.Unit, new(math.Round(100*t.share))
		f.Detail = fmt.Sprintf("is the cause here as in %s: undoing that %s", leader.row.Name, x.givesBack(t.share))
		e.Findings = append(e.Findings, f)
	}
	return e
}
