package verify

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Reflection cannot find a package's functions, so petri adds a file to it that lists them.
// The compiler has the last word on that list. An entry that it refuses, as an instance of a
// generic function may be, is tried with other types or left out.

// An entry is one line of a table.
type entry struct {
	// list is funcs, types, vars or consts, and format has the name's place in Go code.
	list, name, format string
	parameters         *ast.FieldList
	// tried counts the element types that it has been given.
	tried int
}

// elementTypes are given to type parameters: the first two to each, and the others to one that takes neither.
var elementTypes = []string{"int", "string", "float64", "uint64", "[]byte"}

// A table is the entries of one side's package.
type table struct {
	pkg     string
	entries []entry
	// zeroUsable is as in an api, and refused names the generic ones for which no types were found.
	zeroUsable map[string]bool
	refused    []string
}

var speaksOfZero = regexp.MustCompile(`(?i)zero[- ]value|zero \w+ is (ready|valid|usable|an? )`)

// newTable has what is exported, and any functions that are named.
func newTable(files []*sourceFile, named []string) *table {
	t := &table{pkg: files[0].syntax.Name.Name, zeroUsable: map[string]bool{}}
	for _, file := range files {
		for _, d := range file.syntax.Decls {
			switch d := d.(type) {
			case *ast.FuncDecl:
				if d.Recv == nil && (d.Name.IsExported() || slices.Contains(named, d.Name.Name)) {
					t.add(entry{"funcs", d.Name.Name, "%s", d.Type.TypeParams, 0})
				}
			case *ast.GenDecl:
				t.addGroup(d)
			}
		}
	}
	return t
}

func (t *table) addGroup(group *ast.GenDecl) {
	typed := false // a constant without a type or a value has those of the one before
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			t.zeroUsable[spec.Name.Name] = speaksOfZero.MatchString(group.Doc.Text() + spec.Doc.Text())
			if _, isInterface := spec.Type.(*ast.InterfaceType); spec.Name.IsExported() && !isInterface {
				t.add(entry{"types", spec.Name.Name, "(*%s)(nil)", spec.TypeParams, 0})
			}
		case *ast.ValueSpec:
			typed = spec.Type != nil || typed && spec.Values == nil
			for _, name := range spec.Names {
				if name.IsExported() && group.Tok == token.VAR {
					t.add(entry{list: "vars", name: name.Name, format: "&%s"})
				} else if name.IsExported() && typed {
					t.add(entry{list: "consts", name: name.Name, format: "%s"})
				}
			}
		}
	}
}

func (t *table) add(e entry) {
	t.entries = append(t.entries, e)
	if e.parameters != nil {
		e.tried++
		t.entries = append(t.entries, e)
	}
}

// instance is the name with its type arguments, which follow the shapes of their constraints.
func (e entry) instance() string {
	if e.parameters == nil {
		return e.name
	}
	element := elementTypes[e.tried]
	var arguments []string
	for _, parameter := range e.parameters.List {
		constraint := parameter.Type
		if tilde, ok := constraint.(*ast.UnaryExpr); ok {
			constraint = tilde.X
		}
		argument := element
		switch constraint.(type) {
		case *ast.ArrayType:
			argument = "[]" + element
		case *ast.MapType:
			argument = "map[" + element + "]" + element
		case *ast.StarExpr:
			argument = "*" + element
		}
		arguments = append(arguments, slices.Repeat([]string{argument}, len(parameter.Names))...)
	}
	return e.name + "[" + strings.Join(arguments, ",") + "]"
}

const tableFile = "petri_table.go"

// The entries start on this line.
const firstEntryLine = 3

func (t *table) source() []byte {
	text := fmt.Appendf(nil, "package %s\nfunc PetriTable(funcs, types, vars, consts map[string]interface{}) {\n", t.pkg)
	for _, e := range t.entries {
		// The maps are out of the way of any name of the package's, since those that are exported have capitals.
		text = fmt.Appendf(text, "%s[%q] = "+e.format+"\n", e.list, e.instance(), e.instance())
	}
	return append(text, "}\n"...)
}

var complaintOnTable = regexp.MustCompile(tableFile + `:(\d+):`)

// mend reports whether the compiler has complained of any entry.
func (t *table) mend(complaint string) bool {
	refused := map[int]bool{}
	for _, m := range complaintOnTable.FindAllStringSubmatch(complaint, -1) {
		line, _ := strconv.Atoi(m[1])
		refused[line-firstEntryLine] = true
	}
	var kept []entry
	for i, e := range t.entries {
		hasTwin := func(j int) bool { return j >= 0 && j < len(t.entries) && t.entries[j].name == e.name }
		switch {
		case !refused[i]:
			kept = append(kept, e)
		case hasTwin(i+1) || hasTwin(i-1) && !refused[i-1]:
		case e.parameters != nil && e.tried+1 < len(elementTypes):
			e.tried = max(e.tried+1, 2)
			kept = append(kept, e)
		case e.parameters != nil:
			t.refused = append(t.refused, e.name)
		}
	}
	mended := !slices.Equal(kept, t.entries)
	t.entries = kept
	return mended
}
