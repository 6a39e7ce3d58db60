package gate

import (
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/causes"
	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/slowdowns"
	"example.com/petri/cmd/petri/internal/lab/render/unchecked"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Document gives the news, the rows that changed and why, and then the rest.
func (c Comparison) Document() human.Document {
	if c.Check != nil {
		return c.checkDocument()
	}
	news, rest := c.Split()
	quiet := human.Count(len(rest.Rows)+len(rest.Skipped)+len(rest.Identical), "row") + " without a clear change"
	d := human.Document{
		Headline: c.Headline(), Summary: c.Summary(), Errors: c.shortAll(c.Problems()), Warnings: c.shortAll(c.Warnings),
		Conditions: []string{c.Sides(), c.New.Setup.Describe(false)}, Command: c.New.Setup.Command, Fitted: true,
		Sections: append(c.terminalSections(),
			human.Section{Table: news.Cells(), Only: human.Page},
			human.Section{Text: c.discrepancy()},
			human.Section{Text: c.coldNote()},
		),
	}
	if c.Verification != nil {
		d.Sections = append(d.Sections, findings.Sections(c.Verification)...)
	}
	for _, row := range c.explained() {
		d.Sections = append(d.Sections, c.why(row))
	}
	if c.Unexplained != nil {
		d.Sections = append(d.Sections, human.Section{Text: "No cause was proved for " + c.names(c.Unexplained) + "."})
	}
	d.Sections = append(d.Sections, unchecked.Sections(c.Unchecked)...)
	d.Sections = append(d.Sections, human.Section{Table: rest.Cells(), Fold: quiet, Only: human.Page})
	return d
}

// short abbreviates the packages of the rows that a text names.
func (c Comparison) short(text string) string {
	if c.abbreviations == nil {
		return text
	}
	return c.abbreviations.Replace(text)
}

func (c Comparison) shortAll(texts []string) (short []string) {
	for _, text := range texts {
		short = append(short, c.short(text))
	}
	return short
}

func (c Comparison) names(rows []string) string { return human.Names(c.shortAll(rows)) }

// explained returns the rows that say why they regressed, the worst first. Any others of the same cause go with them.
func (c Comparison) explained() []Row {
	return c.ChangedFirst().where(func(row Row) bool { return row.Samples[1].Why != nil && row.SameCauseAs == "" })
}

func (c Comparison) why(row Row) human.Section {
	s := causes.Section("Why "+human.Shorten(c.short(row.Name), 200)+" got worse, per operation:", row.Samples[1].Why)
	var others []string
	for _, other := range c.ChangedFirst().where(func(other Row) bool { return other.SameCauseAs == row.Name }) {
		others = append(others, other.Name)
	}
	if others != nil {
		s.Text = strings.TrimSpace(s.Text + " The same cause explains " + c.names(others) + ".")
	}
	return s
}

// findUnexplained lists nothing if no cause was looked for.
func (c *Comparison) findUnexplained() {
	if c.explained() == nil {
		return
	}
	for _, row := range c.ChangedFirst().where(func(row Row) bool { return row.Fails() && !row.Samples[1].Why.Proved() }) {
		c.Unexplained = append(c.Unexplained, row.Name)
	}
}

// discrepancy explains a change that its two medians do not bear out, or is "".
func (c Comparison) discrepancy() string {
	for _, row := range c.Rows {
		if row.Change != nil && judge.Strays(1+*row.Change/100, row.Old.Median, row.New.Median) {
			return judge.WhyMediansStray
		}
	}
	return ""
}

func (c Comparison) coldNote() string {
	if c.where(func(row Row) bool { return row.Cold && row.New != nil }) == nil {
		return ""
	}
	return record.ColdNote
}

// Annotations put each finding on its line, as commands to a GitHub Actions runner.
func (c Comparison) Annotations() (commands string) {
	if c.Verification != nil {
		commands = findings.Annotations(c.Verification)
	}
	for _, row := range c.explained() {
		title := record.Label(c.short(row.Name), row.Lead().Unit) + " " + row.Lead().Size()
		for i, f := range row.Why {
			if f.File != "" {
				commands += human.Annotation(i == 0, f.File, f.Line, title, causes.Sentence(f))
			}
		}
	}
	if c.Check != nil {
		commands += slowdowns.Annotations(c.Check.Slowdowns)
	}
	return commands + unchecked.Annotations(c.Unchecked)
}
