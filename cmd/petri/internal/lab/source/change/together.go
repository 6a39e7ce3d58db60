package change

import (
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

var (
	complaintLine = lazy.Compile(`(?m)^\s*(\S+\.go):\d+:(?:\d+:)? (.*)$`)
	word          = lazy.Compile(`[\pL_][\pL\pN_]*`)
	// missing finds the name that the commonest complaints are about.
	missing = lazy.Compile(`undefined: (?:\w+\.)?(\w+)|declared and not used: (\w+)|(\w+) (?:re)?declared|` +
		`no field or method (\w+)|unknown field (\w+)|missing method (\w+)|label (\w+)|in call to (?:\S+\.)?(\w+)|argument to (?:\S+\.)?(\w+)`)
)

// Needs returns more hunks that may have to be undone with some, which the compiler has refused. It
// starts with the likeliest: those that add or drop a name that it complains of.
func (c *Patch) Needs(undone []*Hunk, complaint string) []*Hunk {
	names, files := map[string]bool{}, map[string]bool{}
	for _, line := range complaintLine.FindAllStringSubmatch(complaint, -1) {
		files[path.Base(strings.ReplaceAll(line[1], `\`, "/"))] = true
		for _, match := range missing.FindAllStringSubmatch(line[2], -1) {
			names[strings.Join(match[1:], "")] = true
		}
	}
	words := map[string]bool{}
	for _, w := range word.FindAllString(complaint, -1) {
		words[w] = true
	}
	declares := func(p *Hunk, names map[string]bool) bool {
		return names[p.Function[strings.LastIndex(p.Function, ".")+1:]]
	}
	inSameDeclaration := func(p *Hunk) bool {
		return slices.ContainsFunc(undone, func(u *Hunk) bool { return u.first > 0 && p.File == u.File && p.first == u.first })
	}
	for _, related := range []func(*Hunk) bool{
		func(p *Hunk) bool { return files[path.Base(p.File)] && inSameDeclaration(p) && p.alters(names) },
		func(p *Hunk) bool {
			return declares(p, names) && (p.first == 0 || p.alters(names) || p.Line <= p.first+1)
		},
		func(p *Hunk) bool { return p.alters(names) },
		func(p *Hunk) bool { return files[path.Base(p.File)] && inSameDeclaration(p) },
		func(p *Hunk) bool { return declares(p, words) || p.mentions(names) },
		func(p *Hunk) bool { return files[path.Base(p.File)] || len(files) == 0 && isModuleFile(p.File) },
		func(p *Hunk) bool { return len(files) > 0 && path.Ext(p.File) == ".go" },
	} {
		more := slices.DeleteFunc(slices.Clone(c.Hunks), func(p *Hunk) bool { return slices.Contains(undone, p) || !related(p) })
		if len(more) > 0 {
			return more
		}
	}
	return nil
}

func wordsOf(lines []string) []string { return word.FindAllString(strings.Join(lines, " "), -1) }

// alters reports whether one of some names is in only one of the hunk's two texts.
func (p *Hunk) alters(names map[string]bool) bool {
	old, new := wordsOf(p.Old), wordsOf(p.New)
	for name := range names {
		if slices.Contains(old, name) != slices.Contains(new, name) {
			return true
		}
	}
	return false
}

func (p *Hunk) mentions(names map[string]bool) bool {
	return slices.ContainsFunc(wordsOf(slices.Concat(p.Old, p.New)), func(w string) bool { return names[w] })
}
