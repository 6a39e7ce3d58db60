package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/unchecked"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Failing names the rows that fail the gate, the worst first.
func (c Comparison) Failing() (names []string) {
	for _, row := range c.ChangedFirst().where(Row.Fails) {
		names = append(names, row.Name)
	}
	return names
}

func (c Comparison) where(holds func(Row) bool) (rows []Row) {
	for _, row := range c.Rows {
		if holds(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Summary is the whole finding in one line.
func (c Comparison) Summary() string {
	var parts []string
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	switch regressions, decided := human.Count(c.Regressions, "regression"), len(c.Rows)-c.Undecided; {
	case c.stoppedEarly() && decided == 0:
		parts = append(parts, "stopped early, with "+c.progress())
	case c.stoppedEarly():
		parts = append(parts, fmt.Sprintf("stopped early, with %s; %s among those, at a threshold of %g%%", c.progress(), regressions, c.Threshold))
	case len(c.Rows) == 0:
		parts = append(parts, "nothing was compared")
	default:
		parts = append(parts, fmt.Sprintf("%s in %s, at a threshold of %g%%", regressions, human.Count(len(c.Rows), "row"), c.Threshold))
	}
	if c.Regressions > 0 {
		parts[0] += ": " + c.names(c.Failing())
	}
	count(c.Accepted, "slower, but accepted")
	count(len(c.where(Row.worseUngated)), "worse in a unit that is not gated")
	count(len(c.where(Row.improved)), "improved")
	count(len(c.where(func(r Row) bool { return r.Verdict == "" })), "without a gated unit")
	count(len(c.Failed), "failed")
	count(len(c.Vanished), "vanished or newly skipped")
	count(len(c.Added)-len(c.BrokenInOld), "added")
	count(len(c.BrokenInOld), "not compared, for failing or skipping only on the old side")
	count(len(c.Waived), "let off by the change's own edit of the policy: "+c.names(c.Waived))
	count(len(c.Unmeasured), "not measured")
	if len(c.Identical) > 0 {
		parts = append(parts, human.Count(len(c.Identical), "identical package"))
	}
	count(c.Undecided, "undecided, which could hide "+c.worstHidden())
	if c.Verification != nil {
		parts = append(parts, findings.Summary(c.Verification))
	}
	return strings.Join(parts, "; ") + unchecked.Ending(c.Unchecked)
}

// stoppedEarly reports whether the race was ended with rows still to decide.
func (c Comparison) stoppedEarly() bool {
	return c.Paired && c.New.Setup.Unfinished && c.Undecided+len(c.Unmeasured) > 0
}

func (c Comparison) progress() string {
	return fmt.Sprintf("%d of %s decided", len(c.Rows)-c.Undecided, human.Count(len(c.Rows)+len(c.Unmeasured), "row"))
}

// worseUngated reports whether the row passes the gate, but has regressed in another unit.
func (r Row) worseUngated() bool {
	return r.Verdict != judge.Regression && slices.ContainsFunc(r.all, func(m Metric) bool { return m.Verdict == judge.Regression })
}

// ImprovedPackages has those in which a row has.
func (c Comparison) ImprovedPackages() map[string]bool {
	packages := map[string]bool{}
	for _, row := range c.where(Row.improved) {
		packages[row.ID.Package] = true
	}
	return packages
}

// worstHidden describes the largest loss that an undecided row leaves possible.
func (c Comparison) worstHidden() string {
	worst := 0.0
	what := "a slowdown"
	for _, row := range c.where(Row.Open) {
		if len(row.lost) > 0 {
			worst = math.Inf(1)
		}
		for _, m := range row.Gated() {
			loss := m.Hidden()
			if m.Cleared || loss <= worst {
				continue
			}
			worst = loss
			what = "a slowdown"
			if m.Unit != record.Time {
				what = "a loss in " + m.Unit
			}
		}
	}
	if math.IsInf(worst, 0) {
		return what + " of any size"
	}
	return what + " of up to " + strings.TrimPrefix(human.Change(100*worst), "+")
}

// Headline is the news, for someone who will read no more.
func (c Comparison) Headline() string {
	c = c.ChangedFirst()
	var news []string
	tell := func(rows []Row, after string) {
		if len(rows) > 1 {
			after += fmt.Sprintf(" (and %s)", human.Count(len(rows)-1, "more row"))
		}
		if len(rows) > 0 {
			news = append(news, c.news(rows[0])+after)
		}
	}
	if c.stoppedEarly() {
		news = append(news, "Stopped early, with "+c.progress())
	} else if len(c.Problems()) > 0 {
		news = append(news, "The comparison has errors")
	}
	tell(c.where(Row.Fails), "")
	tell(c.where(func(r Row) bool { return r.Accepted }), ", which was accepted")
	tell(c.where(Row.improved), "")
	if c.Verification != nil {
		news = append(news, findings.Headline(c.Verification))
	}
	switch {
	case c.Regressions > 0 || c.stoppedEarly():
	case c.Undecided > 0:
		news = append(news, fmt.Sprintf("%d of %s undecided", c.Undecided, human.Count(len(c.Rows), "row")))
	case c.Accepted == 0 && c.where(Row.worseUngated) != nil:
		news = append(news, "The gate passes, but "+human.Count(len(c.where(Row.worseUngated)), "row")+" got worse in another unit")
	case len(c.Rows) > 0 && c.Accepted == 0:
		news = append(news, "No regression in "+human.Count(len(c.Rows), "row"))
	case len(c.Rows) > 0:
	case c.Incomplete() || len(c.Identical) == 0:
		news = append(news, "Nothing was compared")
	default:
		news = append(news, "No change reaches a benchmark")
	}
	if c.Regressions == 0 && len(c.where(Row.improved)) == 0 {
		tell(c.where(func(r Row) bool { return r.place() == placeOtherChange }), ", which is not gated")
	}
	if unjudged := len(c.Vanished) + len(c.BrokenInOld); unjudged > 0 {
		news = append(news, human.Count(unjudged, "row")+" ran on one side only")
	}
	if len(c.Waived) > 0 {
		news = append(news, "The change loosens its own policy for "+human.Count(len(c.Waived), "row"))
	}
	return strings.Join(news, ". ") + unchecked.Ending(c.Unchecked)
}

var programWords = map[string]string{record.CPU: "CPU time", record.Peak: "peak memory", record.Size: "binary"}

// news is a sentence on a row that has changed.
func (c Comparison) news(r Row) string {
	m := r.Lead()
	name := human.Shorten(c.short(r.Name), 80)
	switch ratio := 1 + m.Stats.Estimate; {
	case programWords[m.Unit] != "":
		return fmt.Sprintf("The %s of %s went from %s to %s", programWords[m.Unit], name, record.Format(m.Old, m.Unit), record.Format(m.New, m.Unit))
	case m.Unit != record.Time:
		return fmt.Sprintf("%s went from %s to %s %s", name, record.Format(m.Old, ""), record.Format(m.New, ""), m.Unit)
	case ratio >= 1.995: // it would be rounded to 100%
		return fmt.Sprintf("%s is %sx slower", name, human.Number(ratio))
	case ratio > 1:
		return fmt.Sprintf("%s is %s slower", name, human.Percent(ratio-1))
	case ratio <= 0.5:
		return fmt.Sprintf("%s is %sx faster", name, human.Number(1/ratio))
	default:
		return fmt.Sprintf("%s takes %s less time", name, human.Percent(1-ratio))
	}
}

// Sides says what was set against what.
func (c Comparison) Sides() string {
	describe := func(o Origin, side string) string {
		if commit := record.ShortCommit(o.Setup.Commit); commit != "" {
			side += ", " + commit
		}
		return fmt.Sprintf("%s (%s)", o.Name, side)
	}
	sides := describe(c.Old, "old") + " against " + describe(c.New, "new")
	if !c.Paired {
		sides += "; unpaired, so a busier machine can look like a change"
	}
	return sides
}
