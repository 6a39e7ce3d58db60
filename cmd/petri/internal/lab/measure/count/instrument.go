package count

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
)

// An instrumenter gives the files of one package their counters.
type instrumenter struct {
	importPath, packageName string
	// table has a line for each counter: its file, its function, and where its statements start.
	table []string
}

// preemption is a function that the runtime calls at moments of its own choosing, which would make counts vary.
const preemption = "internal/stringslite.HasPrefix"

// A source is a file on its way to the compiler.
type source struct {
	// path is where the text lies, and name what the user calls the file.
	path, name string
	text       []byte
	// generated is set for what cgo has made of it, whose //line comments lead back to the user's file.
	generated bool
}

// addFile returns the text with its counters.
func (in *instrumenter) addFile(s source) ([]byte, error) {
	file, err := syntax.Parse(s.path, s.text)
	if err != nil {
		return nil, err
	}
	in.packageName = file.Name.Name
	offset := file.Offset
	inserts := Inserts{}
	for _, d := range file.Decls {
		if in.importPath+"."+symbol(d) == preemption {
			continue
		}
		counter := func(statements ...ast.Stmt) string {
			name := s.name
			var positions []string
			for _, statement := range statements {
				p := file.Positions.PositionFor(statement.Pos(), s.generated)
				positions = append(positions, fmt.Sprint(p.Line, ":", p.Column))
				if s.generated {
					name = filepath.Base(p.Filename)
				}
			}
			in.table = append(in.table, name+"\t"+symbol(d)+"\t"+strings.Join(positions, " "))
			return fmt.Sprintf("petriAdd(&petriCounts[%d]);", len(in.table)-1)
		}
		inserts.Count(d, offset, counter)
		for _, body := range emptyLoopBodies(d) {
			inserts[offset(body.Lbrace)+1] += counter(body)
		}
	}
	// The directive keeps the file's own path in a stack trace, by which a benchmark may find its data.
	directive := fmt.Appendf(nil, "//line %s:1:1\n", s.path)
	return append(directive, bytes.TrimPrefix(inserts.Into(s.text), []byte("\ufeff"))...), nil
}

// emptyLoopBodies count as one statement each, which is the loop's step. Other loops have their bodies to count by.
func emptyLoopBodies(node ast.Node) (bodies []*ast.BlockStmt) {
	for n := range ast.Preorder(node) {
		var body *ast.BlockStmt
		switch loop := n.(type) {
		case *ast.ForStmt:
			body = loop.Body
		case *ast.RangeStmt:
			body = loop.Body
		}
		if body != nil && split(body.List) == nil {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// symbol names a declaration's function as a CPU profile does. A closure goes by the one around it.
func symbol(d ast.Decl) string {
	f, ok := d.(*ast.FuncDecl)
	if !ok {
		return "init"
	}
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return f.Name.Name
	}
	receiver, _, generic := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
	if generic {
		receiver += "[...]"
	}
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + f.Name.Name
}

// The two functions are the harness's. The linker brings them, since few packages may import testing.
const declarations = `package %s

import _ "unsafe"

var petriCounts [%d]uint64

//go:linkname petriAdd petri.add
//go:noescape
func petriAdd(counter *uint64)

//go:linkname petriRegister petri.register
func petriRegister(path, table string, counts []uint64)

func init() { petriRegister(%q, %q, petriCounts[:]) }
`

// declare returns the file that the counters need.
func (in *instrumenter) declare() []byte {
	return fmt.Appendf(nil, declarations, in.packageName, len(in.table), in.importPath, strings.Join(in.table, "\n"))
}
