package verify

import (
	"cmp"
	"fmt"
	"math"
	pathpkg "path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A source writes a program as Go, in one side's names.
type source struct {
	api  *api
	side int
	// inside is the path of the package, if the code is to stand in it.
	inside string
	// imports has the name of each package that the code so far needs, by its path.
	imports map[string]string
	// subject is the package under test.
	subject struct{ name, path string }
	// names are those of slots, and inlined the code of those that are used once.
	names, inlined map[worker.Slot]string
	// noting has callbacks note their calls. quiet is set for a step that has no results to speak of.
	noting, quiet bool
	usesEye       bool
}

// standardNames are those that a test may need for packages of the standard library.
var standardNames = strings.Fields("big bufio bytes context crc32 fmt iotest math rand reflect sort strconv strings testing time")

func (s *source) qualifier(name, path string) string {
	if path == s.inside {
		return ""
	}
	if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") && slices.Contains(standardNames, name) {
		name += "pkg"
	}
	if s.imports != nil {
		s.imports[path] = name
	}
	return name + "."
}

func (s *source) use(path string) { s.qualifier(pathpkg.Base(path), path) }

func (s *source) typeName(t *goType) string {
	own := t.sides[s.side]
	switch {
	case own.Path != "":
		return s.qualifier(own.Package, own.Path) + own.Name
	case t.key == "uint8":
		return "byte"
	case own.Name != "":
		return own.Name
	case t.Kind == reflect.Pointer:
		return "*" + s.typeName(t.elem)
	case t.Kind == reflect.Slice:
		return "[]" + s.typeName(t.elem)
	case t.Kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len, s.typeName(t.elem))
	case t.Kind == reflect.Map:
		return "map[" + s.typeName(t.mapKey) + "]" + s.typeName(t.elem)
	case t.Kind == reflect.Func:
		return "func" + s.signature(t)
	case t.Kind == reflect.Struct:
		var fields []string
		for _, f := range t.fields {
			fields = append(fields, strings.TrimSuffix(f.name+" "+s.typeName(f.goType)+" "+strconv.Quote(f.tag), ` ""`))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	return strings.Replace(t.key, "interface {}", "interface{}", 1)
}

// signature names its parameters a0, a1, and its results r0, r1.
func (s *source) signature(t *goType) string {
	list := func(letter string, types []*goType) string {
		var parts []string
		for i, t := range types {
			parts = append(parts, fmt.Sprint(letter, i, " ", s.typeName(t)))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	return strings.TrimSuffix(list("a", t.in)+" "+list("r", t.out), " ()")
}

// convert gives some code a type, where its place does not.
func (s *source) convert(t *goType, code string) string {
	name := s.typeName(t)
	if strings.HasPrefix(name, "*") || strings.HasPrefix(name, "func") {
		name = "(" + name + ")"
	}
	return name + "(" + code + ")"
}

// value may write a bare constant, unless it has to be typed.
func (s *source) value(t *goType, v worker.Value, typed bool) string {
	if v.IsReference() {
		return s.reference(v)
	}
	code, isConstant := s.constant(t, v)
	switch {
	case isConstant && typed && !slices.Contains([]string{"int", "string", "bool"}, t.key):
		return s.convert(t, code)
	case code != "":
		return code
	case v.Form == worker.Zero && t.isNameable() && (t.Kind == reflect.Struct || t.Kind == reflect.Array):
		return s.typeName(t) + "{}"
	case v.Form == worker.Zero:
		return "*new(" + s.typeName(t) + ")"
	case t.isBytes() && v.N > 0:
		return fmt.Sprintf("append(make(%s, 0, %d), %s...)", s.typeName(t), len(v.S)+int(v.N), s.text(v.S))
	case t.isBytes() && v.S == "":
		return s.typeName(t) + "{}"
	case t.isBytes(): // a conversion alone may leave room to spare
		return fmt.Sprintf("%s[:%d:%[2]d]", s.convert(t, s.text(v.S)), len(v.S))
	case t.Kind == reflect.Interface:
		held := s.value(s.api.typeList[v.N], v.Items[0], true)
		if typed {
			return s.convert(t, held)
		}
		return held
	case t.Kind == reflect.Func && typed:
		return s.convert(t, s.callback(t, v.N))
	case t.Kind == reflect.Func:
		return s.callback(t, v.N)
	case t.Kind == reflect.Pointer && t.elem.Kind == reflect.Struct && v.Items[0].Form == worker.Literal:
		return "&" + s.value(t.elem, v.Items[0], true)
	case t.Kind == reflect.Pointer:
		return fmt.Sprintf("&[]%s{%s}[0]", s.typeName(t.elem), s.value(t.elem, v.Items[0], false))
	}
	return s.typeName(t) + "{" + strings.Join(s.items(t, v), ", ") + "}"
}

func (s *source) reference(v worker.Value) string {
	name := cmp.Or(s.inlined[worker.Slot(v.N)], s.names[worker.Slot(v.N)])
	return map[worker.Form]string{worker.Address: "&", worker.Pointee: "*"}[v.Form] + name
}

// constant is "" for what is no scalar and not nil. The code of a scalar may already have its type.
func (s *source) constant(t *goType, v worker.Value) (code string, isConstant bool) {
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
			s.use("math")
		}
		if t.Kind >= reflect.Complex64 && v.Form != worker.Zero {
			return s.convert(t, "complex("+cmp.Or(odd, code)+", 1)"), false
		}
		if odd != "" {
			return s.convert(t, odd), false
		}
		return code, true
	case t.Kind == reflect.String && t.Path != "" && s.text(v.S) != strconv.Quote(v.S):
		return s.convert(t, s.text(v.S)), false
	case t.Kind == reflect.String:
		return s.text(v.S), true
	case v.Form == worker.Zero && t.Kind != reflect.Struct && t.Kind != reflect.Array:
		return "nil", true
	}
	return "", false
}

// text writes the longest run in a long string as a repetition.
func (s *source) text(text string) string {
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
	s.use("strings")
	repeated := fmt.Sprintf("strings.Repeat(%q, %d)", text[from:from+unit], (to-from)/unit)
	return strings.TrimSuffix(strings.TrimPrefix(s.text(text[:from])+"+"+repeated+"+"+s.text(text[to:]), `""+`), `+""`)
}

func (s *source) items(t *goType, v worker.Value) (items []string) {
	for i, item := range v.Items {
		code := ""
		if t.Kind != reflect.Struct || item.Form != worker.Zero {
			code = s.value(s.api.typeOfItem(t, v, i), item, false)
		}
		switch {
		case code == "":
		case t.Kind == reflect.Struct:
			items = append(items, t.fields[i].name+": "+code)
		case t.Kind == reflect.Map && i%2 == 1:
			items[len(items)-1] += ": " + code
		default:
			items = append(items, code)
		}
	}
	if t.Kind == reflect.Map { // a literal may not have a key twice, and the last one counts
		slices.Reverse(items)
		seen := map[string]bool{}
		for i := range items {
			key := s.value(t.mapKey, v.Items[len(v.Items)-2-2*i], false)
			if seen[key] {
				items[i] = ""
			}
			seen[key] = true
		}
		slices.Reverse(items)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// callback does what the worker's does.
func (s *source) callback(t *goType, seed uint64) string {
	var pointers, body []string
	for i := range t.in {
		pointers = append(pointers, fmt.Sprint("&a", i))
	}
	arguments := strings.Join(pointers, ", ")
	if seed != worker.OrderSeed && s.noting && (len(t.out) == 0 || s.quiet) {
		body = append(body, "calls = append(calls, eye.show("+arguments+"))")
	}
	for i, result := range t.out {
		code := ""
		switch first := slices.Index(t.in, result); {
		case seed == worker.OrderSeed && result.Kind == reflect.Bool:
			code = "eye.order(&a0, &a1) < 0"
		case seed == worker.OrderSeed:
			code = "eye.order(&a0, &a1)"
		case result.Kind == reflect.Bool && seed == 0:
			code = "true"
		case result.Kind == reflect.Bool:
			code = strings.TrimSuffix(fmt.Sprintf("eye.choose(%d, %s", seed, arguments), ", ") + ") == true"
		case first >= 0:
			code = fmt.Sprint("a", first)
		default:
			continue
		}
		body = append(body, fmt.Sprintf("r%d = %s", i, code))
	}
	if len(t.out) > 0 {
		body = append(body, "return")
	}
	code := "func" + s.signature(t) + " { " + strings.Join(body, "; ") + " }"
	s.usesEye = s.usesEye || strings.Contains(code, "eye.")
	return code
}

// expression is a step's call. In a repeated one, i counts the times.
func (s *source) expression(step worker.Step) string {
	f := s.api.functions[step.Func]
	name := f.sides[s.side].Name
	s.quiet = !slices.ContainsFunc(f.results, func(t *goType) bool { return t.Kind != reflect.Bool })
	var args []string
	for i, v := range step.Args {
		t := f.in[i]
		code := s.value(t, v, f.Role == worker.Identity || step.Times > 1 && t.isScalar())
		switch {
		case step.Times > 1 && v.Form == worker.Literal && t.isInteger():
			code += " + " + s.convert(t, fmt.Sprintf("i*%d", step.Stride))
		case step.Times > 1 && v.Form == worker.Literal && t.Kind == reflect.String:
			s.use("strconv")
			code += " + " + s.convert(t, "strconv.Itoa(i)")
		case f.Variadic && i == len(f.in)-1 && code == "nil":
			continue
		case f.Variadic && i == len(f.in)-1:
			code += "..."
		}
		args = append(args, code)
	}
	if f.receiver() != nil {
		args[0] = strings.TrimLeft(args[0], "&*")
	}
	switch f.Role {
	case worker.Identity:
		return args[0]
	case worker.New:
		return "new(" + s.typeName(f.results[0].elem) + ")"
	case worker.Constant, worker.Variable:
		return s.qualifier(s.subject.name, s.subject.path) + name
	case worker.Setter:
		return args[0] + "." + name + " = " + args[1]
	case worker.Invoke:
		return args[0] + "(" + strings.Join(args[1:], ", ") + ")"
	case worker.Method:
		return args[0] + "." + name + "(" + strings.Join(args[1:], ", ") + ")"
	case worker.Helper:
		for _, path := range f.Import {
			s.use(path)
		}
		for _, arg := range args {
			name = strings.Replace(name, "%s", strings.ReplaceAll(arg, "%", "\x00"), 1)
		}
		return strings.ReplaceAll(name, "\x00", "%")
	}
	return s.qualifier(s.subject.name, s.subject.path) + name + "(" + strings.Join(args, ", ") + ")"
}
