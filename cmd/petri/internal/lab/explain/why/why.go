// Package why finds the cause of a regression.
//
// It first gathers evidence: profiles, counts and the compiler's decisions. Those can only guess, so they
// serve to choose experiments, in which parts of the change are undone and raced again; see halve.go.
//
// Each kind of evidence says what share of the loss a line could account for.
// Time says so directly, but needs many samples. Counts are exact, but a statement
// or an allocation has no fixed price, so they are priced roughly, and weigh less.
// A line's score is its best share, with a little for each kind that agrees, and
// more if the change touched it: a helper that runs more often is a symptom, and
// the edit that calls it is the cause.
package why

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/linediff"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Evidence is all that was gathered on one row. Any of it may be missing.
type Evidence struct {
	// Unit is the one that regressed. Loss is the time that an operation lost, in nanoseconds.
	Unit string
	Loss float64
	// Gain turns it all round, to explain an improvement.
	Gain bool
	// These have each of the user's lines, with the libraries beneath it.
	Time, Work, Objects, Bytes []flame.Change
	// Calls are the lines that took no time before, with the user's code beneath them too.
	Calls []flame.Change
	// Old and New are the compiler's decisions.
	Old, New []build.Decision
	// Lines follows a file, given from the repository's root.
	Lines func(file string) *linediff.Map
}

// Rough prices, in nanoseconds.
const (
	statementPrice = 1
	callPrice      = 2
	checkPrice     = 0.5
	objectPrice    = 25
	bytePrice      = 0.25
)

// The weights of the kinds of evidence, where time has 1. The lines of a function that is no longer inlined
// seem to gain its callers' time, so that decision has to outweigh them.
const (
	inlineWeight, allocationWeight, workWeight, leakWeight, callWeight, boundsWeight = 2.5, 0.9, 0.8, 0.8, 0.7, 0.7
	// otherUnitShare is what a price in time says of a loss in another unit.
	otherUnitShare = 0.3
)

// A line's further clues count so much. If the change has touched it, its score is multiplied, and has some more.
const furtherWeight, changedFactor, changedBonus = 0.25, 2, 0.25

type place struct {
	file string
	line int
	gone bool
}

func placeOf(c flame.Change) place { return place{c.File, c.Number, c.Gone} }

// A clue is a finding, and the share of the loss that it could account for.
type clue struct {
	record.Finding
	share float64
}

// Explain returns up to five findings, the likeliest first.
func Explain(e Evidence) []record.Finding {
	const most, least = 5, 0.08
	byPlace := map[place][]clue{}
	for _, c := range slices.Concat(e.timeClues(), e.callClues(), e.workClues(), e.allocationClues(), e.compilerClues()) {
		if c.share >= least {
			p := place{c.File, c.Line, c.Removed}
			byPlace[p] = append(byPlace[p], c)
		}
	}
	scores := map[place]float64{}
	for p, clues := range byPlace {
		slices.SortStableFunc(clues, func(a, b clue) int { return cmp.Compare(b.share, a.share) })
		scores[p] = clues[0].share
		for _, other := range clues[1:] {
			scores[p] += furtherWeight * other.share
		}
		if p.gone || e.Lines(p.file).Changed(p.line) {
			scores[p] = changedFactor*scores[p] + changedBonus
		}
	}
	places := slices.SortedFunc(maps.Keys(scores), func(a, b place) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	})
	findings := []record.Finding{}
	for _, p := range places[:min(len(places), most)] {
		findings = append(findings, summarize(byPlace[p]))
	}
	return findings
}

// summarize leads with the compiler's decision, if there is one: the rest follows from it.
func summarize(clues []clue) record.Finding {
	lead := max(0, slices.IndexFunc(clues, func(c clue) bool {
		return c.Kind == record.Escape || c.Kind == record.Inline || c.Kind == record.Bounds
	}))
	f := clues[lead].Finding
	for i, other := range clues {
		if i != lead && !(f.Kind == record.Escape && other.Kind == record.MoreAllocs) {
			f.Detail += "; " + other.Detail
		}
	}
	return f
}

func findingOf(c flame.Change, kind record.Cause, unit, detail string) record.Finding {
	return record.Finding{
		Kind: kind, File: c.File, Line: c.Number, Removed: c.Gone, Function: c.Function, Source: human.Shorten(c.Source, 120),
		Old: c.Old, New: c.New, Unit: unit, Detail: detail,
	}
}

// growth is how far a line went the way of the whole row.
func (e Evidence) growth(c flame.Change) float64 {
	if e.Gain {
		return c.Old - c.New
	}
	return c.New - c.Old
}

// grown are the user's lines that surely went that way, and their growth together.
func (e Evidence) grown(changes []flame.Change) (lines []flame.Change, total float64) {
	for _, c := range changes {
		if c.Sure && e.growth(c) > 0 && c.File != "" {
			lines = append(lines, c)
			total += e.growth(c)
		}
	}
	return lines, total
}

// explains is the part of the loss that some nanoseconds could be. All of it is
// explained by growth in the very unit that regressed.
func (e Evidence) explains(ns float64, unit string) float64 {
	if e.Unit == unit {
		return 1
	}
	if e.Unit != record.Time {
		return otherUnitShare
	}
	return min(1, ns/max(e.Loss, 1e-9))
}

func (e Evidence) timeClues() (clues []clue) {
	lines, total := e.grown(e.Time)
	for _, c := range lines {
		detail := fmt.Sprintf("takes %s, was %s", human.Time(c.New), human.Time(c.Old))
		share := e.growth(c) / max(total, e.Loss) * e.explains(total, record.Time)
		clues = append(clues, clue{findingOf(c, record.MoreTime, record.Time, detail), share})
	}
	return clues
}

// callClues are for an edit that only calls code which was there. Where it calls
// other new lines, those are nearer the cause, so it weighs less.
func (e Evidence) callClues() (clues []clue) {
	lines, _ := e.grown(e.Calls)
	direct := byPlace(e.Time)
	for _, c := range lines {
		// A call that takes far longer than the loss is a new way into work that was there before.
		if e.Lines(c.File).Changed(c.Number) && c.New < 1.5*e.Loss && direct[placeOf(c)].New < c.New/2 {
			detail := "takes " + human.Time(c.New) + " with all that it calls, and is new"
			weight := callWeight * min(1, c.New/max(e.Loss, 1e-9)) * e.explains(c.New, record.Time)
			clues = append(clues, clue{findingOf(c, record.MoreTime, record.Time, detail), weight})
		}
	}
	return clues
}

func (e Evidence) workClues() (clues []clue) {
	lines, total := e.grown(e.Work)
	for _, c := range lines {
		detail := fmt.Sprintf("runs %s, was %s", times(c.New), amount(c.Old))
		// A loop's lines all grow alike, so each is held against the one that grew most.
		share := workWeight * e.growth(c) / e.growth(lines[0]) * e.explains(total*statementPrice, record.Work)
		clues = append(clues, clue{findingOf(c, record.MoreWork, record.Work, detail), share})
	}
	return clues
}

// amount drops what a few stray operations add to a whole count.
func amount(x float64) string {
	if whole := math.Round(x); math.Abs(x-whole) < 0.005*whole {
		x = whole
	}
	return record.Format(x, "")
}

func times(x float64) string {
	if amount(x) == "1" {
		return "once"
	}
	return amount(x) + " times"
}

func (e Evidence) allocationClues() (clues []clue) {
	objects, bytes := byPlace(e.Objects), byPlace(e.Bytes)
	costs := map[place]float64{}
	total := 0.0
	for _, changes := range [][]flame.Change{e.Objects, e.Bytes} {
		lines, _ := e.grown(changes)
		for _, c := range lines {
			p := placeOf(c)
			if _, known := costs[p]; !known {
				costs[p] = max(0, e.growth(objects[p]))*objectPrice + max(0, e.growth(bytes[p]))*bytePrice
				total += costs[p]
			}
		}
	}
	for p, cost := range costs {
		o, b := objects[p], bytes[p]
		detail := fmt.Sprintf("allocates %s in %s objects, was %s in %s", human.Bytes(b.New), amount(o.New), human.Bytes(b.Old), amount(o.Old))
		f := findingOf(o, record.MoreAllocs, record.Allocs, detail)
		if e.growth(o) <= 0 {
			f = findingOf(b, record.MoreAllocs, record.Bytes, detail)
		}
		explained := max(e.explains(total, record.Allocs), e.explains(total, record.Bytes))
		clues = append(clues, clue{f, allocationWeight * cost / total * explained})
	}
	return clues
}

func byPlace(changes []flame.Change) map[place]flame.Change {
	index := map[place]flame.Change{}
	for _, c := range changes {
		if known, ok := index[placeOf(c)]; ok { // a closure may share a line with its function
			c.Old += known.Old
			c.New += known.New
		}
		index[placeOf(c)] = c
	}
	return index
}
