package change

import (
	"strings"
	"testing"
)

func TestWhichEditsTouchARow(t *testing.T) {
	const before = `package p
import "math/rand"
const (
	first = iota
	second
)
var size = 10
var registered = register()
type shape struct{ sides int }
type unused struct{}
func (s shape) String() string { return "shape" }
func (unused) String() string { return "unused" }
func register() bool { return true }
func helper() int { return size + rand.Int() }
func other() int { return second }
func BenchmarkA(b *B) { helper(); print(shape{}) }
`
	for _, c := range []struct {
		old, new string
		want     bool
	}{
		{"func helper", "// A comment.\nfunc helper", false},
		{"return second", "return 2 * second", false},
		{`"unused"`, `"other"`, false},
		{"func other", "var Padded = padded(1)\nfunc padded(x int) int { return 3 * x }\nfunc other", false},
		{"size + rand", "size - rand", true},
		{"func helper", "//go:noinline\nfunc helper", true},
		{`"shape"`, `"form"`, true},
		{"return true", "return false", true},
		{"func other", "func init() {}\nfunc other", true},
		{"func other", "func print(any) {}\nfunc other", true},
		{"size = 10", "size = 20", true},
		{"first = iota", "first = iota\nbetween", true},
		{"unused struct{}", "unused struct{ n int }", true},
		{"math/rand", "crypto/rand", true},
		{"func other", "var ballast = make([]byte, 1<<30)\nfunc other", true},
		{"func other", "var grown = grow()\nfunc grow() int { size++; return 0 }\nfunc other", true},
	} {
		parse := func(text string) []*file { return []*file{newFile("p.go", []byte(text), guess)} }
		edit := editBetween(parse(before), parse(strings.Replace(before, c.old, c.new, 1)))
		edit.folders = []string{"."}
		if got := edit.Touches("BenchmarkA"); got != c.want {
			t.Errorf("%q to %q: touched is %t", c.old, c.new, got)
		}
	}
}

func TestOnlyABenchmarksOwnCodeChangesItsSource(t *testing.T) {
	const before = "package p\nvar size = 10\nfunc fill() { _ = size + 1 }\nfunc BenchmarkA(b *B) { fill() }\nfunc BenchmarkB(b *B) {}\n"
	source := func(text string) string { return ReadTests(text).Source("BenchmarkA") }
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"{ fill() }", "{\n\t// why\n\tfill()\n}", true},
		{"(b *B) {}", "(b *B) { b.Skip() }", true},
		{"= 10", "= 20", false},
		{"+ 1", "- 1", false},
		{"package p", "package p\nfunc init() { size++ }", false},
	} {
		if same := source(strings.Replace(before, c.old, c.new, 1)) == source(before); same != c.same {
			t.Errorf("%q to %q: same is %t", c.old, c.new, same)
		}
	}
}
