// Package prog makes, mutates, minimizes and prints programs: short sequences of calls to an API that two sides have in
// common. It starts no process.
//
// Plain data is written as a literal. A value with private fields comes only from an earlier call, so that it is one that a
// caller could have.
package prog

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// The two sides, as indexes.
const (
	Old = iota
	New
)

// A Type is one that both sides have, in the same shape.
type Type struct {
	// Type is the new side's.
	*worker.Type
	sides [2]*worker.Type
	key   string
	index int

	elem, mapKey *Type
	Params, out  []*Type
	fields       []field
	// literal is set if it can be written down, and makeable if it can be come by in any way.
	literal, makeable bool
	// makers give something that can be passed as this type, and methods take it as their receiver.
	makers  []maker
	methods []*Function
	// plainMakers are, for an interface, those that write down a value of the module's.
	plainMakers []maker
	identity    *Function
	constants   []*Function
	// passes says how a result of each type is passed as this one.
	passes map[*Type]worker.Form
	// passedAs are the types that have this one among those.
	passedAs []*Type
	// copied is set if the API itself hands it out by value.
	copied bool
}

type field struct {
	name, tag string
	embedded  bool
	*Type
}

// A maker is one result of a function.
type maker struct {
	*Function
	result int
}

// A Function is anything that a step can do on both sides.
type Function struct {
	*worker.Func
	sides [2]*worker.Func
	// Key is the workers', and Label what results call it, as Parse or Decimal.Add. Index is its place in the API.
	Key, Label string
	Index      int
	// Results leave out a last error, for which Fails is set.
	Params, Results []*Type
	Fails, Callable bool
	// Favoured is set if it may open the way to the change.
	Favoured bool
	// Incidental is set for one that only helps to make values.
	Incidental bool
	// These are places among its parameters and its results; trust.go says what a token is.
	tokensIn, tokensOut []int
	// nilChecks are the places of the parameters that may be nil.
	nilChecks []int
}

// PlainName is a label as the function's declaration has it, without type arguments.
func PlainName(label string) string { return typeArguments.ReplaceAllString(label, "") }

var typeArguments = lazy.Compile(`\[.*\]`)

// SetsOnlyGlobals reports whether a call can show nothing to its caller.
func (f *Function) SetsOnlyGlobals() bool {
	canShow := func(t *Type) bool { return !t.isScalar() && t.Kind != reflect.Struct && t.Kind != reflect.Interface }
	return f.Role == worker.Function && len(f.Results) == 0 && !f.Fails && !slices.ContainsFunc(f.Params, canShow)
}

// IsLibrary reports whether its steps run the code under test.
func (f *Function) IsLibrary() bool { return f.Role <= worker.Drain }

func hasReceiver(f *worker.Func) bool { return f.Role >= worker.Method && f.Role <= worker.Setter }

// IsOwn reports whether it is a function of the package, or a method that its module declares.
func (f *Function) IsOwn() bool {
	return f.Role == worker.Function || f.Role == worker.Method && f.Receiver().Own
}

// Receiver is nil for what is no method.
func (f *Function) Receiver() *Type {
	switch {
	case !hasReceiver(f.Func):
		return nil
	case f.Params[0].Kind == reflect.Pointer:
		return f.Params[0].elem
	}
	return f.Params[0]
}

// An API is what programs are made of: all that the two sides have, in the same shape.
type API struct {
	Functions []*Function
	// Skipped says, by its label, why a function is in no program.
	Skipped map[string]string
	// Sealed is as in a worker.Setup.
	Sealed bool
	// Errors are the variables that an error is held against, the package's own first.
	Errors []*Function
	// Parallel is set if programs are to be tried with several processors too.
	Parallel bool
	// Prints is set if the standard output is to be looked at.
	Prints bool

	sides    [2]worker.API
	types    map[string]*Type
	typeList []*Type
	// dynamic are the types that an empty interface is given, and ownDynamic those of the package.
	dynamic, ownDynamic []*Type
	// decoders are the functions that take a text, and then an empty interface.
	decoders []*Function
	// zeroUsable has the names of the types whose docs speak of their zero value.
	zeroUsable map[string]bool
}

// NewAPI takes what two workers have said of themselves, and the package's declarations.
func NewAPI(sides [2]worker.API, source []ast.Decl) *API {
	a := &API{sides: sides, types: map[string]*Type{}, Skipped: map[string]string{}, zeroUsable: zeroUsableIn(source)}
	a.keepSharedTypes()
	for _, key := range slices.Sorted(maps.Keys(sides[New].Funcs)) {
		a.addFunction(key)
	}
	for key, f := range sides[Old].Funcs {
		if sides[New].Funcs[key] == nil {
			a.skip(sides[Old], f, "only the old side has it")
		}
	}
	a.findMakers()
	a.findDynamic()
	a.findTokens(source)
	for _, own := range []bool{true, false} {
		for _, f := range a.Functions {
			if f.Role == worker.Variable && f.Results[0].key == "error" && (f.Import == nil) == own && len(a.Errors) < 64 { // each is a bit
				a.Errors = append(a.Errors, f)
			}
		}
	}
	return a
}

// KeepTo marks as incidental the functions that an earlier API lacks: they have come with the makers of other packages.
func (a *API) KeepTo(earlier *API) {
	labels := map[string]bool{}
	for _, f := range earlier.Functions {
		labels[f.Label] = true
	}
	for _, f := range a.Functions {
		f.Incidental = !labels[f.Label]
	}
	maps.DeleteFunc(a.Skipped, func(label, _ string) bool { return !labels[label] && earlier.Skipped[label] == "" })
}

// keepSharedTypes drops a type whose shape differs, and then all that are made of it.
func (a *API) keepSharedTypes() {
	for key, new := range a.sides[New].Types {
		old := a.sides[Old].Types[key]
		if old != nil && old.Kind == new.Kind && old.Len == new.Len && old.Dir == new.Dir && old.Variadic == new.Variadic && slices.Equal(partsOf(old), partsOf(new)) {
			a.types[key] = &Type{Type: new, sides: [2]*worker.Type{old, new}, key: key}
		}
	}
	lost := func(key string) bool { return key != "" && a.types[key] == nil }
	for before := -1; before != len(a.types); {
		before = len(a.types)
		maps.DeleteFunc(a.types, func(_ string, t *Type) bool { return slices.ContainsFunc(partsOf(t.Type), lost) })
	}
	for _, key := range slices.Sorted(maps.Keys(a.types)) {
		t := a.types[key]
		t.index = len(a.typeList)
		a.typeList = append(a.typeList, t)
		t.elem, t.mapKey = a.types[t.Elem], a.types[t.Key]
		t.Params, t.out = a.lookUp(t.In), a.lookUp(t.Out)
		for _, f := range t.Fields {
			same := func(other worker.Field) bool { return other.Name == f.Name && other.Type == f.Type }
			if !lost(f.Type) && slices.ContainsFunc(t.sides[Old].Fields, same) {
				t.fields = append(t.fields, field{f.Name, f.Tag, f.Embedded, a.types[f.Type]})
			}
		}
	}
}

func partsOf(t *worker.Type) []string {
	return slices.Concat([]string{t.Elem, t.Key}, t.In, []string{""}, t.Out)
}

func (a *API) lookUp(keys []string) (types []*Type) {
	for _, key := range keys {
		types = append(types, a.types[key])
	}
	return types
}

func nameOf(side worker.API, f *worker.Func) string {
	if !hasReceiver(f) {
		return f.Name
	}
	receiver := side.Types[f.In[0]]
	if receiver.Kind == reflect.Pointer {
		receiver = side.Types[receiver.Elem]
	}
	return cmp.Or(receiver.Name, "func") + "." + cmp.Or(f.Name, "call")
}

// skip notes only what a user would look for: functions, and the methods of exported types.
func (a *API) skip(side worker.API, f *worker.Func, reason string) {
	name := nameOf(side, f)
	foreign := f.Role == worker.Method && !side.Types[cmp.Or(side.Types[f.In[0]].Elem, f.In[0])].Own
	if (f.Role == worker.Function || f.Role == worker.Method && token.IsExported(name)) && !foreign {
		a.Skipped[name] = reason
	}
}

// OnlyNew is why a function that was added is skipped.
const OnlyNew = "only the new side has it"

func (a *API) addFunction(key string) {
	old, new := a.sides[Old].Funcs[key], a.sides[New].Funcs[key]
	if old == nil {
		a.skip(a.sides[New], new, OnlyNew)
		return
	}
	f := &Function{Func: new, sides: [2]*worker.Func{old, new}, Key: key, Label: nameOf(a.sides[New], new), Index: len(a.Functions)}
	f.Params, f.Results = a.lookUp(new.In), a.lookUp(new.Out)
	same := old.Role == new.Role && slices.Equal(old.In, new.In) && slices.Equal(old.Out, new.Out) && old.Variadic == new.Variadic
	if !same || slices.Contains(f.Params, nil) || slices.Contains(f.Results, nil) || len(f.Results) >= worker.MostResults {
		a.skip(a.sides[New], new, "its signature, or a type in it, differs between the sides")
		return
	}
	if last := len(f.Results) - 1; last >= 0 && (f.IsLibrary() || f.Role == worker.Maker) && f.Results[last].key == "error" {
		f.Results = f.Results[:last]
		f.Fails = true
	}
	a.Functions = append(a.Functions, f)
}

// Setup tells a worker of all that.
func (a *API) Setup(side int, weights []uint32) worker.Setup {
	s := worker.Setup{Fields: map[string][]string{}, Tokens: map[int][]int{}, Hidden: a.Hidden(side), Sealed: a.Sealed, Weights: weights}
	for _, f := range a.Functions {
		s.Funcs = append(s.Funcs, f.Key)
		if a.Prints {
			s.Prints = append(s.Prints, "what "+f.Label+" prints")
		}
		if f.tokensOut != nil {
			s.Tokens[f.Index] = f.tokensOut
		}
	}
	for _, f := range a.Errors {
		s.Errors = append(s.Errors, f.Index)
	}
	for _, t := range a.typeList {
		s.Types = append(s.Types, t.key)
		for _, f := range t.fields {
			s.Fields[t.key] = append(s.Fields[t.key], f.name)
		}
	}
	return s
}

// Hidden are the fields and String methods that only one side would show.
func (a *API) Hidden(side int) map[string]bool {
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

// Stringer is the String method through which values of the type are seen, or nil.
func (t *Type) Stringer() *Function {
	i := slices.IndexFunc(t.methods, func(f *Function) bool { return f.Name == "String" })
	if i < 0 || !t.hasString() {
		return nil
	}
	return t.methods[i]
}

// hasString reports whether values of the type are seen through their String method.
func (t *Type) hasString() bool {
	return showsString(t.sides[Old]) && showsString(t.sides[New])
}

// Base is what a pointer points to, or else the type itself.
func (t *Type) Base() *Type {
	if t.Kind == reflect.Pointer {
		return t.elem
	}
	return t
}

func (t *Type) isInteger() bool { return t.Kind >= reflect.Int && t.Kind <= reflect.Uint64 }
func (t *Type) isSigned() bool  { return t.Kind >= reflect.Int && t.Kind <= reflect.Int64 }
func (t *Type) isFloat() bool   { return t.Kind >= reflect.Float32 && t.Kind <= reflect.Complex128 }
func (t *Type) isBytes() bool   { return t.Kind == reflect.Slice && t.elem.key == "uint8" }
func (t *Type) isText() bool    { return t.Kind == reflect.String || t.isBytes() }
func (t *Type) isAny() bool     { return t.Kind == reflect.Interface && t.Methods == nil && !t.Private }
func (t *Type) isScalar() bool  { return t.Kind <= reflect.Complex128 || t.Kind == reflect.String }

// yielded are the types that an iterator gives, or nil for any other type.
func (t *Type) yielded() []*Type {
	if t.Kind != reflect.Func || len(t.Params) != 1 || len(t.out) != 0 {
		return nil
	}
	if yield := t.Params[0]; yield.Kind == reflect.Func && !yield.Variadic && len(yield.out) == 1 && yield.out[0].key == "bool" {
		return yield.Params
	}
	return nil
}

// IsPlain reports whether looking at a value shows all of it.
func (t *Type) IsPlain() bool {
	return t.isScalar() || t.hasString() || t.literal && t.Kind != reflect.Func && t.Kind != reflect.Chan && t.Kind != reflect.Interface &&
		(t.elem == nil || t.elem == t || t.elem.Kind == reflect.Struct && t.elem.literal || t.elem.isScalar() || t.elem.isBytes())
}

// Finishers are the methods by which a stream writes out what it holds back.
func (t *Type) Finishers() []*Function {
	return slices.DeleteFunc(slices.Clone(t.methods), func(f *Function) bool { return f.Name != "Close" && f.Name != "Flush" })
}

// looksAlike reports whether reflection finds the same in a value on both sides. Any other would show its private form to code that takes anything.
func (t *Type) looksAlike() bool { return t.sides[Old].Shape == t.sides[New].Shape }
