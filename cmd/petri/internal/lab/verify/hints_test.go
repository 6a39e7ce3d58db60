package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

func TestTheCallersOfAChangeAreFoundThroughAPrivateTypeAndStayFew(t *testing.T) {
	source := `package lib
func (v *ipValue) Set(text string) {}
func newIP() Value { return &ipValue{} }
func (f *Flags) IP() { f.Var(newIP()) }
func (f *Flags) Int() { f.Var(nil) }
func IP() { line.IP() }
func Other(v Value) { v.Set("") }
`
	for i := range 30 {
		source += fmt.Sprintf("func Far%d() { far() }\n", i)
	}
	file, err := syntax.Parse("lib.go", []byte(source+"func far() { IP() }"))
	if err != nil {
		t.Fatal(err)
	}
	s := &side{packages: [][]sourceFile{{{File: file}}}}
	callers := s.callersOfChange(func(name string) bool { return name == "ipValue.Set" })
	if got := strings.Join(slices.Sorted(maps.Keys(callers)), " "); got != "Flags.IP IP" {
		t.Errorf("the callers are %s", got)
	}
}
