package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func read(t *testing.T, text string) (Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), FileName)
	err := os.WriteFile(path, []byte(text), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Read(path)
	if err != nil {
		return Policy{}, err
	}
	return New(p)
}

const example = `threshold = 3
gate = ["time", "allocs"]

[[rule]]
bench = "Parse"
threshold = 15.5
reason = "reads the disk"

[[rule]]
package = "/json$"
gate = ["work"]

[[rule]]
bench = "^Parse/large"
skip = true
threshold = "20%"
`

func TestALaterRuleWins(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(example, "\n", "\r\n"))
	for _, text := range []string{example, "\ufeff" + example, utf16} {
		p, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		for id, want := range map[record.ID]string{
			{Package: "m/Parse", Name: "Other-2"}:      "{3 [ns/op allocs/op] false false }",
			{Package: "m/json", Name: "Parse/small-2"}: "{15.5 [stmts/op] false false reads the disk}",
			{Package: "m", Name: "Parse/large-2"}:      "{20 [ns/op allocs/op] true false reads the disk}",
		} {
			if got := fmt.Sprint(p.For(id)); got != want {
				t.Errorf("%v: got %s, want %s", id, got, want)
			}
		}
	}
}

func TestAnErrorNamesItsLineAndItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"\ntreshold = 3":                           ":2: unknown key treshold",
		"[[rule]]\nbench = 'a'\nskipp = true":      ":3: unknown key rule.skipp",
		"\nthreshold = -1":                         ":2: threshold: expected a percentage",
		"threshold = 1\n[[rule]]\nbench = 'a('":    ":3: rule.bench: error parsing regexp",
		"\ngate = 'time'":                          `:2: cannot read "gate = 'time'"; write it like this: gate = ["time", "allocs"]`,
		"threshold = 5%":                           `:1: cannot read "threshold = 5%"; write it like this: threshold = 5`,
		"\n\ngate = []":                            ":3: gate names no unit",
		"gate = ['time,allocs']":                   ":1: gate: expected one unit",
		"[[rule]]\nbench='a'\n[[rule]]\nskip=true": ":3: this rule needs a bench or a package",
		"threshold = 1\n<<<<<<< HEAD":              ":2: ",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), FileName+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAPatternMatchesThePackageOnlyIfItWasPasted(t *testing.T) {
	id := record.ID{Package: "example.com/json", Name: "Sum/a+b-2"}
	for pattern, want := range map[string]bool{"json": false, "Sum": true, "Sum/a+b-2": true, "json.Sum/a+b-2": true, "json.*": false, "xml.Sum": false, "example.com/json.Sum/a+b-2": true} {
		p, _ := New(record.Policy{Accept: []string{pattern}})
		if got := p.For(id).Accepted; got != want || (p.Unmatched([]*record.Row{{ID: id}}) == nil) != want {
			t.Errorf("%s: accepted %t", pattern, got)
		}
	}
}

func TestTheSearchEndsAtTheRepositorysRoot(t *testing.T) {
	above := t.TempDir()
	deep := filepath.Join(above, "repo", "a", "b")
	os.MkdirAll(deep, 0o755)
	os.Mkdir(filepath.Join(above, "repo", ".git"), 0o755)
	for _, dir := range []string{above, filepath.Join(above, "repo"), filepath.Dir(deep)} {
		want := filepath.Join(dir, FileName)
		os.WriteFile(want, nil, 0o644)
		if dir == above {
			want = ""
		}
		if got := Find(deep); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
