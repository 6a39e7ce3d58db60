package verify

import (
	"go/token"
	"maps"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle/results"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
)

// noteEvidence gives the account what the search has compared.
func (c *comparison) noteEvidence(result search.Result) {
	for i, s := range c.sides {
		for block, whole := range result.Checked[i] {
			statements := s.blocks[block].statements
			if !whole {
				statements = statements[:1]
			}
			c.credit(statements)
			c.calls.Ran(statements...)
			c.met = c.met || s.blocks[block].heat != search.Cold
		}
	}
	c.met = c.met || len(result.Differences) > 0
	c.blocked = c.blocked || result.Calls == 0 && c.plan.Targets != nil
	called := map[string]bool{}
	for i, t := range result.Tallies {
		f := c.plan.API.Functions[i]
		switch name := prog.PlainName(f.Label); {
		case t.Compared == 0 || called[name]:
		case f.IsOwn():
			called[name] = true
			c.Functions++
			if c.isChanged(name) {
				c.ChangedCalled = append(c.ChangedCalled, name)
			}
		case t.Unsteady == 0 && slices.Contains(c.plan.Data, f) && f.Results[0].IsPlain():
			c.account.Compared(c.New.Package, f.Name)
		}
	}
}

// noteSkipped says why the search has not compared the rest.
func (c *comparison) noteSkipped(result search.Result) {
	// Names lead nearly everywhere. A function that has often been called, and never got to the change, is taken not to.
	const often = 50
	skipped, aside := c.plan.API.Skipped, map[string]bool{}
	for i, t := range result.Tallies {
		f := c.plan.API.Functions[i]
		aside[f.Label] = t.Compared >= often && t.Warm == 0 && t.Walled == [2]int{}
		if reason := c.whySkipped(f, t); reason != "" && f.IsOwn() && result.Differences[f] == nil {
			skipped[f.Label] = reason
		}
	}
	for _, field := range result.Hidden {
		if strings.HasPrefix(field, "struct {") {
			field = "the field " + field[strings.LastIndex(field, ".")+1:] + " of an unnamed struct"
		}
		skipped[field] = "the old side does not repeat this, so all but it was compared"
	}
	for _, label := range slices.Sorted(maps.Keys(skipped)) {
		if c.plan.Wanted(label) && (c.named == nil || slices.Contains(c.named, label)) {
			leads := c.leadsToChange(label) && !aside[label]
			c.Skipped = append(c.Skipped, record.SkippedFunction{Package: c.Path, Function: label, Reason: skipped[label], LeadsToChange: leads})
			c.account.Excuse(c.New.Package, prog.PlainName(label), skipped[label])
			c.blocked = c.blocked || leads && skipped[label] != prog.OnlyNew
		}
	}
}

func (c *comparison) whySkipped(f *prog.Function, t search.Tally) string {
	switch {
	case t.Walled[prog.Old] > 0:
		return "it meets the wall: it reaches for a file, the network or another process"
	case t.Walled[prog.New] > 2: // a few may come of chance
		return "it meets the wall on the new side only: it now reaches for a file, the network or another process"
	case t.Unsteady > 0:
		return results.ErrUnsteady.Error()
	case t.Died[prog.Old] > t.Compared/10:
		return "it often hangs or crashes on the old side too"
	case t.Died[prog.New] > t.Compared/10:
		return "it often takes too long on the new side, though petri could not show that it hangs"
	case t.Distrusted:
		return "its values make the old side fault, so it seems to have preconditions"
	case t.Compared == 0 && c.isChanged(f.Label) && token.IsExported(f.Label) && slices.Contains(c.plan.Targets, f):
		return "no program got as far as calling it"
	}
	return ""
}
