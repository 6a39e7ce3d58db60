package why

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

type ruling struct {
	kind record.Cause
	place
}

// compilerClues are its changes of mind, where the row is seen to pay for them.
func (e Evidence) compilerClues() (clues []clue) {
	if e.Gain {
		return nil
	}
	before, after := map[ruling][]string{}, map[ruling][]string{}
	for _, d := range e.Old {
		r := ruling{d.Kind, place{file: d.File, line: e.Lines(d.File).New(d.Line)}}
		before[r] = append(before[r], d.Subject)
	}
	for _, d := range e.New {
		r := ruling{d.Kind, place{file: d.File, line: d.Line}}
		after[r] = append(after[r], d.Subject)
	}
	for _, allocation := range e.allocationClues() {
		r := ruling{record.Escape, place{file: allocation.File, line: allocation.Line}}
		// What a new line allocates is no change of mind.
		if len(after[r]) > len(before[r]) && e.Lines(r.file).Old(r.line) > 0 {
			allocation.Kind = record.Escape
			allocation.Detail = human.Shorten(newSubject(before[r], after[r]), 40) + " now escapes to the heap, and " + allocation.Detail
			clues = append(clues, allocation)
		}
	}
	clues = append(clues, e.leakClues(before)...)
	for _, line := range e.Work {
		r := ruling{record.Bounds, placeOf(line)}
		if len(after[r]) > len(before[r]) && e.Lines(r.file).Old(r.line) > 0 {
			line.Old *= float64(len(before[r]))
			line.New *= float64(len(after[r]))
			detail := fmt.Sprintf("keeps %s bounds checks, was %s", amount(line.New), amount(line.Old))
			clues = append(clues, clue{
				findingOf(line, record.Bounds, "checks/op", detail), boundsWeight * e.explains((line.New-line.Old)*checkPrice, ""),
			})
		}
	}
	for _, d := range e.Old {
		r := ruling{d.Kind, place{file: d.File, line: e.Lines(d.File).New(d.Line)}}
		if d.Kind == record.Inline && r.line > 0 && after[r] == nil {
			clues = append(clues, e.inlineClue(d, r.place))
		}
	}
	return clues
}

// leakClues are for a parameter that now escapes. Its callers pay for that, on lines that need not have changed.
func (e Evidence) leakClues(before map[ruling][]string) (clues []clue) {
	share := 0.0
	for _, allocation := range e.allocationClues() {
		share = max(share, allocation.share)
	}
	for _, d := range e.New {
		r := ruling{d.Kind, place{file: d.File, line: d.Line}}
		lines := e.Lines(d.File)
		if d.Kind != build.Leak || lines.Old(d.Line) == 0 || slices.Contains(before[r], d.Subject) {
			continue
		}
		// The function's first statement tells whether the row runs it.
		const longestSignature = 3
		runs := slices.IndexFunc(e.Work, func(c flame.Change) bool {
			return c.File == d.File && c.New > 0 && c.Number >= d.Line && c.Number <= d.Line+longestSignature
		})
		if runs >= 0 {
			line := flame.Change{File: d.File, Number: d.Line, Function: e.Work[runs].Function, Source: lines.Text(d.Line)}
			detail := "its parameter " + d.Subject + " now escapes, so its callers have to allocate that"
			clues = append(clues, clue{findingOf(line, record.Escape, record.Allocs, detail), leakWeight * share})
		}
	}
	return clues
}

func newSubject(before, after []string) string {
	for _, subject := range after {
		if !strings.Contains("\n"+strings.Join(before, "\n")+"\n", "\n"+subject+"\n") {
			return subject
		}
	}
	return after[0]
}

// inlineClue counts a function's calls by its first statement.
func (e Evidence) inlineClue(d build.Decision, declaration place) clue {
	name := d.Subject[strings.LastIndex(d.Subject, ".")+1:]
	name, _, _ = strings.Cut(name, "[")
	var first flame.Change
	for _, line := range e.Work {
		inside := line.File == declaration.file && line.Number >= declaration.line && strings.HasSuffix(line.Function, "."+name)
		if inside && line.New > 0 && (first.Number == 0 || line.Number < first.Number) {
			first = line
		}
	}
	first.Old = 0
	first.Number = declaration.line
	first.Source = e.Lines(declaration.file).Text(declaration.line)
	detail := fmt.Sprintf("is no longer inlined, and is called %s", times(first.New))
	return clue{findingOf(first, record.Inline, "calls/op", detail), inlineWeight * e.explains(first.New*callPrice, "") * min(first.New, 1)}
}
