package flame

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// A Study is one profile, or the difference between two.
type Study struct {
	Title string
	// Stem starts the names of its files.
	Stem string
	// Run is what one run is called, or "" if the profiles do not count them.
	Run string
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
	Title    string    `json:"title"`
	Name     string    `json:"engine"`
	Mode     string    `json:"mode"`
	Runs     int       `json:"solves"`
	PerRun   float64   `json:"per_solve"` // CPU nanoseconds, or bytes
	Hottest  []HotLine `json:"hottest"`
	OwnLines []HotLine `json:"own_lines"`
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
		const fewSamples = 500 * time.Millisecond // at 100 a second
		switch {
		case p.Unit != s.New.Unit:
			return nil, fmt.Errorf("%s holds %s, and %s holds %s", s.New.Name, s.New.Unit.Type, p.Name, p.Unit.Type)
		case p.Unit.Type != "cpu":
		case len(p.Stacks) == 0:
			return nil, fmt.Errorf("the profile of %s is empty; profile for longer, as with --duration", p.Name)
		case p.Total()*float64(max(p.Runs, 1)) < float64(fewSamples):
			warnings = append(warnings, fmt.Sprintf("the profile of %s has under 50 samples; profile for longer, as with --duration", p.Name))
		}
	}
	if s.Old != nil && s.Run == "" {
		warnings = append(warnings, "these are totals, so they compare only if both profiles cover the same work, as with -benchtime=1000x")
	}
	return warnings, nil
}

// Add writes a study's files into a folder, and notes what it found.
func (r *Result) Add(s Study, dir string) error {
	warnings, err := s.check()
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, warnings...)
	var listings []Listing
	var totals, text []string
	for _, p := range s.profiles() {
		summary, own := s.summarize(p)
		r.Profiles = append(r.Profiles, summary)
		afterAmount, _, _ := p.Unit.words()
		total := fmt.Sprintf("%s: %s %s%s", p.Name, p.Unit.Format(p.Total()), afterAmount, s.per())
		totals = append(totals, total)
		if p.Runs > 0 {
			total += ", over " + human.Count(p.Runs, s.Run)
		}
		text = append(text, total)
		if p == s.New {
			listings = own
		}
	}
	if s.Old != nil {
		align(s.New, s.Old)
		d := Difference{s.Title, changes(s.New, s.Old, false), changes(s.New, s.Old, true)}
		r.Differences = append(r.Differences, d)
		listings = append([]Listing{
			changeListing("Functions that changed most", d.Functions, s.New, s.Old),
			changeListing("Lines that changed most", d.Lines, s.New, s.Old),
		}, listings...)
	}
	listings = slices.DeleteFunc(listings, func(l Listing) bool { return len(l.Cells) < 2 })
	report := human.Printable(s.Title) + "\n"
	for _, line := range text {
		report += human.Printable(line) + "\n"
	}
	for _, l := range listings {
		report += fmt.Sprintf("\n%s\n%s", human.Printable(l.Title), l.Cells)
	}
	r.text += report + "\n"
	return r.write(s, dir, report,
		Caption{Title: s.Title, Totals: strings.Join(totals, "; "), Listings: listings, Warnings: warnings})
}

func (s Study) summarize(p *Profile) (Summary, []Listing) {
	_, _, mode := p.Unit.words()
	summary := Summary{s.Title, p.Name, mode, p.Runs, p.Total(), p.hottest(Stack.tip), p.hottest(Stack.ownFrame)}
	heading := strings.TrimSpace(s.per())
	listings := []Listing{hotListing("Hottest lines of "+p.Name, heading, summary.Hottest, p.Unit)}
	var beneath float64 // the user's code, but not in it
	for _, stack := range p.Stacks {
		if stack.tip().Kind != Own && stack.ownFrame() != nil {
			beneath += stack.Cost
		}
	}
	if beneath > 0.05*p.Total() {
		const title = "Your own lines, with the libraries and runtime beneath them"
		listings = slices.Insert(listings, 0, hotListing(title, heading, summary.OwnLines, p.Unit))
	}
	return summary, listings
}

func (r *Result) write(s Study, dir, report string, caption Caption) error {
	_, _, mode := s.New.Unit.words()
	stem, err := safefile.Reserve(filepath.Join(dir, s.Stem+"-"+safefile.NamePart(mode)), ".svg")
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	add := func(suffix string, data []byte) {
		files[stem+suffix], r.Files = data, append(r.Files, stem+suffix)
	}
	for _, p := range s.profiles() {
		var pprof bytes.Buffer
		p.raw.Write(&pprof) // a Buffer cannot fail
		switch {
		case p.Runs == 0: // it came from a file
		case s.Old == nil:
			add(".pprof", pprof.Bytes())
		default:
			add("."+safefile.NamePart(p.Name)+".pprof", pprof.Bytes())
		}
	}
	add(".folded", s.folded())
	add(".lines.txt", []byte(report))
	add(".svg", s.svg(caption))
	err = safefile.WriteAll(files)
	if err != nil {
		os.Remove(stem + ".svg")
	}
	return err
}

// names ends with a source line, so that a tight loop is more than one bar.
func (s Stack) names() (names []string) {
	for _, f := range s.Frames {
		names = append(names, f.Function)
	}
	if s.tip().Line == 0 {
		return names
	}
	return append(names, s.tip().short())
}

// folded is the text that other flame graph tools read. In a difference, each
// line has the old cost first.
func (s Study) folded() (text []byte) {
	costs := map[string][2]float64{}
	for side, p := range s.profiles() {
		for _, stack := range p.Stacks {
			key := strings.Join(stack.names(), ";")
			both := costs[key]
			both[side] += stack.Cost
			costs[key] = both
		}
	}
	// A benchmark's line may cost a fraction of a nanosecond.
	digits := 0
	if s.New.Total() < 1000 {
		digits = 3
	}
	for _, key := range slices.Sorted(maps.Keys(costs)) {
		text = append(text, key...)
		if s.Old != nil {
			text = fmt.Appendf(text, " %.*f", digits, costs[key][1])
		}
		text = fmt.Appendf(text, " %.*f\n", digits, costs[key][0])
	}
	return text
}
