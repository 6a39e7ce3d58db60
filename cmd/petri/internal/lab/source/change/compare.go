package change

import (
	"bytes"
	"cmp"
	"go/token"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// A pair is one declaration on the two sides. A side that lacks it has nil.
type pair struct{ old, new *declaration }

// latest is the new one, unless that is gone.
func (p pair) latest() *declaration { return cmp.Or(p.new, p.old) }

func (p pair) differs() bool {
	return p.old == nil || p.new == nil || p.old.meaning != p.new.meaning || p.old.kind != p.new.kind
}

func declarationsOf(files []*file) (all []*declaration) {
	for _, f := range files {
		all = append(all, f.declarations...)
	}
	return all
}

// pairUp has the new declarations in their order, and then those that are gone. Several may have one
// name, as init may, so the surest matches are made first.
func pairUp(old, new []*declaration) []pair {
	type key struct{ pkg, title, file, meaning string }
	pairs := make([]pair, len(new))
	taken := map[*declaration]bool{}
	for _, keyOf := range []func(d *declaration) key{
		func(d *declaration) key { return key{d.file.pkg, d.title, d.file.name, d.meaning} },
		func(d *declaration) key { return key{d.file.pkg, d.title, "", d.meaning} },
		func(d *declaration) key { return key{d.file.pkg, d.title, d.file.name, ""} },
		func(d *declaration) key { return key{d.file.pkg, d.title, "", ""} },
	} {
		waiting := map[key][]*declaration{}
		for _, d := range old {
			if !taken[d] {
				waiting[keyOf(d)] = append(waiting[keyOf(d)], d)
			}
		}
		for i, d := range new {
			pairs[i].new = d
			if twins := waiting[keyOf(d)]; pairs[i].old == nil && len(twins) > 0 {
				pairs[i].old = twins[0]
				taken[twins[0]] = true
				waiting[keyOf(d)] = twins[1:]
			}
		}
	}
	for _, d := range old {
		if !taken[d] {
			pairs = append(pairs, pair{old: d})
		}
	}
	return pairs
}

// reordered returns, for each package in which that happens, the first declaration that is
// now initialized after one that used to follow it. The pairs are pairUp's, of those old declarations.
func reordered(old []*declaration, pairs []pair) (moved []*declaration) {
	places := map[*declaration]int{}
	for place, d := range old {
		places[d] = place
	}
	type stage struct {
		pkg  string
		kind token.Token // all variables come before any init
	}
	latest := map[stage]int{}
	for _, p := range pairs {
		if p.old == nil || p.new == nil || !p.new.initializes() || p.new.kind == token.IMPORT {
			continue
		}
		s := stage{p.new.file.pkg, p.new.kind}
		known := slices.ContainsFunc(moved, func(d *declaration) bool { return d.file.pkg == s.pkg })
		if places[p.old] < latest[s] && !known {
			moved = append(moved, p.new)
		}
		latest[s] = places[p.old]
	}
	return moved
}

// sameTokens is the proof that two lists of files are the same code. A file that cannot be parsed needs the same bytes.
func sameTokens(old, new []*file) bool {
	return slices.EqualFunc(old, new, func(old, new *file) bool {
		if old.name != new.name || old.unparsed != nil || new.unparsed != nil {
			return old.name == new.name && bytes.Equal(old.text, new.text)
		}
		sameMeaning := func(old, new *declaration) bool { return old.meaning == new.meaning }
		return slices.EqualFunc(old.declarations, new.declarations, sameMeaning) &&
			(bytes.Equal(old.text, new.text) || syntax.Tokens(string(old.text)) == syntax.Tokens(string(new.text)))
	})
}

// head is the tokens of a file outside its declarations and imports: its build constraints, and directives that stand alone.
func (f *file) head() string {
	var directives []string
	for _, group := range f.Comments {
		isInside := func(d *declaration) bool { return d.start <= group.Pos() && group.End() <= d.node.End() }
		if tokens := syntax.Tokens(f.Between(group.Pos(), group.End())); tokens != "" && !slices.ContainsFunc(f.declarations, isInside) {
			directives = append(directives, tokens)
		}
	}
	idle := func(directive string) bool { return strings.HasPrefix(directive, "//go:generate") }
	return strings.Join(slices.DeleteFunc(directives, idle), " ")
}
