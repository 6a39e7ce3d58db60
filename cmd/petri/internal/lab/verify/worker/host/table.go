package host

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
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

// A Table is the entries of one side's package.
type Table struct {
	entries []entry
	// Refused names the generic functions and types for which no types were found.
	Refused  []string
	Extras   []Extra
	Borrowed Borrowed
	// Counted are the files that have counters, and Sizes count those of each package.
	Counted map[string][]byte
	Sizes   []int
}

// NewTable has what is exported, and any functions that are named. Of the constants without a type, which may fit none, it has the changed ones.
func NewTable(source []ast.Decl, named []string, changed func(name string) bool) *Table {
	t := &Table{}
	for _, d := range source {
		if group, ok := d.(*ast.GenDecl); ok {
			t.addGroup(group, changed)
		} else if f, ok := d.(*ast.FuncDecl); ok && f.Recv == nil && (f.Name.IsExported() || slices.Contains(named, f.Name.Name)) {
			t.add(entry{"funcs", f.Name.Name, "%s", f.Type.TypeParams, 0})
		}
	}
	return t
}

// Has reports whether there is such a function.
func (t *Table) Has(function string) bool {
	return slices.ContainsFunc(t.entries, func(e entry) bool { return e.list == "funcs" && e.name == function })
}

// StandIn is the variable by which each instance of an old function gives way to the same of a new one.
func (t *Table) StandIn(old, new string) string {
	pairs := map[string]string{}
	for _, from := range t.entries {
		for _, to := range t.entries {
			if from.name == old && to.name == new && from.tried == to.tried {
				pairs[from.instance()] = to.instance()
			}
		}
	}
	encoded, _ := json.Marshal(pairs)
	return worker.PairsVariable + "=" + string(encoded)
}

func (t *Table) addGroup(group *ast.GenDecl, changed func(string) bool) {
	typed := false // a constant without a type or a value has those of the one before
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if _, isInterface := spec.Type.(*ast.InterfaceType); spec.Name.IsExported() && !isInterface {
				t.add(entry{"types", spec.Name.Name, "(*%s)(nil)", spec.TypeParams, 0})
			}
		case *ast.ValueSpec:
			typed = spec.Type != nil || typed && spec.Values == nil
			for _, name := range spec.Names {
				if name.IsExported() && group.Tok == token.VAR {
					t.add(entry{list: "vars", name: name.Name, format: "&%s"})
				} else if name.IsExported() && (typed || changed(name.Name)) {
					t.add(entry{list: "consts", name: name.Name, format: "%s"})
				}
			}
		}
	}
}

func (t *Table) add(e entry) {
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
	var names, arguments []string
	for _, parameter := range e.parameters.List {
		for _, name := range parameter.Names {
			names = append(names, name.Name)
		}
	}
	other := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	for _, parameter := range e.parameters.List {
		constraint, argument := parameter.Type, element
		if tilde, ok := constraint.(*ast.UnaryExpr); ok {
			constraint = tilde.X
		}
		switch constraint.(type) {
		case *ast.ArrayType, *ast.MapType, *ast.StarExpr, *ast.FuncType, *ast.ChanType:
			argument = other.ReplaceAllString(types.ExprString(constraint), element)
		}
		arguments = append(arguments, slices.Repeat([]string{argument}, len(parameter.Names))...)
	}
	return e.name + "[" + strings.Join(arguments, ",") + "]"
}

// Borrowed is code from the package's tests, inside it and outside it, without its package clause.
type Borrowed struct{ Internal, External string }

// An Extra gives a worker something from outside its package. Each has a file, so that one that is refused can be left out.
type Extra struct {
	worker.Func
	// Value is Go code, which needs the Imports, by their paths, and the Declarations.
	Value, Declarations string
	Imports             map[string]string
}

func (e Extra) source(workerPath string) []byte {
	text := fmt.Appendf(nil, "package main\nimport worker %q\n", workerPath)
	for _, path := range slices.Sorted(maps.Keys(e.Imports)) {
		text = fmt.Appendf(text, "import %s %q\n", e.Imports[path], path)
	}
	return fmt.Appendf(text, "func init() { others = append(others, worker.Other{Func: %#v, Value: %s}) }\n%s\n", e.Func, e.Value, e.Declarations)
}

const tableFile = "petri_table.go"

// The entries start on this line.
const firstEntryLine = 3

func (t *Table) source(pkg string) []byte {
	text := fmt.Appendf(nil, "package %s\nfunc PetriTable(funcs, types, vars, consts map[string]interface{}) {\n", pkg)
	for _, e := range t.entries {
		// The maps are out of the way of any name of the package's, since those that are exported have capitals.
		text = fmt.Appendf(text, "%s[%q] = "+e.format+"\n", e.list, e.instance(), e.instance())
	}
	return append(text, "}\n"...)
}

var complaintOnTable = lazy.Compile(tableFile + `:(\d+):`)

// mend reports whether the compiler has complained of any entry.
func (t *Table) mend(complaint string) bool {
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
			t.Refused = append(t.Refused, e.name)
		}
	}
	var extras []Extra
	for i, extra := range t.Extras {
		if !strings.Contains(complaint, fmt.Sprintf("petri_extra%d.go:", i)) {
			extras = append(extras, extra)
		}
	}
	borrowed := t.Borrowed
	if strings.Contains(complaint, "petri_borrowed.go:") {
		t.Borrowed = Borrowed{}
	}
	mended := borrowed != t.Borrowed || !slices.Equal(kept, t.entries) || len(extras) < len(t.Extras)
	t.entries, t.Extras = kept, extras
	return mended
}
