package verify

import (
	"cmp"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// The workers describe their APIs, and this file keeps what both have. It also works out how
// a value of each type can be come by. Plain data is written as a literal. A value with
// private fields comes only from an earlier call, so that it is a valid one.

// The two sides, as indexes.
const (
	oldSide = iota
	newSide
)

// A goType is one that both sides have, in the same shape.
type goType struct {
	// Type is the new side's.
	*worker.Type
	sides [2]*worker.Type
	key   string
	index int

	elem, mapKey *goType
	in, out      []*goType
	fields       []field
	// literal is set if it can be written down, and makeable if it can be come by in any way.
	literal, makeable bool
	// makers give something that can be passed as this type, and methods take it as their receiver.
	makers    []maker
	methods   []*function
	identity  *function
	constants []*function
	// passes says how a result of each type is passed as this one.
	passes map[*goType]worker.Form
	// passedAs are the types that have this one among those.
	passedAs []*goType
	// copied is set if the API itself hands it out by value.
	copied bool
}

type field struct {
	name, tag string
	*goType
}

// A maker is one result of a function.
type maker struct {
	*function
	result int
}

// A function is anything that a step can do on both sides.
type function struct {
	*worker.Func
	sides [2]*worker.Func
	// key is the workers', and name what results call it, as Parse or Decimal.Add.
	key   string
	name  string
	index int
	// results leave out a last error.
	in, results []*goType
	fails       bool
	callable    bool
	// These are places among its parameters and its results; trust.go says what a token is.
	tokensIn, tokensOut []int
}

// isLibrary reports whether its steps run the code under test.
func (f *function) isLibrary() bool { return f.Role <= worker.Invoke }

// receiver is nil for what is no method.
func (f *function) receiver() *goType {
	switch {
	case f.Role != worker.Method && f.Role != worker.Setter && f.Role != worker.Invoke:
		return nil
	case f.in[0].Kind == reflect.Pointer:
		return f.in[0].elem
	}
	return f.in[0]
}

// An api is what programs are made of.
type api struct {
	sides     [2]worker.API
	types     map[string]*goType
	typeList  []*goType
	functions []*function
	// dynamic are the types that an empty interface is given.
	dynamic []*goType
	// skipped says why a function is in no program.
	skipped map[string]string
	// zeroUsable has the names of the types whose docs speak of their zero value.
	zeroUsable map[string]bool
	// sealed is as in a worker.Setup.
	sealed bool
}

func newAPI(sides [2]worker.API, zeroUsable map[string]bool) *api {
	a := &api{sides: sides, types: map[string]*goType{}, skipped: map[string]string{}, zeroUsable: zeroUsable}
	a.keepSharedTypes()
	for _, key := range slices.Sorted(maps.Keys(sides[newSide].Funcs)) {
		a.addFunction(key)
	}
	for key, f := range sides[oldSide].Funcs {
		if sides[newSide].Funcs[key] == nil {
			a.skip(sides[oldSide], f, "only the old side has it")
		}
	}
	for _, key := range worker.DynamicKeys() {
		a.dynamic = append(a.dynamic, a.types[key])
	}
	a.findWays()
	return a
}

// keepSharedTypes drops a type whose shape differs, and then all that are made of it.
func (a *api) keepSharedTypes() {
	for key, new := range a.sides[newSide].Types {
		old := a.sides[oldSide].Types[key]
		if old != nil && old.Kind == new.Kind && old.Len == new.Len && old.Variadic == new.Variadic && slices.Equal(partsOf(old), partsOf(new)) {
			a.types[key] = &goType{Type: new, sides: [2]*worker.Type{old, new}, key: key}
		}
	}
	lost := func(key string) bool { return key != "" && a.types[key] == nil }
	for before := -1; before != len(a.types); {
		before = len(a.types)
		maps.DeleteFunc(a.types, func(_ string, t *goType) bool { return slices.ContainsFunc(partsOf(t.Type), lost) })
	}
	for _, key := range slices.Sorted(maps.Keys(a.types)) {
		t := a.types[key]
		t.index = len(a.typeList)
		a.typeList = append(a.typeList, t)
		t.elem, t.mapKey = a.types[t.Elem], a.types[t.Key]
		t.in, t.out = a.lookUp(t.In), a.lookUp(t.Out)
		for _, f := range t.Fields {
			same := func(other worker.Field) bool { return other.Name == f.Name && other.Type == f.Type }
			if !lost(f.Type) && slices.ContainsFunc(t.sides[oldSide].Fields, same) {
				t.fields = append(t.fields, field{f.Name, f.Tag, a.types[f.Type]})
			}
		}
	}
}

func partsOf(t *worker.Type) []string {
	return slices.Concat([]string{t.Elem, t.Key}, t.In, []string{""}, t.Out)
}

func (a *api) lookUp(keys []string) (types []*goType) {
	for _, key := range keys {
		types = append(types, a.types[key])
	}
	return types
}

func nameOf(side worker.API, f *worker.Func) string {
	if f.Role != worker.Method && f.Role != worker.Setter && f.Role != worker.Invoke {
		return f.Name
	}
	receiver := side.Types[f.In[0]]
	if receiver.Kind == reflect.Pointer {
		receiver = side.Types[receiver.Elem]
	}
	return cmp.Or(receiver.Name, "func") + "." + cmp.Or(f.Name, "call")
}

// skip notes only what a user would look for: functions, and the methods of exported types.
func (a *api) skip(side worker.API, f *worker.Func, reason string) {
	name := nameOf(side, f)
	foreign := f.Role == worker.Method && !side.Types[cmp.Or(side.Types[f.In[0]].Elem, f.In[0])].Own
	if (f.Role == worker.Function || f.Role == worker.Method && token.IsExported(name)) && !foreign {
		a.skipped[name] = reason
	}
}

const onlyNew = "only the new side has it"

func (a *api) addFunction(key string) {
	old, new := a.sides[oldSide].Funcs[key], a.sides[newSide].Funcs[key]
	if old == nil {
		a.skip(a.sides[newSide], new, onlyNew)
		return
	}
	f := &function{Func: new, sides: [2]*worker.Func{old, new}, name: nameOf(a.sides[newSide], new), index: len(a.functions)}
	f.in, f.results = a.lookUp(new.In), a.lookUp(new.Out)
	same := old.Role == new.Role && slices.Equal(old.In, new.In) && slices.Equal(old.Out, new.Out) && old.Variadic == new.Variadic
	if !same || slices.Contains(f.in, nil) || slices.Contains(f.results, nil) || len(f.results) >= worker.MostResults {
		a.skip(a.sides[newSide], new, "its signature, or a type in it, differs between the sides")
		return
	}
	if last := len(f.results) - 1; last >= 0 && f.isLibrary() && f.results[last].key == "error" {
		f.results = f.results[:last]
		f.fails = true
	}
	f.key = key
	a.functions = append(a.functions, f)
}

// setup tells a worker of all that.
func (a *api) setup(side int, weights []uint32) worker.Setup {
	s := worker.Setup{Fields: map[string][]string{}, Tokens: map[int][]int{}, Hidden: a.hidden(side), Sealed: a.sealed, Weights: weights}
	for _, f := range a.functions {
		s.Funcs = append(s.Funcs, f.key)
		if f.tokensOut != nil {
			s.Tokens[f.index] = f.tokensOut
		}
	}
	for _, t := range a.typeList {
		s.Types = append(s.Types, t.key)
		for _, f := range t.fields {
			s.Fields[t.key] = append(s.Fields[t.key], f.name)
		}
	}
	return s
}

// hidden are the fields and String methods that only one side would show.
func (a *api) hidden(side int) map[string]bool {
	hidden := map[string]bool{}
	for key, own := range a.sides[side].Types {
		shared, name := a.types[key], own.Package+"."+own.Name
		for _, f := range own.Fields {
			if shared == nil || !slices.ContainsFunc(shared.fields, func(other field) bool { return other.name == f.Name }) {
				hidden[name+"."+f.Name] = true
			}
		}
		if showsString(own) && (shared == nil || !shared.hasString()) {
			hidden[name+".String"] = true
		}
	}
	return hidden
}

func showsString(t *worker.Type) bool {
	return t.Kind == reflect.Struct && t.Private && slices.Contains(t.Methods, "String")
}

// hasString reports whether values of the type are seen through their String method.
func (t *goType) hasString() bool {
	return showsString(t.sides[oldSide]) && showsString(t.sides[newSide])
}

// base is what a pointer points to, or else the type itself.
func (t *goType) base() *goType {
	if t.Kind == reflect.Pointer {
		return t.elem
	}
	return t
}

func (t *goType) isInteger() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Uint64 }
func (t *goType) isSigned() bool  { return t.Kind >= reflect.Int && t.Kind <= reflect.Int64 }
func (t *goType) isFloat() bool   { return t.Kind >= reflect.Float32 && t.Kind <= reflect.Complex128 }
func (t *goType) isBytes() bool   { return t.Kind == reflect.Slice && t.elem.key == "uint8" }
func (t *goType) isText() bool    { return t.Kind == reflect.String || t.isBytes() }
func (t *goType) isAny() bool     { return t.Kind == reflect.Interface && t.Methods == nil && !t.Private }
func (t *goType) isScalar() bool  { return t.Kind <= reflect.Complex128 || t.Kind == reflect.String }
