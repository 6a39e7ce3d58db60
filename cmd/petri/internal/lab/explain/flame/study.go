package flame

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A Study is one profile, or the difference between two.
type Study struct {
	Title string
	// Stem starts the names of its files.
	Stem string
	// Run is what one run is called, or "" if the profiles do not count them.
	Run string
	// Date and Commit say when it was taken and of what, if that is known.
	Date   time.Time
	Commit string
	// Old is nil without a difference.
	New, Old *Profile
}

// A Result is all that some studies found.
type Result struct {
	Profiles    []Summary    `json:"profiles"`
	Differences []Difference `json:"differences,omitempty"`
	Files       []string     `json:"files"`
	Warnings    []string     `json:"warnings,omitempty"`

	text string
}

// A Summary describes one profile.
type Summary struct {
	Title     string        `json:"title"`
	Name      string        `json:"engine"`
	Mode      string        `json:"mode"`
	Runs      int           `json:"solves"`
	PerRun    float64       `json:"per_solve"` // CPU nanoseconds, bytes, objects or statements
	Hottest   []HotLine     `json:"hottest"`
	OwnLines  []HotLine     `json:"own_lines"`
	Functions []HotFunction `json:"functions"`
	// Disassemble is the command that shows the hottest function's instructions.
	Disassemble string `json:"disassemble,omitempty"`
}

// A Difference lists what changed most.
type Difference struct {
	Title     string   `json:"title"`
	Functions []Change `json:"functions"`
	Lines     []Change `json:"lines"`
}

func (r Result) String() string { return r.text + strings.Join(r.Files, "\n") + "\n" }

func (s Study) profiles() []*Profile {
	if s.Old == nil {
		return []*Profile{s.New}
	}
	return []*Profile{s.New, s.Old}
}

// per follows an amount.
func (s Study) per() string {
	if s.Run == "" {
		return " in all"
	}
	return " per " + s.Run
}

func (s Study) check() (warnings []string, err error) {
	for _, p := range s.profiles() {
		const fewSamples = 50
		advice := "profile for longer, as with --duration"
		if p.code.Benchmark && p.Runs == 1 {
			advice += ", unless the tests set -benchtime themselves"
		}
		if len(p.negative) > 0 {
			warnings = append(warnings, p.negativeWarning())
		}
		switch {
		case p.Unit != s.New.Unit:
			return nil, fmt.Errorf("%s holds %s, and %s holds %s", s.New.Name, s.New.Unit.Type, p.Name, p.Unit.Type)
		case p.Unit.Type != "cpu":
		case len(p.Stacks) == 0:
			return nil, fmt.Errorf("the profile of %s is empty; %s", p.Name, advice)
		case p.samples() < fewSamples:
			warnings = append(warnings, fmt.Sprintf("the profile of %s has under 50 samples; %s", p.Name, advice))
		}
	}
	if s.Old != nil && s.Run == "" {
		warnings = append(warnings, "these are totals, so they compare only if both profiles cover the same work, as with -benchtime=1000x")
	}
	return warnings, nil
}

// negativeWarning names what has shrunk, in a profile that is itself a difference.
func (p *Profile) negativeWarning() string {
	shrunk := &Profile{Stacks: p.negative}
	var names []string
	for _, c := range shrunk.costs(ownOrRoot, byFunction).largest() {
		names = append(names, fmt.Sprintf("%s (%s)", c.Function, p.Unit.Format(-c.amount)))
	}
	return fmt.Sprintf("%s has negative values, which the graph and its totals leave out: %s in all, in %s",
		p.Name, p.Unit.Format(-shrunk.Total()), human.Names(names))
}

// Add writes a study's files into a folder, and notes what it found.
func (r *Result) Add(s Study, dir string) error {
	warnings, err := s.check()
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, warnings...)
	_, what, _ := s.New.Unit.words()
	caption := Caption{Title: s.Title + ": " + what, Date: s.Date, Commit: s.Commit, Warnings: warnings}
	var listings []Listing
	var totals []string
	text := []string{s.Title}
	for _, p := range s.profiles() {
		summary, own := s.summarize(p)
		r.Profiles = append(r.Profiles, summary)
		afterAmount, _, _ := p.Unit.words()
		total := fmt.Sprintf("%s: %s %s%s", p.Name, p.Unit.Format(p.Total()), afterAmount, s.per())
		totals = append(totals, total)
		if p.Runs > 0 {
			total += ", over " + human.Count(p.Runs, s.Run)
		}
		if p.sampled() {
			total += ", in " + human.Count(p.samples(), "sample")
		}
		text = append(text, total)
		if p == s.New {
			listings = own
			caption.highlightsTitle, caption.highlights = p.highlights(summary.Hottest)
		}
	}
	if s.Old != nil {
		align(s.New, s.Old)
		d := Difference{s.Title, sure(s.changes(false)), sure(s.changes(true))}
		r.Differences = append(r.Differences, d)
		caption.highlightsTitle, caption.highlights = s.highlights(d)
		lines := s.changeListing("Lines that changed most", d.Lines)
		if len(d.Lines) == 0 {
			lines = Listing{Title: "Differences", Note: s.noChange()}
		}
		listings = append([]Listing{s.changeListing("Functions that changed most", d.Functions), lines}, listings...)
	}
	caption.Totals = strings.Join(totals, "; ")
	for _, l := range listings {
		if len(l.Cells) > 1 {
			l.Cells = l.Cells.Trimmed()
		}
		if len(l.Cells) > 1 || l.Note != "" {
			caption.Listings = append(caption.Listings, l)
		}
	}
	report := human.Document{Conditions: text, Sections: caption.Sections()}.Text()
	r.text += report + "\n"
	return r.write(s, dir, report, caption)
}

func (s Study) summarize(p *Profile) (Summary, []Listing) {
	_, _, mode := p.Unit.words()
	summary := Summary{s.Title, p.Name, mode, p.Runs, p.Total(), p.hottest(Stack.tip), p.hottest(Stack.ownFrame), p.hottestFunctions(), ""}
	heading := strings.TrimSpace(s.per())
	listings := []Listing{p.phaseListing(heading), p.functionListing(heading, summary.Functions), p.hotListing("Hottest lines of "+p.Name, heading, summary.Hottest)}
	var beneath float64 // the user's code, but not in it
	for _, stack := range p.Stacks {
		if stack.tip().Kind != Own && stack.ownFrame() != nil {
			beneath += stack.Cost
		}
	}
	if beneath > 0.05*p.Total() {
		const title = "Your own lines, with the libraries and runtime beneath them"
		listings = slices.Insert(listings, 2, p.hotListing(title, heading, summary.OwnLines))
	}
	if p.allocations() && len(summary.Hottest) == 0 {
		listings = []Listing{{Title: "Allocations of " + p.Name, Note: "It allocates nothing while its timer runs."}}
	}
	return summary, listings
}

func (r *Result) write(s Study, dir, report string, caption Caption) error {
	_, _, mode := s.New.Unit.words()
	stem, err := disk.Reserve(filepath.Join(dir, s.Stem+"-"+disk.NamePart(mode)), ".svg")
	if err != nil {
		return err
	}
	files := map[string]disk.Content{}
	add := func(suffix string, content disk.Content) {
		files[stem+suffix] = content
		r.Files = append(r.Files, stem+suffix)
	}
	for i, p := range s.profiles() {
		if p.raw == nil { // it came from a file
			continue
		}
		suffix := ".pprof"
		if s.Old != nil {
			suffix = "." + disk.NamePart(p.Name) + suffix
		}
		add(suffix, p.raw.Write)
		if binary, content := p.keepBinary(dir); binary != "" {
			files[binary] = content
			command := p.disassembly(binary, stem+suffix)
			r.Profiles[len(r.Profiles)-len(s.profiles())+i].Disassemble = command
			r.text += fmt.Sprintf("Down to the instructions, in %s:\n  %s\n\n", human.Printable(p.Name), human.Printable(command))
		}
	}
	d := s.draw()
	add(".folded", func(w io.Writer) error { return d.writeFolded(w, s.Old != nil) })
	add(".lines.txt", disk.Bytes([]byte(report)))
	add(".svg", disk.Bytes(s.svg(d, caption)))
	err = disk.StreamAll(files)
	if err != nil {
		os.Remove(stem + ".svg")
	}
	return err
}
