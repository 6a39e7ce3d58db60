package verify

import (
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// findWays works out which functions can be called, and where their arguments come from.
func (a *api) findWays() {
	for _, f := range a.functions {
		for _, t := range f.results {
			t.copied = t.copied || f.isLibrary()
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
		for _, f := range a.functions {
			if !f.callable && a.canCall(f) {
				a.admit(f)
				grown = true
			}
		}
	}
	for _, f := range a.functions {
		if i := slices.IndexFunc(f.in, func(t *goType) bool { return !t.makeable }); !f.callable && i >= 0 {
			spelt := (&source{side: newSide}).typeName(f.in[i])
			a.skip(a.sides[newSide], f.Func, "no way is known to make a "+spelt)
		}
	}
}

// passesAs gives the types whose values can be passed as one, and how.
func (a *api) passesAs(t *goType) map[*goType]worker.Form {
	passes := map[*goType]worker.Form{t: worker.Same}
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
	// A struct with private fields may not be copied, unless its library does so itself.
	case pointer != nil && (t.copied || !t.isOpaque()):
		passes[pointer] = worker.Pointee
	}
	return passes
}

func (t *goType) implements(wanted *goType) bool {
	return slices.Contains(t.sides[oldSide].Implements, wanted.key) && slices.Contains(t.Implements, wanted.key)
}

func (t *goType) isOpaque() bool {
	return t.Kind == reflect.Struct && (t.Private || t.sides[oldSide].Private)
}

func (a *api) isLiteral(t *goType) bool {
	if !t.isNameable() {
		return false
	}
	switch t.Kind {
	case reflect.Uintptr:
		return false
	case reflect.Slice, reflect.Array:
		return t.elem.makeable
	case reflect.Map:
		return t.elem.makeable && t.mapKey.makeable
	case reflect.Pointer:
		return t.elem.literal && t.elem.Kind != reflect.Func
	case reflect.Struct:
		return !t.isOpaque()
	case reflect.Func:
		return !t.Variadic && !a.isOption(t) && !slices.ContainsFunc(slices.Concat(t.in, t.out), func(part *goType) bool { return !part.isNameable() })
	}
	return t.isScalar() || t.isAny()
}

// isOption reports whether the library makes functions of a type itself, as it does its options.
func (a *api) isOption(t *goType) bool { return t.Own && t.copied }

// isNameable reports whether a test outside the package can write the type.
func (t *goType) isNameable() bool {
	if t.Name != "" {
		_, arguments, _ := strings.Cut(t.Name, "[")
		hidden := !t.Own && slices.Contains(strings.Split(t.Path, "/"), "internal")
		return t.Path == "" || token.IsExported(t.Name) && !hidden && !strings.Contains(arguments, ".")
	}
	parts := slices.Concat(t.in, t.out)
	switch t.Kind {
	case reflect.Chan:
		return false
	case reflect.Interface:
		return t.isAny()
	case reflect.Struct:
		for _, f := range t.fields {
			parts = append(parts, f.goType)
		}
		if t.Private || len(t.fields) < len(t.Fields) {
			return false
		}
	}
	return !slices.ContainsFunc(append(parts, t.elem, t.mapKey), func(part *goType) bool { return part != nil && !part.isNameable() })
}

func (a *api) canCall(f *function) bool {
	switch f.Role {
	case worker.Identity:
		return f.in[0].literal
	case worker.New:
		return a.mayStartFromZero(f.results[0].elem)
	case worker.Setter: // any other struct gets its fields in a literal
		if !f.receiver().isOpaque() {
			return false
		}
	}
	needed := f.in
	if f.Variadic { // it can be left empty
		needed = needed[:len(needed)-1]
	}
	return !slices.ContainsFunc(needed, func(t *goType) bool { return !t.makeable })
}

var fillsItsReceiver = regexp.MustCompile(`^(Unmarshal|Scan$|GobDecode$|SetString$|SetBytes$|Parse)`)

// mayStartFromZero guesses whether a library means new(T) to work. If it does not,
// whatever a zero value does is no promise.
func (a *api) mayStartFromZero(t *goType) bool {
	if !t.isOpaque() || !t.isNameable() {
		return false
	}
	made := slices.ContainsFunc(a.functions, func(f *function) bool {
		gives := slices.ContainsFunc(f.results, func(result *goType) bool { return result.base() == t })
		return f.isLibrary() && f.receiver() != t && gives
	})
	name, _, _ := strings.Cut(t.Name, "[")
	return !made || a.zeroUsable[name] || slices.ContainsFunc(t.Methods, fillsItsReceiver.MatchString)
}

func (a *api) admit(f *function) {
	f.callable = true
	switch receiver := f.receiver(); {
	case f.Role == worker.Identity:
		f.in[0].identity = f
	case f.Role == worker.Constant:
		f.results[0].constants = append(f.results[0].constants, f)
	case receiver != nil:
		receiver.methods = append(receiver.methods, f)
	}
	for i, result := range f.results {
		if f.Role == worker.Variable && result.base().Path == "" { // a table of the package's is not the caller's to change
			continue
		}
		for _, t := range result.passedAs {
			t.makers = append(t.makers, maker{f, i})
			t.makeable = true
		}
	}
}

// isEnum reports whether the type's constants seem to be all of its valid values.
func (t *goType) isEnum() bool {
	far := func(c *function) bool { return max(c.Number, -c.Number) > 4*int64(len(t.constants)) }
	return len(t.constants) > 1 && !slices.ContainsFunc(t.constants, far)
}
