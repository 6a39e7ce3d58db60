package prog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// What only a caller has is written out for it: callbacks, iterators, channels, and stubs for interfaces.
// Each does as the worker's does. A stub is a struct with a callback for each method.

func (p *Printer) callback(t *Type, v worker.Value) string {
	if t.yielded() != nil {
		return p.iterator(t, v)
	}
	var pointers, body []string
	for i := range t.Params {
		pointers = append(pointers, fmt.Sprint("&a", i))
	}
	arguments := strings.Join(pointers, ", ")
	onlyFails := len(t.out) == 0 || len(t.out) == 1 && t.out[0].key == "error"
	if v.N != worker.OrderSeed && p.Noting && (onlyFails || p.quiet) {
		body = append(body, "calls = append(calls, see.show("+arguments+"))")
	}
	choice := fmt.Sprintf("see.choose(%d, %s) == true", v.N, arguments)
	if len(t.Params) == 0 {
		choice = fmt.Sprint("n <= ", v.N+1)
	} else if v.N == 0 {
		choice = "true"
	}
	for i, result := range t.out {
		code := ""
		switch like := slices.Index(t.Params, result); {
		case v.N == worker.OrderSeed && result.Kind == reflect.Bool:
			code = "r0 = see.order(&a0, &a1) < 0"
		case v.N == worker.OrderSeed:
			code = "r0 = see.order(&a0, &a1)"
		case result.Kind == reflect.Bool:
			code = fmt.Sprintf("r%d = %s", i, choice)
		case i < len(v.Items) && v.Items[i].Form != worker.Zero:
			code = fmt.Sprintf("r%d = %s", i, p.value(result, v.Items[i], false))
		case like >= 0:
			code = fmt.Sprintf("r%d = a%d", i, like)
		case result.key == "error" && choice != "true":
			p.Use("io")
			code = fmt.Sprintf("if !(%s) { r%d = io.EOF }", choice, i)
		case result.key == "int" && len(t.Params) > 0 && t.Params[0].key == "[]uint8":
			code = fmt.Sprintf("r%d = len(a0)", i)
		default:
			continue
		}
		body = append(body, code)
	}
	if len(t.out) > 0 {
		body = append(body, "return")
	}
	head, code := "func"+p.signature(t), strings.Join(body, "; ")
	p.UsesObserver = p.UsesObserver || strings.Contains(code, "see.")
	if len(t.Params) == 0 && strings.Contains(code, choice) {
		return fmt.Sprintf("func(n int) %s { return %[1]s { n++; %s } }(0)", head, code)
	}
	return head + " { " + code + " }"
}

func (p *Printer) iterator(t *Type, v worker.Value) string {
	var yields []string
	for items := range slices.Chunk(v.Items, len(t.yielded())) {
		var values []string
		for i, item := range items {
			values = append(values, p.value(t.yielded()[i], item, false))
		}
		yields = append(yields, "a0("+strings.Join(values, ", ")+")")
	}
	if yields == nil {
		return "func" + p.signature(t) + " {}"
	}
	return "func" + p.signature(t) + " { _ = " + strings.Join(yields, " && ") + " }"
}

func (p *Printer) channel(t *Type, v worker.Value) string {
	body := fmt.Sprintf("c := make(chan %s, %d); ", p.typeName(t.elem), len(v.Items)+int(v.N))
	for _, item := range v.Items {
		body += "c <- " + p.value(t.elem, item, false) + "; "
	}
	if v.N == 0 {
		body += "close(c); "
	}
	return "func() " + p.typeName(t) + " { " + body + "return c }()"
}

func stubName(t *Type) string {
	return worker.StubPrefix + syntax.Letters(t.Package+t.Name)
}

// Stub returns the name and the declaration of one for an interface. They are "" if a caller could write none.
// Of those with private methods only testing.TB gets one, which embeds it.
func (p *Printer) Stub(t *Type) (name, declaration string) {
	if t.Kind != reflect.Interface || !t.isNameable() || t.Private && t.key != "testing.TB" || !slices.Equal(t.Signatures, t.sides[Old].Signatures) {
		return "", ""
	}
	name = stubName(t)
	fields, methods := "", ""
	if t.Private {
		fields = p.typeName(t) + "\n"
	}
	for i, method := range p.API.lookUp(t.Signatures) {
		if method == nil || !method.isNameable() {
			return "", ""
		}
		var arguments []string
		for j := range method.Params {
			arguments = append(arguments, fmt.Sprint("a", j))
		}
		call := "s.On" + t.Methods[i] + "(" + strings.Join(arguments, ", ")
		if method.Variadic {
			call += "..."
		}
		if len(method.out) > 0 {
			call = "return " + call
		}
		fields += fmt.Sprintf("On%s func%s\n", t.Methods[i], p.signature(method))
		methods += fmt.Sprintf("\nfunc (s %s) %s%s {\nif s.On%[2]s == nil {\nreturn\n}\n%[4]s)\n}\n", name, t.Methods[i], p.signature(method), call)
	}
	return name, fmt.Sprintf("type %s struct {\n%s}\n%s", name, fields, methods)
}

// declare is for a type of petri's own. One that is no stub is declared in the function, where it can keep its name.
func (p *Printer) declare(t *Type) {
	list, declaration := &p.Locals, ""
	if i := slices.IndexFunc(p.API.typeList, func(of *Type) bool { return of.Kind == reflect.Interface && stubName(of) == t.Name }); i >= 0 {
		list = &p.Declarations
		_, declaration = p.Stub(p.API.typeList[i])
	} else {
		declaration = "type " + t.Name + " " + p.structure(t)
	}
	if !slices.Contains(*list, declaration) {
		*list = append(*list, declaration)
	}
}
