// Package patch splits a change into parts, and undoes any of them.
//
// Go code is compared declaration by declaration, wherever in its package each stands. So code that
// has only moved is no part, and neither is a comment:
//
//	a declaration that differs   a part for each edited line, or for a run of lines that do not pair up
//	one that is new, or gone     one part
//	go.mod and go.work           a part for each edited line
//	any other file               one part
//
// Imports are no parts. They are mended to suit whatever code is left.
package patch

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"example.com/petri/cmd/petri/internal/lab/source/build"
)

// A Kind says what a part is of.
type Kind uint8

// The kinds.
const (
	// Code is in the body or the signature of a function that both sides have.
	Code Kind = iota
	// Data needs no line of its own to run: a constant, a variable, a type, a dependency or a file.
	Data
	// Support is a declaration that only one side has, and that does nothing until another part uses it.
	Support
)

// A Part is the least that can be undone.
type Part struct {
	Kind Kind
	// File is from the root. Line is that of the first of the New lines, or else where the Old ones were.
	File     string
	Line     int
	New, Old []string
	// Function is the name of its declaration, as Parse or Decimal.Add.
	Function string

	// Undoing it puts old in the place of some bytes of the new file, or else takes some whole files from the old side.
	start, end int
	old        string
	whole      []string
	// first and last are the lines of its declaration on the new side.
	first, last int
}

// Holds reports whether a line of the new side is one of the part's.
func (p *Part) Holds(file string, line int) bool {
	return file == p.File && line >= p.Line && line < p.Line+max(len(p.New), 1)
}

// Near reports whether a line of the new side is in the same declaration.
func (p *Part) Near(file string, line int) bool {
	return file == p.File && line >= p.first && line <= p.last
}

// A Change is two trees, and how they differ.
type Change struct {
	OldRoot, NewRoot string
	// Files differ, and are given from the roots. Compiled has those of them that are Go code of the program.
	Files    []string
	Compiled map[string]bool
	// Names are those of packages, by import path.
	Names map[string]string

	Parts []*Part
	// sources are the Go files that were split: by side, the old one first, and by their path.
	sources [2]map[string]*source
}

func (c *Change) read(root, file string) []byte {
	text, _ := os.ReadFile(filepath.Join(root, file))
	return text
}

// Split finds the Parts.
func (c *Change) Split() {
	c.sources = [2]map[string]*source{{}, {}}
	var vendored []string
	if slices.ContainsFunc(c.Files, func(file string) bool { return strings.HasSuffix("/"+file, "/vendor/modules.txt") }) {
		vendored = slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool {
			return !strings.Contains("/"+file, "/vendor/") && path.Base(file) != "go.mod"
		})
		// go refuses a vendor folder that does not fit go.mod.
		c.addWhole(vendored[max(0, slices.IndexFunc(vendored, isModuleFile))], vendored)
	}
	for _, file := range c.Files {
		old, new := c.read(c.OldRoot, file), c.read(c.NewRoot, file)
		switch {
		case slices.Contains(vendored, file) || isSumFile(file):
		case isModuleFile(file) && old != nil && new != nil:
			c.addHunks(Part{Kind: Data, File: file, first: 1, last: bytes.Count(new, []byte("\n")) + 1}, string(old), string(new))
		case !c.Compiled[file] || !c.addSource(file, old, new):
			c.addWhole(file, []string{file})
		}
	}
	c.addDeclarations()
}

func isModuleFile(file string) bool {
	return path.Base(file) == "go.mod" || path.Base(file) == "go.work"
}
func isSumFile(file string) bool {
	return path.Base(file) == "go.sum" || path.Base(file) == "go.work.sum"
}

// addWhole quotes the first lines in which a file differs, if it is text.
func (c *Change) addWhole(file string, whole []string) {
	const mostCompared = 1 << 20
	p := &Part{Kind: Data, File: file, Line: 1, whole: whole}
	old, new := c.read(c.OldRoot, file), c.read(c.NewRoot, file)
	if len(old)+len(new) < mostCompared && utf8.Valid(old) && utf8.Valid(new) {
		if all := hunks(Part{first: 1}, string(old), string(new)); all != nil {
			p.Line, p.New, p.Old = all[0].Line, all[0].New, all[0].Old
		}
	}
	c.Parts = append(c.Parts, p)
}

// addHunks leaves out those that change only comments or layout.
func (c *Change) addHunks(around Part, old, new string) {
	all := hunks(around, old, new)
	real := slices.DeleteFunc(slices.Clone(all), func(p *Part) bool {
		return build.Tokens(strings.Join(p.Old, "\n")) == build.Tokens(strings.Join(p.New, "\n"))
	})
	if len(real) == 0 && strings.Contains(old+new, "`") { // what looks like a comment is in a string
		real = all
	}
	c.Parts = append(c.Parts, real...)
}

// hunks compares two texts. The new one starts at the first line, and at the start, of the part that is around them.
func hunks(around Part, old, new string) (parts []*Part) {
	before, after := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(new))
	offsets := []int{around.start}
	for _, line := range after {
		offsets = append(offsets, offsets[len(offsets)-1]+len(line))
	}
	add := func(d lcs.Diff) {
		p := around
		p.Line = around.first + d.ReplStart
		p.start, p.end = offsets[d.ReplStart], offsets[d.ReplEnd]
		p.old = strings.Join(before[d.Start:d.End], "")
		p.Old, p.New = trimmed(before[d.Start:d.End]), trimmed(after[d.ReplStart:d.ReplEnd])
		parts = append(parts, &p)
	}
	for _, d := range lcs.DiffLines(before, after) {
		if d.End-d.Start != d.ReplEnd-d.ReplStart {
			add(d)
			continue
		}
		for i := range d.End - d.Start {
			add(lcs.Diff{Start: d.Start + i, End: d.Start + i + 1, ReplStart: d.ReplStart + i, ReplEnd: d.ReplStart + i + 1})
		}
	}
	return parts
}

func trimmed(lines []string) (short []string) {
	for _, line := range lines {
		short = append(short, strings.TrimSpace(line))
	}
	return short
}

// Undo returns the files that are not the new side's without some parts: those that have other texts,
// and those that are the old side's.
func (c *Change) Undo(parts []*Part) (texts map[string][]byte, old []string) {
	texts = map[string][]byte{}
	byFile := map[string][]*Part{}
	for _, p := range parts {
		old = append(old, p.whole...)
		if p.whole == nil {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		texts[file] = c.without(file, byFile[file])
	}
	for _, file := range c.Files {
		if isSumFile(file) { // a sum too many does no harm
			texts[file] = slices.Concat(c.read(c.OldRoot, file), []byte("\n"), c.read(c.NewRoot, file))
		}
	}
	return texts, old
}

func (c *Change) without(file string, parts []*Part) (text []byte) {
	new := c.read(c.NewRoot, file)
	if s := c.sources[newSide][file]; s != nil {
		new = s.text
	}
	slices.SortStableFunc(parts, func(a, b *Part) int { return a.start - b.start })
	from := 0
	for _, p := range parts {
		text = append(text, new[from:max(from, p.start)]...)
		text = append(text, p.old...)
		from = max(from, p.end)
	}
	text = append(text, new[from:]...)
	if c.sources[newSide][file] != nil {
		return c.mendImports(file, text)
	}
	return text
}
