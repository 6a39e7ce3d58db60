package change

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const trees = `
-- old/a.go --
package p

import "strings"

const size = 8

func Moved() {}

func Gone() int { return 1 }

func F(s string) int {
	n := Gone()
	n += strings.Count(s, "a")
	return n
}
-- new/a.go --
package p

import (
	"bytes"
	_ "net/http"
)

// F counts.
func F(s string) int {
	m := Added()
	m += bytes.Count([]byte(s), nil)
	return m
}

const size = 16

func Added() int { return 1 }
-- new/b.go --
package p

func Moved() {}
-- old/go.mod --
module p
require x v1.0.0
require y v1.0.0
-- new/go.mod --
module p
require x v1.1.0
require y v1.1.0
-- old/go.sum --
old sums
-- new/go.sum --
new sums
-- old/data --
same
1
-- new/data --
same
2
`

func split(t *testing.T) (c *Patch, hunk func(text string) *Hunk) {
	c = &Patch{
		Change: changeOf(t, trees), compiled: map[string]bool{"a.go": true, "b.go": true},
		oldFiles: map[string]*file{}, newFiles: map[string]*file{},
	}
	c.files = c.Files
	c.split()
	return c, func(text string) *Hunk {
		return c.Hunks[slices.IndexFunc(c.Hunks, func(p *Hunk) bool { return strings.Contains(fmt.Sprint(p.Old, p.New), text) })]
	}
}

func TestMovesCommentsAndImportsAreNoParts(t *testing.T) {
	c, _ := split(t)
	var got []string
	for _, p := range c.Hunks {
		got = append(got, fmt.Sprint(p.File, ":", p.Line, "/", p.Kind))
	}
	if want := "a.go:5/1 data:2/1 go.mod:2/1 go.mod:3/1 a.go:10/0 a.go:11/0 a.go:12/0 a.go:15/1 a.go:17/2 a.go:9/2"; strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func TestUndoingMendsImportsAndSums(t *testing.T) {
	c, hunk := split(t)
	texts, old := c.Undo([]*Hunk{hunk("bytes.Count"), hunk("y v1"), hunk("[2]"), hunk("func Gone")})
	got := string(texts["a.go"]) + string(texts["go.mod"]) + string(texts["go.sum"])
	for _, want := range []string{
		`package p; import strings "strings"`, "_ \"unsafe\"\n\t_ \"net/http\"", "m := Added()\n\tn += strings.Count", "\nfunc Gone()",
		"x v1.1.0\nrequire y v1.0.0", "old sums\n\nnew sums",
	} {
		if !strings.Contains(got, want) || !slices.Equal(old, []string{"data"}) {
			t.Fatalf("no %q in\n%s\nwith %q", want, got, old)
		}
	}
}

func TestAComplaintLeadsToThePartsThatItIsAbout(t *testing.T) {
	c, hunk := split(t)
	for complaint, want := range map[string][]*Hunk{
		"./a.go:10:7: undefined: Gone":          {hunk("func Gone")},
		"./a.go:11:2: undefined: m":             {hunk("bytes.Count"), hunk("return m")},
		"go: updates to go.mod needed; to mend": {hunk("x v1"), hunk("y v1")},
	} {
		if got := c.Needs([]*Hunk{hunk("m := Added")}, complaint); !slices.Equal(got, want) {
			t.Errorf("%s: got %d hunks, and the wrong ones", complaint, len(got))
		}
	}
}

func TestARemovedBlankImportIsAHunk(t *testing.T) {
	c := edited(t, "-- a.go --\npackage m\n\n«import _ \"expvar\"|»\n\nfunc F(n int) bool { return «n < 0|0 > n» }\n")
	p := c.PatchOf(c.old.Listed[0], c.new.Listed[0], false)
	if texts, _ := p.Undo(p.Hunks[:1]); len(p.Hunks) != 2 || !strings.Contains(string(texts["a.go"]), `import _ "expvar"`) || !p.IsWhole() {
		t.Errorf("%d hunks, and the first gives %s", len(p.Hunks), texts["a.go"])
	}
	p.Hunks = p.Hunks[1:]
	if p.IsWhole() {
		t.Error("the other hunk is taken for all of the change")
	}
}
