package verify

import (
	"context"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	pathpkg "path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A difference is reported only with a plain Go test that petri has seen pass on the old
// side and fail on the new. That test runs behind the same wall as the workers.

// hangSeconds is how long a test waits for what took the old side a moment.
const hangSeconds = 3

// A writtenTest is one finding's, in each side's names.
type writtenTest struct {
	*finding
	name  string
	texts [2][]byte
	// shown is the new side's script.
	shown *script
}

var notInIdentifier = regexp.MustCompile(`[^\pL\pN]`)

func (c *comparison) writeTest(f *finding) *writtenTest {
	suffix := notInIdentifier.ReplaceAllString(f.blamed.name, "")
	first, size := utf8.DecodeRuneInString(suffix)
	w := &writtenTest{finding: f, name: string(unicode.ToUpper(first)) + suffix[size:]}
	for i, s := range c.sides {
		style := source{side: i}
		style.subject.name, style.subject.path = s.pkg.Name, s.pkg.ImportPath
		if slices.ContainsFunc(c.named, func(name string) bool { return !token.IsExported(name) }) {
			style.inside = s.pkg.ImportPath
		}
		w.shown = newScript(c.api, f, style)
		w.texts[i] = c.testFile(w, newScript(c.api, f, style))
	}
	return w
}

func (c *comparison) testFile(w *writtenTest, sc *script) []byte {
	body := sc.testBody(w.finding)
	eye := ""
	if sc.usesEye {
		body = fmt.Sprintf("eye := &petriEye{hidden: %#v, sealed: %t}\n", c.api.hidden(sc.side), c.api.sealed) + body
		eye = sc.eyeSource()
	}
	sc.use("testing")
	var text strings.Builder
	fmt.Fprintf(&text, "// petri verify found that %s %s.\n// This test passes on %s, and fails on %s.\n\n", w.blamed.name, w.kind,
		human.Printable(c.names[oldSide]), human.Printable(c.names[newSide]))
	fmt.Fprintf(&text, "package %s%s\n\nimport (\n", sc.subject.name, map[bool]string{true: "_test"}[sc.inside == ""])
	for _, path := range slices.Sorted(maps.Keys(sc.imports)) {
		if name := sc.imports[path]; name != pathpkg.Base(path) {
			text.WriteString(name + " ")
		}
		fmt.Fprintf(&text, "%q\n", path)
	}
	fmt.Fprintf(&text, ")\n\nfunc TestPetri%s(t *testing.T) {\n%s\n}\n%s", w.name, body, eye)
	// Several such files may come to stand in one package.
	own := strings.NewReplacer("petriEye", "petriEye"+w.name, "petriShape", "petriShape"+w.name, "petriSay", "petriSay"+w.name)
	code := []byte(own.Replace(text.String()))
	if formatted, err := format.Source(code); err == nil { // or the compiler will say why not
		return formatted
	}
	return code
}

// eyeSource is the worker's own way of showing values.
func (sc *script) eyeSource() string {
	text, _ := worker.Source.ReadFile("show.go")
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", text, parser.ImportsOnly)
	for _, spec := range file.Imports {
		sc.use(strings.Trim(spec.Path.Value, `"`))
	}
	return string(text[files.Position(file.Decls[0].End()).Offset:])
}

func (sc *script) testBody(f *finding) string {
	lines := slices.Clone(sc.lines)
	compare := func(gotAndWant string) {
		lines = append(lines, "if got, want := "+gotAndWant+"; got != want {\nt.Errorf(\"got %v, want %v\", got, want)\n}")
	}
	switch t := sc.seenType; {
	case f.kind == otherError && f.runs[oldSide].Steps[f.step].Status == worker.Failed:
		lines = append(lines, "if err == nil {\nt.Error(\"got no error, want one\")\n}")
	case f.kind == otherError:
		lines = append(lines, "if err != nil {\nt.Error(err)\n}")
	case f.kind == newHang:
		sc.use("time")
		return fmt.Sprintf("done := make(chan bool)\ngo func() {\n%s\nclose(done)\n}()\nselect {\ncase <-done:\n"+
			"case <-time.After(%d * time.Second):\nt.Fatal(\"it has not returned\")\n}", strings.Join(lines, "\n"), hangSeconds)
	case f.kind == newPanic || f.kind == newCrash:
	case f.kind == otherCallbacks:
		sc.use("strings")
		lines = slices.Insert(lines, sc.call, "calls = nil")
		lines = slices.Insert(lines, 0, "var calls []string")
		compare(fmt.Sprintf(`strings.Join(calls, "; "), %q`, sc.old))
	case t != nil && t.isNameable() && (t.isInteger() || t.Kind == reflect.Bool):
		compare(sc.seen + ", " + sc.convert(t, sc.old))
	case t != nil && t.key == "string" && strings.HasSuffix(sc.old, `"`):
		compare(sc.seen + ", " + sc.old)
	default:
		sc.usesEye = true
		compare(fmt.Sprintf("eye.show(&%s), %q", sc.seen, sc.old))
	}
	return strings.Join(lines, "\n")
}

const wallTest = `package %s_test

import (
	"os"
	"testing"

	worker %q
)

func TestMain(m *testing.M) {
	if err := worker.Confine(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
`

// runTests returns, for each test, why it is no proof, or "".
func (c *comparison) runTests(ctx context.Context, tests []*writtenTest) []string {
	var binaries [2]string
	err := onBothSides(func(i int) (err error) {
		binaries[i], err = c.sides[i].buildTests(ctx, tests, i)
		return err
	})
	flaws := make([]string, len(tests))
	switch {
	case err != nil && len(tests) == 1:
		return []string{"does not build: " + child.Quote("", "%s", err.Error())}
	case err != nil: // one is not to spoil the others
		for i := range tests {
			flaws[i] = c.runTests(ctx, tests[i:i+1])[0]
		}
		return flaws
	}
	for i, test := range tests {
		if c.runTest(ctx, oldSide, binaries[oldSide], test) != nil {
			flaws[i] = "fails on the old side too"
		} else if err := c.runTest(ctx, newSide, binaries[newSide], test); err == nil {
			flaws[i] = "passes on the new side too"
		} else if d := deathOf(err).death; d == walled || d == starved {
			flaws[i] = "meets the wall"
		}
	}
	return flaws
}

// buildTests leaves out the package's own, whose TestMain may need what the wall forbids.
func (s *side) buildTests(ctx context.Context, tests []*writtenTest, side int) (string, error) {
	files := s.workerFiles()
	for _, name := range slices.Concat(s.pkg.TestGoFiles, s.pkg.XTestGoFiles) {
		files[filepath.Join(s.pkg.Dir, name)] = nil
	}
	files[filepath.Join(s.pkg.Dir, "petri_wall_test.go")] = fmt.Appendf(nil, wallTest, s.pkg.Name, s.workerPath())
	for i, test := range tests {
		files[filepath.Join(s.pkg.Dir, fmt.Sprintf("petri%d_test.go", i))] = test.texts[side]
	}
	program, err := s.PlainTests(ctx, s.pkg, files)
	if err != nil {
		return "", err
	}
	return program.Path, nil
}

func (c *comparison) runTest(ctx context.Context, side int, binary string, test *writtenTest) error {
	// The wall lets the worker's pipes be used, so nothing else may get their numbers.
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	command := c.sides[side].command(binary, c.walls.test...)
	command.Argv = append(command.Argv, "-test.run=^TestPetri"+test.name+"$", "-test.paniconexit0")
	command.Files = []*os.File{null, null}
	command.Stdout = io.Discard
	command.Limit = 10 * hangSeconds * time.Second
	_, err = command.Run(ctx)
	return err
}

func onBothSides(work func(side int) error) error {
	var both errgroup.Group
	both.Go(func() error { return work(oldSide) })
	both.Go(func() error { return work(newSide) })
	return both.Wait()
}
