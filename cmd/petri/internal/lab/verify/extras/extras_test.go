package extras

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func standardMakers(importPath, typeName string) (names []string) {
	for _, maker := range makersIn(importPath, filepath.Join(build.Default.GOROOT, "src", importPath), importPath, typeName, nil) {
		names = append(names, maker.Name)
	}
	return names
}

func TestMakersAreFoundByTheirSignatures(t *testing.T) {
	for typeName, want := range map[string]string{
		"net/netip.Prefix": "ParsePrefix PrefixFrom AddrFrom4", "regexp.Regexp": "Compile", "net/url.URL": "Parse", "reflect.Type": "TypeOf",
	} {
		importPath, name, _ := strings.Cut(typeName, ".")
		for _, maker := range strings.Fields(want) {
			if got := standardMakers(importPath, name); !slices.Contains(got, maker) {
				t.Errorf("%s lacks %s among %v", typeName, maker, got)
			}
		}
	}
}

// Nothing is called here.
func TestNoMakerThatReachesOutsideIsOffered(t *testing.T) {
	for _, typeName := range []string{"net.Conn", "net.Listener", "net.TCPConn", "net.UDPConn", "net.TCPAddr", "archive/zip.ReadCloser", "crypto/tls.Certificate"} {
		importPath, name, _ := strings.Cut(typeName, ".")
		got := slices.DeleteFunc(standardMakers(importPath, name), func(name string) bool { return name == "X509KeyPair" || name == "TCPAddrFromAddrPort" })
		if len(got) > 0 {
			t.Errorf("%s is offered %v", typeName, got)
		}
	}
	for _, importPath := range []string{"os", "os/exec", "net/http", "syscall"} {
		if !actsOutside.MatchString(importPath) {
			t.Errorf("%s is asked for makers", importPath)
		}
	}
}

func TestTheTypesOfATypeSwitchAreOffered(t *testing.T) {
	const source = `package p
import ("os"; u "net/url")
func f(v any) { switch v.(type) { case int, *u.URL, *os.File: } }`
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if got := Switched([]*ast.File{file}); len(got) != 1 || got[0].Value != "(**other.URL)(nil)" || got[0].Imports["net/url"] != "other" {
		t.Errorf("got %+v", got)
	}
}

func TestAHelperHasAPlaceForEachParameter(t *testing.T) {
	for name, h := range inMemory {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+h.source, 0)
		if err != nil || file.Decls[0].(*ast.FuncDecl).Type.Params.NumFields() != strings.Count(h.extra().Name, "%s") {
			t.Errorf("%s is called as %s (%v)", name, h.extra().Name, err)
		}
	}
}

func TestAllMakersAndVariablesThatTheTestsUseAreOffered(t *testing.T) {
	source := "package p\ntype T struct{ n int }\nvar Used, Unused T\nvar Literal = T{}\n"
	for i := range 2 * mostMakers {
		source += fmt.Sprintf("func Make%d() T { return T{} }\n", i)
	}
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "p.go"), []byte(source), 0o644)
	os.WriteFile(filepath.Join(dir, "p_test.go"), []byte("package p_test\nvar _ = []any{p.Make20, p.Used, p.Literal}"), 0o644)
	var got []string
	for _, maker := range makersIn("p", dir, "p", "T", selected(read(dir, true, ""))) {
		got = append(got, maker.Name)
	}
	for name, want := range map[string]bool{"Make0": true, "Make19": false, "Make20": true, "Used": true, "Literal": true, "Unused": false} {
		if slices.Contains(got, name) != want {
			t.Errorf("%s among %v: want %t", name, got, want)
		}
	}
}

func TestTheStructsOfTheTestsAreCopiedWithTheirTags(t *testing.T) {
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "p_test.go"), []byte(strings.ReplaceAll(`package p
type inner struct{ N int }
type loop struct{ Next *loop }
func f() {
	type outer struct {
		*inner 'x:",inline"'
		When []time.Time 'x:"when,flow"'
		Other other.T
		hidden int
	}
	_ = []struct{ name string }{}
}`, "'", "`")), 0o644)
	got := Structs(dir, []string{"flow"})
	want := "(*struct{*worker.Base `x:\",inline\"`; When []time.Time `x:\"when,flow\"`})(nil)"
	if len(got) != 2 || got[0].Value != want || got[1].Value != "(*struct{N int})(nil)" {
		t.Errorf("got %+v", got)
	}
}
