package change

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// A patch is the change in the least pieces that can be undone:
//
//	a declaration that differs   a hunk for each edited line, or for a run of lines that do not pair up
//	one that is new, or gone     one hunk
//	go.mod and go.work           a hunk for each edited line
//	any other file               one hunk
//
// Most imports are no hunks. They are mended to suit whatever code is left.

// A Kind says what a hunk is of.
type Kind uint8

// The kinds.
const (
	// Code is in the body or the signature of a function that both sides have.
	Code Kind = iota
	// Data needs no line of its own to run: a constant, a variable, a type, a dependency or a file.
	Data
	// Support is a declaration that only one side has, and that does nothing until another hunk uses it.
	Support
)

// A Hunk is the least that can be undone.
type Hunk struct {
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

// Holds reports whether a line of the new side is one of the hunk's.
func (p *Hunk) Holds(file string, line int) bool {
	return file == p.File && line >= p.Line && line < p.Line+max(len(p.New), 1)
}

// Near reports whether a line of the new side is in the same declaration.
func (p *Hunk) Near(file string, line int) bool {
	return file == p.File && line >= p.first && line <= p.last
}

// A Patch is the part of a change that can reach one binary.
type Patch struct {
	Hunks []*Hunk

	*Change
	// files differ. compiled has those of them that are Go code of the binary.
	files    []string
	compiled map[string]bool
	// These are the Go files that were split, by their names.
	oldFiles, newFiles map[string]*file
}

// PatchOf splits what may reach a package. If only code counts, it leaves out the files that are read at run time.
func (c *Change) PatchOf(old, new *build.Package, onlyCode bool) *Patch {
	p := &Patch{Change: c, compiled: map[string]bool{}, oldFiles: map[string]*file{}, newFiles: map[string]*file{}}
	for _, f := range slices.Concat(c.old.sourcesOf(old), c.new.sourcesOf(new)) {
		p.compiled[f.name] = true
	}
	reaches := (*Reach).Reaches
	if onlyCode {
		reaches = (*Reach).Compiles
	}
	oldReach, newReach := ReachOf(c.old.Source, old, c.arguments), ReachOf(c.new.Source, new, c.arguments)
	otherModules := c.old.Surroundings(old) != c.new.Surroundings(new)
	for _, name := range c.Files {
		isOfModules := isModuleFile(name) || isSumFile(name) || isVendored(name)
		if reaches(oldReach, name) || reaches(newReach, name) || isOfModules && otherModules {
			p.files = append(p.files, name)
		}
	}
	p.split()
	return p
}

// IsWhole reports whether undoing all of the hunks is proved to give the old side's code.
func (c *Patch) IsWhole() bool {
	texts, _ := c.Undo(c.Hunks)
	for name, new := range c.newFiles {
		if undone, edited := texts[name]; edited {
			new = newFile(name, undone, c.new.resolve)
		}
		if !sameTokens([]*file{c.oldFiles[name]}, []*file{new}) {
			return false
		}
	}
	return true
}

func (c *Patch) split() {
	var vendored []string
	if slices.ContainsFunc(c.files, func(file string) bool { return strings.HasSuffix("/"+file, "/vendor/modules.txt") }) {
		vendored = slices.DeleteFunc(slices.Clone(c.files), func(file string) bool {
			return !strings.Contains("/"+file, "/vendor/") && path.Base(file) != "go.mod"
		})
		// go refuses a vendor folder that does not fit go.mod.
		c.addWhole(vendored[max(0, slices.IndexFunc(vendored, isModuleFile))], vendored)
	}
	for _, file := range c.files {
		old, new := c.old.read(file), c.new.read(file)
		switch {
		case slices.Contains(vendored, file) || isSumFile(file):
		case isModuleFile(file) && old != nil && new != nil:
			c.addHunks(Hunk{Kind: Data, File: file, first: 1, last: bytes.Count(new, []byte("\n")) + 1}, string(old), string(new))
		case !c.compiled[file] || !c.addSource(file, old, new):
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
func (c *Patch) addWhole(file string, whole []string) {
	const mostCompared = 1 << 20
	p := &Hunk{Kind: Data, File: file, Line: 1, whole: whole}
	old, new := c.old.read(file), c.new.read(file)
	if len(old)+len(new) < mostCompared && utf8.Valid(old) && utf8.Valid(new) {
		if all := diffHunks(Hunk{first: 1}, string(old), string(new)); all != nil {
			p.Line, p.New, p.Old = all[0].Line, all[0].New, all[0].Old
		}
	}
	c.Hunks = append(c.Hunks, p)
}

// addHunks leaves out those that change only comments or layout.
func (c *Patch) addHunks(around Hunk, old, new string) {
	all := diffHunks(around, old, new)
	real := slices.DeleteFunc(slices.Clone(all), func(p *Hunk) bool {
		return syntax.Tokens(strings.Join(p.Old, "\n")) == syntax.Tokens(strings.Join(p.New, "\n"))
	})
	if len(real) == 0 && strings.Contains(old+new, "`") { // what looks like a comment is in a string
		real = all
	}
	c.Hunks = append(c.Hunks, real...)
}

// diffHunks compares two texts. The new one starts at the first line, and at the start, of the hunk that is around them.
func diffHunks(around Hunk, old, new string) (hunks []*Hunk) {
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
		hunks = append(hunks, &p)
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
	return hunks
}

func trimmed(lines []string) (short []string) {
	for _, line := range lines {
		short = append(short, strings.TrimSpace(line))
	}
	return short
}

// Undo returns the files that are not the new side's without some hunks: those that have other texts,
// and those that are the old side's.
func (c *Patch) Undo(hunks []*Hunk) (texts map[string][]byte, old []string) {
	texts = map[string][]byte{}
	byFile := map[string][]*Hunk{}
	for _, p := range hunks {
		old = append(old, p.whole...)
		if p.whole == nil {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		texts[file] = c.without(file, byFile[file])
	}
	for _, file := range c.files {
		if isSumFile(file) { // a sum too many does no harm
			texts[file] = slices.Concat(c.old.read(file), []byte("\n"), c.new.read(file))
		}
	}
	return texts, old
}

func (c *Patch) without(file string, hunks []*Hunk) (text []byte) {
	new := c.new.read(file)
	if f := c.newFiles[file]; f != nil {
		new = f.text
	}
	slices.SortStableFunc(hunks, func(a, b *Hunk) int { return a.start - b.start })
	from := 0
	for _, p := range hunks {
		text = append(text, new[from:max(from, p.start)]...)
		text = append(text, p.old...)
		from = max(from, p.end)
	}
	text = append(text, new[from:]...)
	if c.newFiles[file] != nil {
		return c.mendImports(file, text)
	}
	return text
}
