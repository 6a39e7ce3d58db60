package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/result"
	"example.com/petri/cmd/petri/internal/lab/revision"
)

// Label names the row, and any unit but time.
func (c Change) Label() string { return strings.TrimSuffix(c.Name+" "+c.Unit, " "+record.Time) }

// Size is the estimate.
func (c Change) Size() string {
	if c.Change == nil {
		return "from 0"
	}
	return human.Change(*c.Change)
}

func (c Change) interval() string {
	if c.Low == nil || c.High == nil {
		return ""
	}
	return human.Change(*c.Low) + " to " + human.Change(*c.High)
}

// Figures are the estimate and its interval.
func (c Change) Figures() string { return strings.TrimSuffix(c.Size()+", "+c.interval(), ", ") }

func title(c revision.Commit) string { return c.Revision().Name + " " + human.Shorten(c.Subject, 72) }

func (r Range) String() string { return fmt.Sprintf("%.7s..%.7s", r.From, r.To) }

// Title says what the step is of, and where.
func (s Step) Title() string { return fmt.Sprintf("%s %s at %s", s.Label(), s.Size(), title(s.Commit)) }

// A Section is a table of the history, as a terminal or a page shows it.
type Section struct {
	Title string
	Cells human.Table
}

// Sections leave out those that would be empty. The steps come first.
func (h *History) Sections() []Section {
	steps := human.Table{{"benchmark", "change", "interval", "verdict", "commit", "or one of"}}
	for _, s := range h.Steps {
		var others []string
		for _, hash := range s.Candidates[:max(0, len(s.Candidates)-1)] {
			others = append(others, fmt.Sprintf("%.7s", hash))
		}
		steps = append(steps, []string{s.Label(), s.Size(), s.interval(), string(s.Verdict), title(s.Commit), human.Names(others)})
	}
	drifts := human.Table{{"benchmark", "change", "interval", "verdict", "commits"}}
	for _, d := range h.Drifts {
		drifts = append(drifts, []string{d.Label(), d.Size(), d.interval(), string(d.Verdict), d.Range.String()})
	}
	totals := human.Table{{"benchmark", "change", "interval", "verdict", "commits", "note"}}
	for _, t := range h.Totals {
		verdict, note := string(t.Verdict), ""
		if t.Verdict == gate.Unclear && t.Cleared {
			verdict = "not worse"
		}
		if t.OwnSourceChanged {
			note = "its own source differs at the two ends"
		}
		totals = append(totals, []string{t.Label(), t.Size(), cmp.Or(t.Bound, t.interval()), verdict, t.Range.String(), note})
	}
	failures := human.Table{{"commit", "benchmark", "why"}}
	for _, f := range h.PassedOver {
		failures = append(failures, []string{title(f.Commit), f.Name, f.Reason})
	}
	sections := []Section{
		{"Steps", steps}, {"Drift, which no one commit accounts for", drifts}, {"Over the whole range", totals},
		{"Changes to the benchmarks themselves, for which the code is not blamed", h.markCells()}, {"Passed over", failures},
	}
	for i := range sections {
		sections[i].Cells = sections[i].Cells.Trimmed()
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Cells) < 2 })
}

// markCells join the rows to which one commit did the same.
func (h *History) markCells() human.Table {
	cells := human.Table{{"commit", "event", "benchmarks"}}
	type key struct {
		hash  string
		event Event
	}
	names := map[key][]string{}
	for _, m := range h.Marks {
		name := m.Name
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
	var steps, drifts []string
	for _, s := range h.Steps {
		steps = append(steps, fmt.Sprintf("%s %s at %.7s", s.Label(), s.Size(), s.Hash))
	}
	for _, d := range h.Drifts {
		drifts = append(drifts, d.Label()+" "+d.Size())
	}
	if steps != nil {
		text += ": " + human.Names(steps)
	}
	if drifts != nil {
		text += "; drift: " + human.Names(drifts)
	}
	if h.Progress != nil {
		text += "; unfinished, and the same command with --out " + h.Out + " goes on"
	}
	return text
}

// Limit says what the search could have missed, or is "".
func (h *History) Limit() string {
	if h.WidestGap < 2 {
		return ""
	}
	return fmt.Sprintf("The widest gap between measured commits is %d commits that matter; "+
		"a change that is undone within one gap goes unseen.", h.WidestGap)
}

// String is the history as a terminal shows it, less the warnings.
func (h *History) String() string {
	parts := []string{human.Lines(human.Printable(h.Scope()) + "\n" + h.Setup.Describe(false) + "\n" + h.Setup.Command + "\n")}
	for _, s := range h.Sections() {
		parts = append(parts, s.Title+"\n"+s.Cells.String())
	}
	for _, s := range h.Steps {
		if e := s.Explanation(); e != nil {
			parts = append(parts, result.WhyText(s.Title()+", per operation:", e))
		}
	}
	end := strings.TrimPrefix(h.Limit()+"\n", "\n") + human.Printable(h.Summary()) + "\n"
	return strings.Join(append(parts, end), "\n")
}

// Markdown is String for an issue or a pull request.
func (h *History) Markdown() string {
	body := ""
	for _, s := range h.Sections() {
		body += fmt.Sprintf("\n**%s**\n\n%s", s.Title, s.Cells.Markdown())
	}
	for _, s := range h.Steps {
		if e := s.Explanation(); e != nil {
			body += result.WhyMarkdown(s.Title()+", per operation:", e)
		}
	}
	lead := fmt.Sprintf("### %s\n\n%s. %s\n", human.Markdown(h.Summary()), human.Markdown(h.Scope()), h.Limit())
	return lead + result.Comment(body, h.Warnings, h.Setup)
}
