package change

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// An Account says which parts of a change have been checked for one question. All start unchecked,
// and only evidence checks one. So a stage that fails cannot make a part pass: it can only give its reason.
type Account struct {
	change   *Change
	question record.Question
	ran      map[Statement]bool
	// used are the new side's symbols that were used by code without counters.
	used []symbol
	// reasons are for one declaration or, with the name "", for a package. stopped is for all the rest.
	reasons map[symbol]string
	stopped string
}

// Account starts one.
func (c *Change) Account(q record.Question) *Account {
	return &Account{change: c, question: q, ran: map[Statement]bool{}, reasons: map[symbol]string{}}
}

// Ran takes statements that were run to some purpose: by a row that got a verdict, a test that passed,
// or a call whose outcome was compared.
func (a *Account) Ran(statements ...Statement) {
	for _, s := range statements {
		a.ran[s] = true
	}
}

// RanTest takes a test or a benchmark of the new side that has run to some purpose. Its own code has no counters, so
// it is taken to use the constants, variables and types that it and its helpers name.
func (a *Account) RanTest(pkg *build.Package, name string) {
	t := a.change.new
	tests := codeOf(slices.DeleteFunc(t.sourcesOf(pkg), func(f *file) bool { return !f.isTest() }))
	folder := t.nameOf(pkg.Dir)
	a.used = slices.AppendSeq(a.used, maps.Keys(tests.closure(mayUse, symbol{folder, name}, symbol{folder + externalTests, name})))
}

// Compared takes a constant, a variable or a type of the new side whose value was itself compared.
func (a *Account) Compared(pkg *build.Package, name string) {
	a.used = append(a.used, symbol{a.change.new.nameOf(pkg.Dir), name})
}

// Excuse gives the reason why a declaration of the new side may stay unchecked, as Parse or Decimal.Add.
// With the name "", it is for all of the package, and for those that it imports and that have no reason of their own.
func (a *Account) Excuse(pkg *build.Package, name, reason string) {
	a.reasons[symbol{a.change.new.nameOf(pkg.Dir), name}] = reason
	for _, part := range pkg.Parts {
		if whole := (symbol{a.change.new.nameOf(part.Dir), ""}); name == "" && a.reasons[whole] == "" {
			a.reasons[whole] = reason
		}
	}
}

// ExcuseAll gives the reason for whatever stays unchecked without another.
func (a *Account) ExcuseAll(reason string) { a.stopped = reason }

// Unchecked lists what is left. It is never nil.
func (a *Account) Unchecked() []record.Unchecked {
	left := []record.Unchecked{}
	uses := map[Side]*usage{}
	for _, p := range a.change.Parts() {
		missed := slices.DeleteFunc(slices.Clone(p.Statements), func(s Statement) bool { return a.ran[s] })
		needsUse := p.symbols != nil || p.readers != nil || p.Statements == nil
		if needsUse && uses[p.side] == nil {
			uses[p.side] = a.usage(p.side)
		}
		if p.hopeless == "" && len(missed) == 0 && (!needsUse || uses[p.side].checks(p)) {
			continue
		}
		u := record.Unchecked{File: p.File, Line: p.Line, Name: p.Name, Function: p.Function, Question: a.question}
		folder := path.Dir(p.File)
		u.Reason = cmp.Or(p.hopeless, a.reasons[symbol{folder, p.Name}], a.reasons[symbol{folder, ""}], a.stopped, a.notRun(p, missed))
		u.Reason = human.Shorten(human.FirstLine(u.Reason), 400)
		if i := slices.IndexFunc(missed, func(s Statement) bool { return s.Side == New }); i >= 0 && a.enters(p) {
			u.Line = missed[i].Line
		}
		left = append(left, u)
	}
	return left
}

// notRun is the reason for a part of which nothing went wrong.
func (a *Account) notRun(p *Part, missed []Statement) string {
	who := record.NoBenchmark
	if a.question == record.Results {
		who = record.NoTestOrCall
	}
	lines := map[Side][]string{}
	for _, s := range missed {
		lines[s.Side] = human.Union(lines[s.Side], fmt.Sprint(s.Line))
	}
	noun := func(lines []string) string { return strings.TrimLeft(human.Count(len(lines), "line"), "0123456789") }
	switch {
	case p.side == Old:
		return who + " ran it before it was deleted"
	case len(missed) == 0:
		return who + " uses it"
	case lines[New] == nil:
		return fmt.Sprintf("%s ran what it has lost: the old side's%s %s", who, noun(lines[Old]), human.Names(lines[Old]))
	case !a.enters(p):
		return who + " runs it"
	}
	return fmt.Sprintf("%s runs its changed%s %s", who, noun(lines[New]), human.Names(lines[New]))
}

// enters reports whether any statement of a part's declaration has run.
func (a *Account) enters(p *Part) bool {
	for _, d := range declarationsOf(a.change.new.parse(p.File)) {
		if d.title == p.Name && slices.ContainsFunc(d.statements(), func(s ast.Stmt) bool { return a.ran[d.statement(New, s)] }) {
			return true
		}
	}
	return false
}

// A usage is what the statements that ran on one side have used.
type usage struct {
	symbols map[symbol]bool
	entered map[*declaration]bool
}

func (a *Account) usage(side Side) *usage {
	t := a.change.tree(side)
	var names []string
	for _, compiled := range t.compiled {
		names = append(names, compiled...)
	}
	files := t.parse(names...)
	u := &usage{entered: map[*declaration]bool{}}
	var roots []symbol
	if side == New {
		roots = slices.Clone(a.used)
	}
	for _, d := range declarationsOf(files) {
		for _, s := range d.statements() {
			if a.ran[d.statement(side, s)] {
				u.entered[d] = true
				roots = append(roots, d.symbolsIn(s, false)...)
			}
		}
		if u.entered[d] {
			roots = append(append(roots, symbol{d.file.pkg, ""}), d.uses(false)...)
		}
	}
	// A value uses all that it is made of. A function that has statements uses nothing until they run.
	u.symbols = codeOf(files).closure(func(d *declaration) []symbol {
		if d.kind == token.FUNC {
			return nil
		}
		return d.uses(false)
	}, roots...)
	for s := range maps.Clone(u.symbols) {
		if strings.HasPrefix(s.pkg, `"`) { // a library has no counters, so any use stands for all of it
			u.symbols[symbol{s.pkg, ""}] = true
		}
	}
	return u
}

func (u *usage) checks(p *Part) bool {
	isRun := func(d *declaration) bool {
		return u.entered[d] || u.symbols[d.symbol] && (d.kind != token.FUNC || d.statements() == nil)
	}
	return slices.ContainsFunc(p.symbols, func(s symbol) bool { return u.symbols[s] }) || slices.ContainsFunc(p.readers, isRun)
}

// Needs reports whether evidence from a side could check any part.
func (c *Change) Needs(side Side) bool {
	return slices.ContainsFunc(c.Parts(), func(p *Part) bool {
		return p.hopeless == "" && (p.side == side || slices.ContainsFunc(p.Statements, func(s Statement) bool { return s.Side == side }))
	})
}

// Awaits reports whether more evidence from a side could still check anything.
func (a *Account) Awaits(side Side) bool {
	left := a.Unchecked()
	return slices.ContainsFunc(a.change.Parts(), func(p *Part) bool {
		isLeft := slices.ContainsFunc(left, func(u record.Unchecked) bool { return u.File == p.File && u.Name == p.Name })
		isMissed := slices.ContainsFunc(p.Statements, func(s Statement) bool { return s.Side == side && !a.ran[s] })
		return isLeft && p.hopeless == "" && (p.side == side || isMissed)
	})
}

// NotRun lists the new side's changed statements that have not run.
func (a *Account) NotRun() (spans []record.Span) {
	for _, p := range a.change.Parts() {
		for _, s := range p.Statements {
			switch last := len(spans) - 1; {
			case s.Side != New || a.ran[s]:
			case last >= 0 && spans[last].File == s.File && s.Line >= spans[last].First && s.Line <= spans[last].Last+1:
				spans[last].Last = max(spans[last].Last, s.Line)
			default:
				spans = append(spans, record.Span{File: s.File, First: s.Line, Last: s.Line})
			}
		}
	}
	return spans
}

// Among returns those of some statements that are changed ones.
func (c *Change) Among(statements []Statement) (changed []Statement) {
	for _, p := range c.Parts() {
		for _, s := range p.Statements {
			if slices.Contains(statements, s) {
				changed = append(changed, s)
			}
		}
	}
	return changed
}

// Meets reports whether there are any.
func (c *Change) Meets(statements []Statement) bool { return c.Among(statements) != nil }

// FirstRunBy is the first part of which a test or a benchmark, with some statements, runs or uses anything. It is nil for none.
func (c *Change) FirstRunBy(statements []Statement, pkg *build.Package, test string) *Part {
	a := c.Account(record.Speed)
	a.Ran(statements...)
	for _, p := range c.Parts() {
		if slices.ContainsFunc(p.Statements, func(s Statement) bool { return a.ran[s] }) {
			return p
		}
	}
	a.RanTest(pkg, test)
	var used *usage
	for _, p := range c.Parts() {
		if used == nil && (p.symbols != nil || p.readers != nil) {
			used = a.usage(New)
		}
		if used != nil && used.checks(p) {
			return p
		}
	}
	return nil
}
