package change

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// marked are a side's statements on the lines that end in a comment with some word.
func marked(c *Change, side Side, word string) (statements []Statement) {
	t := c.tree(side)
	for _, names := range t.compiled {
		for _, d := range declarationsOf(t.parse(names...)) {
			for _, s := range d.statements() {
				if strings.HasSuffix(strings.Split(string(d.text), "\n")[d.Line(s.Pos())-1], "// "+word) {
					statements = append(statements, d.statement(side, s))
				}
			}
		}
	}
	return statements
}

func left(a *Account) (entries []string) {
	for _, u := range a.Unchecked() {
		entries = append(entries, u.Name+": "+u.Reason)
	}
	return entries
}

const everyKindOfPart = `
-- a.go --
// Package m «was|is» documented.
package m

import (
	_ "embed"
	"os"
	"«html|text»/template"

	«_ "m/fast"|»
	"m/other"
)

const (
	first = iota
	«|between»
	Second
	Limit = «1|2»
	Spare = «1|2»
)

var derived = Limit + 1

//go:embed words.txt
var words string

type Unused struct{ «A|A, B» int }

type Used struct{ «A|A, B» int }

type OnlyNamed struct{ «A|A, B» int }

type NamedElsewhere struct{ «A|A, B» int }

func takes(OnlyNamed) { println() }

var Later = takes

func dead() int { return «1|2» }

func Commented() int {
	return 1 «|/* one */»
}

func Ran(u Used) int {
	n := «1|2» + derived // ran
	n += other.Spare + len(words) // ran
	_ = Later // ran
	return n
}

func NotRun() int { return «1|2» }

func Branch(n int) int {
	if n > 0 { // ran
		return «1|2»
	}
	return 0 // ran
}

func Case(n int) int {
	switch n { // ran
	case «1|2»:
		return Second
	}
	return 0 // ran
}

func LostFastPath(n int) int {
	«if n == 0 { // ran
		return 0
	}|»
	return n // ran
}

func Swapped(a, b func()) {
	«a()
	b()|b()
	a()»
}

func Escape(s string) string { return template.HTMLEscapeString(s) }

func Raw() string {
	return ` + "`" + `
// «1|2»
` + "`" + `
}

func Read() { os.ReadFile("rules.json") }

«func (Used) String() string { return "" }|»

«func Moved() {}|»

func init() { println(«1|2») }
-- b.go --
package m

«|func Moved() {}»
-- a_plan9.go --
package m

func System() int { return «1|2» }
-- a_test.go --
package m

func helper() int { return «1|2» }
-- native/sum.go --
package native

func Sum(a, b int) int

func Native() int { return Sum(1, 2) }
-- native/sum.s --
TEXT ·Sum(SB),$«0|8»
-- words.txt --
«a|b»
-- rules.json --
«1|2»
-- README.md --
«a|b»
-- Makefile --
«a|b»
-- testdata/input --
«a|b»
-- fast/fast.go --
package fast
-- other/other.go --
package other

const Spare = 1

func dead() int { return «1|2» }

func (t) dead() int { return «1|2» }

type t int

var T t
-- order/a.go --
package order

«func init() { println(1) }|func init() { println(2) }»
-- order/b.go --
package order

«func init() { println(2) }|func init() { println(1) }»
-- broken/a.go --
package broken

func New[«T any|T any ??»]() {}
-- store/go.mod --
module m/store
-- store/store.go --
package store

func Get(m.NamedElsewhere) int { return «1|2» }
`

func TestOnlyEvidenceChecksAPart(t *testing.T) {
	c := edited(t, everyKindOfPart)
	a := c.Account(record.Speed)
	if got, want := len(a.Unchecked()), len(c.Parts()); got != want {
		t.Errorf("%d of %d parts start unchecked", got, want)
	}
	a.Ran(marked(c, Old, "ran")...)
	a.Ran(marked(c, New, "ran")...)
	got := left(a)
	for i := range got {
		got[i] = regexp.MustCompile(`\d+$|parse it.*`).ReplaceAllString(got[i], "…")
	}
	want := []string{
		"Branch: no benchmark runs its changed line …",
		"Case: no benchmark runs its changed line …",
		"Escape: no benchmark runs it",
		"Get: the pattern leaves out its module, store/go.mod",
		"LostFastPath: no benchmark ran what it has lost: the old side's line …",
		"NamedElsewhere: no benchmark uses it",
		"NotRun: no benchmark runs it",
		"OnlyNamed: no benchmark uses it",
		"Raw: no benchmark runs it",
		"Second: no benchmark uses it",
		"Spare: no benchmark uses it",
		"Swapped: no benchmark runs it",
		"System: it is built only for another platform or tag",
		"Used.String: no benchmark ran it before it was deleted",
		"a.go: petri cannot …",
		"init: no benchmark runs it",
		"rules.json: no benchmark uses it",
		"sum.s: no benchmark uses it",
		"the order of initialization: no benchmark uses it",
	}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
		t.Error(diff)
	}

	// Once every statement has run, only what no run can reach is left.
	var all []Statement
	for _, side := range []Side{Old, New} {
		for _, names := range c.tree(side).compiled {
			for _, d := range declarationsOf(c.tree(side).parse(names...)) {
				for _, s := range d.statements() {
					all = append(all, d.statement(side, s))
				}
			}
		}
	}
	a.Ran(all...)
	if got := len(a.Unchecked()); got != 5 {
		t.Errorf("left: %q", left(a))
	}

	// Whichever statement fails to run, every part that needs it is left, and no other evidence stands in for it.
	for _, p := range c.Parts() {
		for _, lost := range p.Statements {
			a := c.Account(record.Results)
			a.Ran(slices.DeleteFunc(slices.Clone(all), func(s Statement) bool { return s == lost })...)
			a.ExcuseAll("a stage failed")
			if !slices.ContainsFunc(a.Unchecked(), func(u record.Unchecked) bool { return u.Name == p.Name && u.File == p.File }) {
				t.Errorf("%s is checked without %v", p.Name, lost)
			}
		}
	}
}

func TestABenchmarkUsesWhatItNames(t *testing.T) {
	c := edited(t, `
-- a.go --
package m

var same, steps, spare = 1, «1|2», «1|2»
-- a_test.go --
package m

func BenchmarkA() { helper() }

func helper() { _ = steps }

func BenchmarkB() { _ = spare }
`)
	a := c.Account(record.Speed)
	a.RanTest(c.new.Listed[0], "BenchmarkA")
	a.Excuse(c.new.Listed[0], "", "it crashed")
	if got := fmt.Sprint(left(a)); got != "[spare: it crashed]" {
		t.Errorf("left: %s", got)
	}
}

func TestADependencyIsRunByTheCodeThatUsesIt(t *testing.T) {
	c := edited(t, `
-- go.mod --
module m

go 1.«23|24»

require lib v1.0.«0|1»
-- vendor/modules.txt --
# lib v1.0.«0|1»
## explicit
lib
-- vendor/lib/lib.go --
package lib

func F() int { return «1|2» }
-- a.go --
package m

import "lib"

func Own() int {
	return 1 // own
}

func Uses() int {
	return lib.F() // uses
}
`)
	a := c.Account(record.Speed)
	for _, step := range []struct{ word, want string }{{"none", "lib the settings of Go"}, {"own", "lib"}, {"uses", ""}} {
		a.Ran(marked(c, New, step.word)...)
		var names []string
		for _, u := range a.Unchecked() {
			names = append(names, u.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != step.want {
			t.Errorf("after %s: %q", step.word, names)
		}
	}
}

func TestOnlyASideThatCouldStillCheckSomethingIsAwaited(t *testing.T) {
	c := edited(t, `
-- a.go --
package m

func F(n int) int {
	«if n == 0 { // lost
		return 1 // lost
	}|»
	return «n|n + 0» // ran
}
`)
	a := c.Account(record.Results)
	for _, step := range []struct {
		ran      []Statement
		old, new bool
	}{{nil, true, true}, {slices.Concat(marked(c, Old, "lost"), marked(c, Old, "ran")), false, true}, {marked(c, New, "ran"), false, false}} {
		if a.Ran(step.ran...); a.Awaits(Old) != step.old || a.Awaits(New) != step.new {
			t.Errorf("after %v it awaits the old side: %t, and the new: %t", step.ran, a.Awaits(Old), a.Awaits(New))
		}
	}
}
