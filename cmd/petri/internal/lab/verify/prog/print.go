package prog

import (
	"cmp"
	"fmt"
	"go/types"
	"maps"
	"math"
	pathpkg "path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Printer writes programs as Go, in one side's names.
type Printer struct {
	API  *API
	Side int
	// Name and Path are those of the package under test. Inside is set if the code is to stand in it.
	Name, Path string
	Inside     bool
	// Imports has, by its path, the name of each package that the code so far needs.
	Imports map[string]string
	// Noting has callbacks add their calls to a list named calls. UsesObserver is set once the code needs one, named see.
	Noting, UsesObserver bool

	// Declarations are what the code needs beside it, and Locals what it needs before it, in its function.
	Declarations, Locals []string

	// names are those of slots, and inlined the code of those that are used once.
	names, inlined map[worker.Slot]string
	// unused has each variable, and is set until it is used.
	unused map[string]bool
	// quiet is set for a step that has no results to speak of.
	quiet bool
}

// takenName matches what a test may need for its own variables, and for packages of the standard library.
var takenName = lazy.Compile(`^([avr]\d+|[bcint]|err|got|want|see|calls|done|both|start|memory|printed|` +
	`worker|big|bufio|bytes|context|crc32|errors|fmt|fs|fstest|http|httptest|io|iotest|math|os|rand|reflect|runtime|sort|strconv|strings|sync|testing|time)$`)

// Qualifier stands before a name of some package.
func (p *Printer) Qualifier(name, path string) string {
	if p.Inside && path == p.Path {
		return ""
	}
	if p.Imports == nil {
		p.Imports = map[string]string{}
	}
	first, _, _ := strings.Cut(path, "/")
	isStandard := path != p.Path && !strings.Contains(first, ".")
	for p.Imports[path] == "" {
		if !isStandard && takenName.MatchString(name) || types.Universe.Lookup(name) != nil || slices.Contains(slices.Collect(maps.Values(p.Imports)), name) {
			name += "pkg"
		} else {
			p.Imports[path] = name
		}
	}
	return p.Imports[path] + "."
}

// Use imports a package of the standard library.
func (p *Printer) Use(path string) { p.Qualifier(pathpkg.Base(path), path) }

// Plain writes what the observer has shown of a value as Go, if == can compare the two. Otherwise it is "".
func (p *Printer) Plain(t *Type, shown string) string {
	switch {
	case t != nil && t.isNameable() && (t.isInteger() || t.Kind == reflect.Bool):
		return p.convert(t, shown)
	case t != nil && t.key == "string" && strings.HasSuffix(shown, `"`):
		return shown
	}
	return ""
}

func (p *Printer) typeName(t *Type) string {
	own := t.sides[p.Side]
	switch {
	case own.Local:
		p.declare(t)
		return own.Name
	case t.Kind == reflect.Func && !t.isNameable():
		return "func" + p.signature(t)
	case own.Path != "":
		return p.Qualifier(own.Package, own.Path) + own.Name
	case t.key == "uint8":
		return "byte"
	case own.Name != "":
		return own.Name
	case t.Kind == reflect.Pointer:
		return "*" + p.typeName(t.elem)
	case t.Kind == reflect.Slice:
		return "[]" + p.typeName(t.elem)
	case t.Kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len, p.typeName(t.elem))
	case t.Kind == reflect.Map:
		return "map[" + p.typeName(t.mapKey) + "]" + p.typeName(t.elem)
	case t.Kind == reflect.Func:
		return "func" + p.signature(t)
	case t.Kind == reflect.Chan:
		return t.Dir.String() + " " + p.typeName(t.elem)
	case t.Kind == reflect.Struct:
		return p.structure(t)
	}
	return strings.Replace(t.key, "interface {}", "interface{}", 1)
}

func (p *Printer) structure(t *Type) string {
	var fields []string
	for _, f := range t.fields {
		code := p.typeName(f.Type)
		if !f.embedded {
			code = f.name + " " + code
		}
		fields = append(fields, strings.TrimSuffix(code+" "+strconv.Quote(f.tag), ` ""`))
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

// signature names its parameters a0, a1, and its results r0, r1.
func (p *Printer) signature(t *Type) string {
	list := func(letter string, types []*Type) string {
		var parts []string
		for i, t := range types {
			parts = append(parts, fmt.Sprint(letter, i, " ", p.typeName(t)))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	parameters := list("a", t.Params)
	if t.Variadic {
		last := fmt.Sprint("a", len(t.Params)-1, " ")
		at := strings.LastIndex(parameters, last+"[]")
		parameters = parameters[:at] + last + "..." + parameters[at+len(last+"[]"):]
	}
	return strings.TrimSuffix(parameters+" "+list("r", t.out), " ()")
}

// convert gives some code a type, where its place does not.
func (p *Printer) convert(t *Type, code string) string {
	name := p.typeName(t)
	if strings.HasPrefix(name, "*") || strings.Contains(name, "func(") || t.Kind == reflect.Chan {
		name = "(" + name + ")"
	}
	return name + "(" + code + ")"
}

// value may write a bare constant, unless it has to be typed.
func (p *Printer) value(t *Type, v worker.Value, typed bool) string {
	if v.IsReference() {
		return p.reference(v)
	}
	code, isConstant := p.constant(t, v)
	switch {
	case isConstant && typed && !slices.Contains([]string{"int", "string", "bool"}, t.key):
		return p.convert(t, code)
	case code != "":
		return code
	case v.Form == worker.Zero && t.isNameable() && (t.Kind == reflect.Struct || t.Kind == reflect.Array):
		return p.typeName(t) + "{}"
	case v.Form == worker.Zero:
		return "*new(" + p.typeName(t) + ")"
	case t.isBytes() && v.N > 0:
		return fmt.Sprintf("append(make(%s, 0, %d), %s...)", p.typeName(t), len(v.S)+int(v.N), p.text(v.S))
	case t.isBytes() && v.S == "":
		return p.typeName(t) + "{}"
	case t.isBytes(): // a conversion alone may leave room to spare
		return fmt.Sprintf("%s[:%d:%[2]d]", p.convert(t, p.text(v.S)), len(v.S))
	case t.Kind == reflect.Interface:
		held := p.value(p.API.typeList[v.N], v.Items[0], true)
		if typed {
			return p.convert(t, held)
		}
		return held
	case t.Kind == reflect.Chan:
		return p.channel(t, v)
	case t.Kind == reflect.Func && typed:
		return p.convert(t, p.callback(t, v))
	case t.Kind == reflect.Func:
		return p.callback(t, v)
	case t.Kind == reflect.Pointer && t.elem.Kind == reflect.Struct && v.Items[0].Form == worker.Literal:
		return "&" + p.value(t.elem, v.Items[0], true)
	case t.Kind == reflect.Pointer:
		return fmt.Sprintf("&[]%s{%s}[0]", p.typeName(t.elem), p.value(t.elem, v.Items[0], false))
	}
	return p.typeName(t) + "{" + strings.Join(p.items(t, v), ", ") + "}"
}

func (p *Printer) reference(v worker.Value) string {
	name := cmp.Or(p.inlined[worker.Slot(v.N)], p.names[worker.Slot(v.N)])
	if p.unused[name] {
		p.unused[name] = false
	}
	return operators[v.Form] + name
}

var operators = map[worker.Form]string{worker.Address: "&", worker.Pointee: "*"}

// constant is "" for what is no scalar and not nil. The code of a scalar may already have its type.
func (p *Printer) constant(t *Type, v worker.Value) (code string, isConstant bool) {
	f := math.Float64frombits(v.N)
	switch {
	case t.Kind == reflect.Bool:
		return strconv.FormatBool(v.N&1 == 1), true
	case t.isSigned():
		return strconv.FormatInt(int64(v.N), 10), true
	case t.isInteger() || t.Kind == reflect.Uintptr:
		return strconv.FormatUint(v.N, 10), true
	case t.isFloat():
		code = strconv.FormatFloat(f, 'g', -1, 64)
		odd := map[string]string{"NaN": "math.NaN()", "+Inf": "math.Inf(1)", "-Inf": "math.Inf(-1)", "-0": "math.Copysign(0, -1)"}[code]
		if odd != "" {
			p.Use("math")
		}
		if t.Kind >= reflect.Complex64 && v.Form != worker.Zero {
			return p.convert(t, "complex("+cmp.Or(odd, code)+", 1)"), false
		}
		if odd != "" {
			return p.convert(t, odd), false
		}
		return code, true
	case t.Kind == reflect.String && t.Path != "" && p.text(v.S) != strconv.Quote(v.S):
		return p.convert(t, p.text(v.S)), false
	case t.Kind == reflect.String:
		return p.text(v.S), true
	case v.Form == worker.Zero && t.Kind != reflect.Struct && t.Kind != reflect.Array:
		return "nil", true
	}
	return "", false
}

// text writes the longest run in a long string as a repetition.
func (p *Printer) text(text string) string {
	const long, longestUnit = 48, 16
	var from, to, unit int
	for size := 1; size <= longestUnit && len(text) > long; size++ {
		for start, end := 0, size; end <= len(text); end++ {
			if end == len(text) || text[end] != text[end-size] {
				if whole := (end - start) / size * size; whole > to-from+size {
					from, to, unit = start, start+whole, size
				}
				start = end - size + 1
			}
		}
	}
	if to-from < long {
		return strconv.Quote(text)
	}
	p.Use("strings")
	repeated := fmt.Sprintf("strings.Repeat(%q, %d)", text[from:from+unit], (to-from)/unit)
	return strings.TrimSuffix(strings.TrimPrefix(p.text(text[:from])+"+"+repeated+"+"+p.text(text[to:]), `""+`), `+""`)
}

func (p *Printer) items(t *Type, v worker.Value) (items []string) {
	code := func(i int) string { return p.value(p.API.typeOfItem(t, v, i), v.Items[i], false) }
	seen := map[string]bool{}
	for i, item := range slices.Backward(v.Items) { // a literal may not have a key twice, and the last one counts
		switch {
		case t.Kind != reflect.Struct && t.Kind != reflect.Map:
			items = append(items, code(i))
		case t.Kind == reflect.Struct && item.Form != worker.Zero:
			items = append(items, t.fields[i].name+": "+code(i))
		case t.Kind == reflect.Map && i%2 == 0 && !seen[code(i)]:
			seen[code(i)] = true
			items = append(items, code(i)+": "+code(i+1))
		}
	}
	slices.Reverse(items)
	return items
}

// expression is a step's call. In a repeated one, i counts the times.
func (p *Printer) expression(step worker.Step) string {
	f := p.API.Functions[step.Func]
	name := f.sides[p.Side].Name
	p.quiet = !slices.ContainsFunc(f.Results, func(t *Type) bool { return t.Kind != reflect.Bool })
	isPrintf := f.Variadic && f.Params[len(f.Params)-1].elem.isAny()
	var args []string
	for i, v := range step.Args {
		t := f.Params[i]
		if f.spreads(i) && !v.IsReference() {
			args = append(args, p.items(t, v)...)
			continue
		}
		code := p.value(t, v, f.Role == worker.Identity || step.Times > 1 && t.isScalar())
		switch {
		case step.Times > 1 && v.Form == worker.Literal && t.isInteger():
			code += " + " + p.convert(t, fmt.Sprintf("i*%d", step.Stride))
		case step.Times > 1 && v.Form == worker.Literal && t.Kind == reflect.String:
			p.Use("strconv")
			code += " + " + p.convert(t, "strconv.Itoa(i)")
		case isPrintf && i == len(f.Params)-2 && t.key == "string": // go test would have vet refuse a made-up format
			code = "string([]byte(" + code + "))"
		case f.Variadic && i == len(f.Params)-1 && code == "nil" && !isPrintf:
			continue
		case f.Variadic && i == len(f.Params)-1:
			code += "..."
		}
		args = append(args, code)
	}
	if f.Receiver() != nil && f.Role != worker.Drain {
		args[0] = strings.TrimLeft(args[0], "&*")
	}
	switch f.Role {
	case worker.Identity:
		if step.Args[0].IsReference() {
			return p.convert(f.Params[0], args[0])
		}
		return args[0]
	case worker.New:
		return "new(" + p.typeName(f.Results[0].elem) + ")"
	case worker.Constant, worker.Variable:
		return p.NameOf(f)
	case worker.Drain:
		p.UsesObserver = true
		return "see.drain(" + args[0] + ")"
	case worker.Part:
		if step.Args[0].Form != worker.Same {
			return "(" + args[0] + ")" + name
		}
		return args[0] + name
	case worker.Setter:
		return args[0] + "." + name + " = " + args[1]
	case worker.Invoke:
		return args[0] + "(" + strings.Join(args[1:], ", ") + ")"
	case worker.Method:
		return args[0] + "." + name + "(" + strings.Join(args[1:], ", ") + ")"
	case worker.Helper, worker.Setting:
		if f.Source != "" && !slices.Contains(p.Declarations, f.Source) {
			p.Declarations = append(p.Declarations, f.Source)
		}
		for _, path := range f.Import {
			p.Use(path)
		}
		for _, arg := range args {
			name = strings.Replace(name, "%s", strings.ReplaceAll(arg, "%", "\x00"), 1)
		}
		return strings.ReplaceAll(name, "\x00", "%")
	}
	return p.NameOf(f) + "(" + strings.Join(args, ", ") + ")"
}

// NameOf is that of a function, a constant or a variable, with its package.
func (p *Printer) NameOf(f *Function) string {
	own := f.sides[p.Side]
	if own.Package != "" {
		return p.Qualifier(own.Package, own.Import[0]) + own.Name
	}
	if own.Role == worker.Maker { // it stands among the tests outside the package
		return own.Name
	}
	return p.Qualifier(p.Name, p.Path) + own.Name
}
