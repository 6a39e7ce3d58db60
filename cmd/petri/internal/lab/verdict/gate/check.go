package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/slowdowns"
	"example.com/petri/cmd/petri/internal/lab/render/unchecked"
)

// A check is a gate that has asked every question. It has one screen, and one status.

func (c Comparison) slower() (news []string) {
	for _, row := range c.ChangedFirst().where(Row.Fails) {
		news = append(news, c.news(row))
	}
	for _, s := range c.Check.Slowdowns {
		if s.Fails() {
			news = append(news, slowdowns.News(s))
		}
	}
	return news
}

func (c Comparison) checkStatus(strict bool) error {
	switch {
	case c.Verification.Accuses():
		return errors.New(findings.Headline(c.Verification))
	case len(c.Faults) > 0:
		return errors.New(strings.Join(c.Faults, "\n"))
	case c.slower() != nil:
		return fmt.Errorf("%w: %s", ErrRegression, human.Names(c.slower()))
	case c.New.Setup.Unfinished:
		return errors.New("the check was stopped before its end")
	case strict && (len(c.Unchecked) > 0 || c.Undecided+c.Check.Undecided > 0 || len(c.Waived) > 0):
		return ErrUndecided
	}
	return nil
}

func (c Comparison) checkHeadline() string {
	var news []string
	if c.Verification.Accuses() {
		news = append(news, findings.Headline(c.Verification))
	}
	if len(c.Failed) > 0 {
		news = append(news, "Benchmarks fail: "+human.Names(c.Failed))
	} else if len(c.Faults) > 0 {
		news = append(news, "The check has errors")
	}
	if slower := c.slower(); len(slower) > 1 {
		news = append(news, fmt.Sprintf("%s (and %d more)", slower[0], len(slower)-1))
	} else {
		news = append(news, slower...)
	}
	switch {
	case news != nil:
	case c.New.Setup.Unfinished:
		news = append(news, "The check was stopped before its end")
	case c.Check.Parts == 0:
		news = append(news, "No code has changed")
	default:
		news = append(news, "Nothing wrong or slower was found")
	}
	if undecided := c.Undecided + c.Check.Undecided; undecided > 0 {
		news[len(news)-1] += fmt.Sprintf("; %s undecided", human.Count(undecided, "benchmark"))
	}
	return strings.Join(news, ". ") + unchecked.Ending(c.Unchecked)
}

func (c Comparison) speedLine() string {
	var parts []string
	count := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	cleared := len(c.where(func(row Row) bool { return row.Cleared }))
	count(len(c.slower()), human.Count(len(c.slower()), "slowdown"))
	count(cleared, human.Count(cleared, "row")+" cleared")
	count(c.Undecided+c.Check.Undecided, fmt.Sprint(c.Undecided+c.Check.Undecided, " undecided"))
	count(c.Check.Untimed, fmt.Sprint(human.Count(c.Check.Untimed, "other row"), " not timed"))
	count(c.Check.Tests, human.Count(c.Check.Tests, "test")+" weighed")
	count(int(c.Check.Calls), human.Count(c.Check.Calls, "call")+" weighed")
	return cmp.Or(strings.Join(parts, "; "), "nothing was timed")
}

// briefly has a sentence on each row that fails, and on the first few others.
func (c Comparison) briefly(rows []Row) string {
	var sentences []string
	others := 0
	for _, row := range rows {
		if !row.Fails() {
			others++
		}
		if row.Fails() || others <= 2 {
			sentences = append(sentences, c.news(row)+".")
		}
	}
	return strings.Join(sentences, " ")
}

// checkDocument leads with the findings. A terminal gets the rest in a few lines, and a page has all of it folded away.
func (c Comparison) checkDocument() human.Document {
	d := human.Document{Headline: c.checkHeadline(), Summary: c.checkHeadline(), Fitted: true, Errors: c.shortAll(c.Problems()), Warnings: c.shortAll(c.Warnings), Conditions: []string{c.Sides()}}
	// Without a finding of its own, what the search has to say comes after any slowdown.
	search := findings.Brief(c.Verification)
	if c.Verification.Accuses() {
		d.Sections, search = search, nil
	}
	news, rest := c.Split()
	d.Sections = append(d.Sections, human.Section{Text: c.briefly(news.Rows), Only: human.Terminal})
	d.Sections = append(d.Sections, human.Section{Table: news.Cells(), Only: human.Page})
	for _, row := range c.explained() {
		d.Sections = append(d.Sections, c.why(row))
	}
	d.Sections = append(d.Sections, slowdowns.Failing(c.Check.Slowdowns)...)
	d.Sections = append(d.Sections, slowdowns.Listed(c.Check.Slowdowns))
	d.Sections = append(d.Sections, search...)
	answers := human.Table{
		{"results", findings.ResultsLine(c.Verification)},
		{"races", findings.RacesLine(c.Verification)},
		{"speed", c.speedLine()},
		{"unchecked", unchecked.Names(c.Unchecked)},
	}
	d.Sections = append(d.Sections, human.Section{Table: answers, Only: human.Terminal})
	d.Sections = append(d.Sections, human.Section{Table: append(human.Table{{"question", "answer"}}, answers...), Only: human.Page})
	d.Sections = append(d.Sections, unchecked.Brief(c.Unchecked))
	for _, s := range unchecked.Sections(c.Unchecked) {
		s.Only = human.Page
		d.Sections = append(d.Sections, s)
	}
	d.Sections = append(d.Sections, human.Section{Table: rest.Cells(), Fold: "Rows without a clear change", Only: human.Page})
	return d
}
