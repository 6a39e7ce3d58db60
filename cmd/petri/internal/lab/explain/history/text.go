package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/causes"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Label names the row, and any unit but time.
func (c Change) Label() string { return record.Label(c.Name, c.Unit) }

// Figures are the estimate and its interval.
func (c Change) Figures() string { return strings.TrimSuffix(c.Size()+", "+c.Span(), ", ") }

func title(c revision.Commit) string { return c.Revision().Name + " " + human.Shorten(c.Subject, 72) }

func (r Range) String() string { return fmt.Sprintf("%.7s..%.7s", r.From, r.To) }

func (h *History) abbreviations() *strings.Replacer {
	var packages []string
	for _, s := range h.Series {
		packages = append(packages, s.ID.Package)
	}
	return record.Abbreviations(packages)
}

// Sections leave out those that would be empty. The steps come first.
func (h *History) Sections() []human.Section {
	short := h.abbreviations().Replace
	steps := human.Table{{"benchmark", "change", "interval", "verdict", "commit", "or one of"}}
	for _, s := range h.Steps {
		var others []string
		for _, hash := range s.Candidates[:max(0, len(s.Candidates)-1)] {
			others = append(others, fmt.Sprintf("%.7s", hash))
		}
		steps = append(steps, []string{short(s.Label()), s.Size(), s.Span(), string(s.Verdict), title(s.Commit), human.Names(others)})
	}
	drifts := human.Table{{"benchmark", "change", "interval", "verdict", "commits"}}
	for _, d := range h.Drifts {
		drifts = append(drifts, []string{short(d.Label()), d.Size(), d.Span(), string(d.Verdict), d.Range.String()})
	}
	totals := human.Table{{"benchmark", "change", "interval", "verdict", "commits", "note"}}
	for _, t := range h.Totals {
		verdict, note := string(t.Verdict), t.Shorter
		if t.Verdict == judge.Unclear && t.Cleared {
			verdict = "not worse"
		}
		if t.OwnSourceChanged {
			note = strings.TrimSuffix("its own source differs at the two ends; "+note, "; ")
		}
		totals = append(totals, []string{short(t.Label()), t.Size(), cmp.Or(t.Bound, t.Span()), verdict, t.Range.String(), note})
	}
	failures := human.Table{{"commit", "benchmark", "why"}}
	for _, f := range h.PassedOver {
		failures = append(failures, []string{title(f.Commit), short(f.Name), f.Reason})
	}
	sections := []human.Section{
		{Title: "Steps", Table: steps.Trimmed()},
		{Title: "Drift, which no one commit accounts for", Table: drifts.Trimmed()},
		{Title: "Over the whole range", Table: totals.Trimmed()},
		{Title: "Changes to the benchmarks themselves, for which the code is not blamed", Table: h.markCells()},
		{Title: "Passed over", Table: failures.Trimmed()},
	}
	return slices.DeleteFunc(sections, func(s human.Section) bool { return len(s.Table) < 2 })
}

// markCells join the rows to which one commit did the same.
func (h *History) markCells() human.Table {
	cells := human.Table{{"commit", "event", "benchmarks"}}
	short := h.abbreviations().Replace
	type key struct {
		hash  string
		event Event
	}
	names := map[key][]string{}
	for _, m := range h.Marks {
		name := short(m.Name)
		if m.Change != nil {
			name += " (" + human.Change(*m.Change) + ")"
		}
		names[key{m.Hash, m.Event}] = append(names[key{m.Hash, m.Event}], name)
	}
	for _, m := range h.Marks {
		if list := names[key{m.Hash, m.Event}]; list != nil {
			cells = append(cells, []string{title(m.Commit), string(m.Event), human.Names(list)})
			delete(names, key{m.Hash, m.Event})
		}
	}
	return cells
}

// Scope says what was searched.
func (h *History) Scope() string {
	whole := Range{h.Commits[0].Hash, h.Commits[len(h.Commits)-1].Hash}
	return fmt.Sprintf("%s since %s (%s), at a threshold of %g%%",
		human.Count(len(h.Commits)-1, "commit"), h.Since, whole, h.Policy.Threshold)
}

// Summary is the whole finding in one line.
func (h *History) Summary() string {
	text := fmt.Sprintf("%s in %s", human.Count(len(h.Steps), "step"), human.Count(len(h.Series), "row"))
	short := h.abbreviations().Replace
	var steps, drifts []string
	for _, s := range h.Steps {
		steps = append(steps, fmt.Sprintf("%s %s at %.7s", short(s.Label()), s.Size(), s.Hash))
	}
	for _, d := range h.Drifts {
		drifts = append(drifts, short(d.Label())+" "+d.Size())
	}
	if steps != nil {
		text += ": " + human.Names(steps)
	}
	if drifts != nil {
		text += "; drift: " + human.Names(drifts)
	}
	if h.Progress != nil {
		text = "unfinished; so far " + text + "; to go on, run the same command with --out " + h.Out
	}
	return text
}

// limit says what the search could have missed, or is "".
func (h *History) limit() string {
	if h.WidestGap < 2 {
		return ""
	}
	return fmt.Sprintf("The widest gap between measured commits is %d commits that touch these packages; "+
		"a change that is undone within one gap goes unseen.", h.WidestGap)
}

// Document has the tables, and then why each step came about.
func (h *History) Document() human.Document {
	short := h.abbreviations().Replace
	d := human.Document{
		Summary: h.Summary(), Conditions: []string{h.Scope(), h.Setup.Describe(false)}, Command: h.Setup.Command,
		Sections: h.Sections(), Fitted: true,
	}
	for _, warning := range h.Warnings {
		d.Warnings = append(d.Warnings, short(warning))
	}
	for _, s := range h.Steps {
		if s.Why != nil {
			e := &record.Explanation{Findings: s.Why, Failure: s.WhyFailure, Search: s.WhySearch, Command: s.Profile, Graph: s.Graph}
			d.Sections = append(d.Sections, causes.Section(fmt.Sprintf("%s %s at %s, per operation:", short(s.Label()), s.Size(), title(s.Commit)), e))
		}
	}
	d.Sections = append(d.Sections, human.Section{Text: h.limit()})
	return d
}
