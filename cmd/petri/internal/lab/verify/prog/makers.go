package prog

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// findMakers works out which functions can be called, and where their arguments come from.
func (a *API) findMakers() {
	for range 3 { // a function that was returned may return another
		for _, f := range a.Functions {
			for _, t := range f.Results {
				t.copied = t.copied || f.IsOwn() || f.Role == worker.Maker || f.IsLibrary() && f.Params[0].copied
			}
		}
	}
	for _, t := range a.typeList {
		t.passes = a.passesAs(t)
		for from := range t.passes {
			// Any number or text can be written down, and one from a call is of no more use.
			if t.Path != "" || !t.isScalar() {
				from.passedAs = append(from.passedAs, t)
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for _, t := range a.typeList {
			if !t.literal && a.isLiteral(t) {
				t.literal = true
				t.makeable = true
				grown = true
			}
		}
		for _, f := range a.Functions {
			if !f.Callable && a.canCall(f) {
				a.admit(f)
				grown = true
			}
		}
	}
	for _, f := range a.Functions {
		if i := slices.IndexFunc(f.Params, func(t *Type) bool { return !t.makeable }); !f.Callable && i >= 0 && (f.Receiver() == nil || f.Receiver().Kind != reflect.Interface) {
			spelt := (&Printer{API: a, Side: New}).typeName(f.Params[i])
			a.skip(a.sides[New], f.Func, "no way is known to make a "+spelt)
		}
	}
}

// passesAs gives the types whose values can be passed as one, and how.
func (a *API) passesAs(t *Type) map[*Type]worker.Form {
	passes := map[*Type]worker.Form{t: worker.Same}
	pointer := a.types["*"+t.key]
	switch {
	case t.Kind == reflect.Pointer:
		passes[t.elem] = worker.Address
	case t.Kind == reflect.Interface:
		for _, other := range a.typeList {
			if !other.implements(t) {
				continue
			}
			passes[other] = worker.Same
			if other.Kind == reflect.Pointer && !other.elem.implements(t) {
				passes[other.elem] = worker.Address
			}
		}
	case t.Kind == reflect.Chan && a.twoWay(t) != nil:
		passes[a.twoWay(t)] = worker.Same
	// A struct with private fields may not be copied, unless its library does so itself.
	case pointer != nil && (t.copied || !t.isOpaque()):
		passes[pointer] = worker.Pointee
	}
	return passes
}

func (t *Type) implements(wanted *Type) bool {
	return slices.Contains(t.sides[Old].Implements, wanted.key) && slices.Contains(t.Implements, wanted.key)
}

func (t *Type) isOpaque() bool {
	return t.Kind == reflect.Struct && (t.Private || t.sides[Old].Private)
}

func (a *API) isLiteral(t *Type) bool {
	if !t.isNameable() && t.Kind != reflect.Func { // a function's literal needs no name
		return false
	}
	switch t.Kind {
	case reflect.Uintptr:
		return false
	case reflect.Slice, reflect.Array, reflect.Chan:
		return t.elem.makeable
	case reflect.Map:
		return t.elem.makeable && t.mapKey.makeable
	case reflect.Pointer:
		return t.elem.literal && t.elem.Kind != reflect.Func
	case reflect.Struct:
		return !t.isOpaque()
	case reflect.Func:
		return !a.isOption(t) && !slices.ContainsFunc(t.yielded(), func(item *Type) bool { return !item.makeable }) &&
			!slices.ContainsFunc(slices.Concat(t.Params, t.out), func(part *Type) bool { return !part.isNameable() })
	}
	return t.isScalar() || t.isAny()
}

// isOption reports whether the library makes functions of a type itself, as it does its options.
func (a *API) isOption(t *Type) bool { return t.Own && t.copied }

// isNameable reports whether a test outside the package can write the type.
func (t *Type) isNameable() bool {
	if t.Name != "" {
		_, arguments, _ := strings.Cut(t.Name, "[")
		hidden := !t.Own && slices.Contains(strings.Split(t.Path, "/"), "internal")
		return t.Path == "" || token.IsExported(t.Name) && !hidden && !strings.Contains(arguments, ".")
	}
	parts := slices.Concat(t.Params, t.out)
	switch t.Kind {
	case reflect.Interface:
		return t.isAny()
	case reflect.Struct:
		for _, f := range t.fields {
			parts = append(parts, f.Type)
		}
		if t.Private || len(t.fields) < len(t.Fields) {
			return false
		}
	}
	return !slices.ContainsFunc(append(parts, t.elem, t.mapKey), func(part *Type) bool { return part != nil && !part.isNameable() })
}

func (a *API) canCall(f *Function) bool {
	switch f.Role {
	case worker.Identity:
		t := f.Params[0]
		isPointedTo := t.Kind == reflect.Interface && t.makeable && t.Name != "" // a variable of its type has to hold a value first
		return (t.literal || isPointedTo) && t.isNameable()
	case worker.Invoke, worker.Drain: // what petri has made itself has nothing to show
		if !f.Params[0].copied && f.Params[0].Kind != reflect.Chan {
			return false
		}
	case worker.Method:
		isReal := func(m maker) bool { return !m.Results[m.result].Base().Local }
		if t := f.Params[0]; t.Kind == reflect.Interface && !t.copied && !(t.Own && slices.ContainsFunc(t.makers, isReal)) {
			return false
		}
	case worker.Part:
		part := f.Results[0].Base()
		return (part.isOpaque() || part.Kind == reflect.Interface) && slices.ContainsFunc(f.Params[0].makers, maker.IsLibrary)
	case worker.New:
		return a.mayStartFromZero(f.Results[0].elem)
	case worker.Setter: // any other struct gets its fields in a literal
		if !f.Receiver().isOpaque() {
			return false
		}
	}
	needed := f.Params
	if f.Variadic { // it can be left empty
		needed = needed[:len(needed)-1]
	}
	return !slices.ContainsFunc(needed, func(t *Type) bool { return !t.makeable })
}

var speaksOfZero = lazy.Compile(`(?i)zero[- ]value|zero \w+ is (ready|valid|usable|an? )`)

func zeroUsableIn(source []ast.Decl) map[string]bool {
	usable := map[string]bool{}
	for _, d := range source {
		group, _ := d.(*ast.GenDecl)
		for i := 0; group != nil && group.Tok == token.TYPE && i < len(group.Specs); i++ {
			spec := group.Specs[i].(*ast.TypeSpec)
			usable[spec.Name.Name] = speaksOfZero.MatchString(group.Doc.Text() + spec.Doc.Text())
		}
	}
	return usable
}

var fillsItsReceiver = lazy.Compile(`^(Unmarshal|Scan$|GobDecode$|SetString$|SetBytes$|Parse)`)

// mayStartFromZero guesses whether a library means new(T) to work. If it does not,
// whatever a zero value does is no promise.
func (a *API) mayStartFromZero(t *Type) bool {
	if !t.isOpaque() || !t.isNameable() {
		return false
	}
	made := slices.ContainsFunc(a.Functions, func(f *Function) bool {
		gives := slices.ContainsFunc(f.Results, func(result *Type) bool { return result.Base() == t })
		return f.IsLibrary() && f.Receiver() != t && gives
	})
	name, _, _ := strings.Cut(t.Name, "[")
	return !made || a.zeroUsable[name] || slices.ContainsFunc(t.Methods, fillsItsReceiver.MatchString)
}

func (a *API) admit(f *Function) {
	f.Callable = true
	switch receiver := f.Receiver(); {
	case f.Role == worker.Identity && f.Params[0].literal:
		f.Params[0].identity = f
	case f.Role == worker.Constant:
		f.Results[0].constants = append(f.Results[0].constants, f)
	case receiver != nil:
		receiver.methods = append(receiver.methods, f)
	}
	for i, result := range f.Results {
		if f.Role == worker.Variable && result.Base().Path == "" && result.key != "error" { // a table of the package's is not the caller's to change
			continue
		}
		for _, t := range result.passedAs {
			onlyNames := f.Role == worker.Identity && !result.literal && t.Kind != reflect.Pointer
			if f.Role == worker.Drain || f.Role == worker.Maker && t.key == "error" || onlyNames {
				continue
			}
			t.makers = append(t.makers, maker{f, i})
			t.makeable = true
			if f.Role == worker.Identity && t.Kind == reflect.Interface && result.Own && !result.Local {
				t.plainMakers = append(t.plainMakers, maker{f, i})
			}
		}
	}
}

// isEnum reports whether the type's constants seem to be all of its valid values. Those of a plain int or string never are.
func (t *Type) isEnum() bool {
	far := func(c *Function) bool { return max(c.Number, -c.Number) > 4*int64(len(t.constants)) }
	return t.Path != "" && len(t.constants) > 1 && !slices.ContainsFunc(t.constants, far)
}

// findDynamic chooses what an empty interface is given.
func (a *API) findDynamic() {
	for _, t := range a.lookUp(a.sides[New].Dynamic) {
		if t != nil && t.Kind != reflect.Interface && t.isNameable() {
			a.dynamic = append(a.dynamic, t)
		}
	}
	for _, f := range a.Functions {
		if f.Role == worker.Function && f.Callable && len(f.Params) > 1 && f.Params[0].isText() && f.Params[1].isAny() {
			a.decoders = append(a.decoders, f)
		}
	}
	for _, t := range a.typeList {
		if t.Base().Own && t.looksAlike() && t.makeable && t.isNameable() && t.Base().Kind != reflect.Interface && t.Base().Kind != reflect.Func {
			a.ownDynamic = append(a.ownDynamic, t)
		}
	}
}

// Lacking are the named types that some wanted functions take, and for which the package has no maker but new.
func (a *API) Lacking(wanted func(label string) bool) (lacking []*Type) {
	var add func(t *Type)
	add = func(t *Type) {
		isMade := func(m maker) bool { return m.Role != worker.New && m.Receiver() != t.Base() }
		switch {
		case t == nil || slices.Contains(lacking, t.Base()):
		case t.Base().Name == "":
			add(t.elem)
			add(t.mapKey)
			for _, item := range t.yielded() {
				add(item)
			}
		case !t.Base().literal && !slices.ContainsFunc(t.makers, isMade):
			lacking = append(lacking, t.Base())
		}
	}
	for _, f := range a.Functions {
		isDispatched := f.Role == worker.Method && f.Receiver().Kind == reflect.Interface // no name says where it leads
		if f.IsOwn() && (wanted(f.Label) || isDispatched) || f.IsLibrary() && !f.IsOwn() && f.Params[0].copied {
			for _, t := range f.Params {
				add(t)
				for i := 0; t.isAny() && i < len(a.dynamic); i++ {
					add(a.dynamic[i])
				}
			}
		}
	}
	return lacking
}

// On is the type as one side has it.
func (t *Type) On(side int) *worker.Type { return t.sides[side] }

// twoWay is the plain channel of the same elements, or nil.
func (a *API) twoWay(t *Type) *Type {
	if i := slices.IndexFunc(a.typeList, func(c *Type) bool { return c.Dir == reflect.BothDir && c.elem == t.elem && c.Name == "" }); i >= 0 {
		return a.typeList[i]
	}
	return nil
}
