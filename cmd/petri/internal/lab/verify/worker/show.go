package worker

// This file is also copied into the tests that petri writes, which may be built by an old
// Go. Hence its names, and its old-fashioned words.

import (
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"sort"
	"strconv"
)

// A petriEye shows what a caller can see of a value: never a private field or an address.
// The only method that it calls is String. Others may change their receiver.
type petriEye struct {
	// hidden has fields and String methods, as "pkg.Type.Name". sealed keeps it out of interfaces that have methods.
	hidden map[string]bool
	sealed bool
	// exact also shows the texts of errors, nil as against empty, and the sign of zero.
	exact bool
	// raw leaves strings unquoted, which is enough for a digest and far quicker.
	raw bool

	text   []byte
	minor  []byte
	shapes map[reflect.Type]*petriShape
}

type petriShape struct {
	fields             []reflect.StructField
	isError, hasString bool
}

func (e *petriEye) shape(t reflect.Type) *petriShape {
	if s := e.shapes[t]; s != nil {
		return s
	}
	s := &petriShape{isError: t.Implements(reflect.TypeOf((*error)(nil)).Elem())}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.PkgPath != "" {
			s.hasString = !e.hidden[t.String()+".String"] && reflect.New(t).Type().Implements(reflect.TypeOf((*fmt.Stringer)(nil)).Elem())
		} else if !e.hidden[t.String()+"."+f.Name] {
			s.fields = append(s.fields, f)
		}
	}
	sort.Slice(s.fields, func(i, j int) bool { return s.fields[i].Name < s.fields[j].Name })
	if e.shapes == nil {
		e.shapes = map[reflect.Type]*petriShape{}
	}
	e.shapes[t] = s
	return s
}

// show takes a pointer to each value. A long text ends in a checksum.
func (e *petriEye) show(pointers ...interface{}) string {
	start := len(e.text)
	for i, pointer := range pointers {
		e.separate(i)
		e.look(reflect.ValueOf(pointer).Elem(), 0)
	}
	text := string(e.text[start:])
	e.text = e.text[:start]
	if len(text) > 4000 {
		return fmt.Sprintf("%.4000s... (%d bytes, checksum %08x)", text, len(text), crc32.ChecksumIEEE([]byte(text)))
	}
	return text
}

func (e *petriEye) write(text string) { e.text = append(e.text, text...) }

func (e *petriEye) quote(text string) {
	if e.raw {
		e.text = append(strconv.AppendInt(append(e.text, '"'), int64(len(text)), 10), '"')
		e.write(text)
	} else {
		e.text = strconv.AppendQuote(e.text, text)
	}
}

func (e *petriEye) separate(i int) {
	if i > 0 {
		e.write(", ")
	}
}

// hint writes a minor detail only if that is asked for.
func (e *petriEye) hint(exact, otherwise string) {
	e.minor = append(e.minor, exact...)
	if e.exact {
		e.write(exact)
	} else {
		e.write(otherwise)
	}
}

func (e *petriEye) look(v reflect.Value, depth int) {
	const deepest, longest = 24, 1 << 20 // a value may hold itself
	switch kind := v.Kind(); {
	case depth > deepest || len(e.text) > longest:
		e.write("...")
	case kind == reflect.Bool:
		e.text = strconv.AppendBool(e.text, v.Bool())
	case kind >= reflect.Int && kind <= reflect.Int64:
		e.text = strconv.AppendInt(e.text, v.Int(), 10)
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		e.text = strconv.AppendUint(e.text, v.Uint(), 10)
	case (kind == reflect.Float32 || kind == reflect.Float64) && v.Float() == 0 && math.Signbit(v.Float()):
		e.hint("-0", "0")
	case kind == reflect.Float32 || kind == reflect.Float64:
		e.text = strconv.AppendFloat(e.text, v.Float(), 'g', -1, v.Type().Bits())
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		e.write(fmt.Sprint(v.Complex()))
	case kind == reflect.String:
		e.quote(v.String())
	case (kind == reflect.Ptr || kind == reflect.Interface || kind == reflect.Func) && v.IsNil():
		e.write("nil")
	case kind == reflect.Ptr || kind == reflect.Interface:
		e.lookBehind(v, depth)
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		e.lookAtElements(v, depth)
	case kind == reflect.Struct:
		e.lookAtFields(v, depth)
	default:
		e.write("_")
	}
}

func (e *petriEye) lookBehind(v reflect.Value, depth int) {
	held := v.Elem().Type()
	if held.Kind() == reflect.Ptr {
		held = held.Elem()
	}
	private := held.PkgPath() != "" && !(held.Name()[0] >= 'A' && held.Name()[0] <= 'Z')
	switch {
	case e.shape(v.Type()).isError || e.shape(v.Elem().Type()).isError:
		e.hint("error "+strconv.Quote(petriSay(v.Interface().(error).Error)), "error")
	case v.Kind() == reflect.Interface && (private || e.sealed && v.NumMethod() > 0):
		e.write("_") // which type implements it is the library's own business
	case v.Kind() == reflect.Interface && v.Type().NumMethod() == 0 && held.Kind() < reflect.Array:
		e.write(held.String() + "(")
		e.look(v.Elem(), depth+1)
		e.write(")")
	default:
		e.look(v.Elem(), depth+1)
	}
}

func (e *petriEye) lookAtElements(v reflect.Value, depth int) {
	switch {
	case v.Kind() != reflect.Array && v.IsNil():
		e.hint("nil", "{}")
		return
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && v.Len() > 0:
		e.quote(string(v.Bytes()))
		return
	}
	e.write("{")
	if v.Kind() != reflect.Map {
		for i := 0; i < v.Len(); i++ {
			e.separate(i)
			e.look(v.Index(i), depth+1)
		}
		e.write("}")
		return
	}
	var entries []string
	start, minor := len(e.text), len(e.minor)
	for each := v.MapRange(); each.Next(); {
		e.look(each.Key(), depth+4)
		e.write(": ")
		e.look(each.Value(), depth+4)
		entries = append(entries, string(e.text[start:]))
		e.text = e.text[:start]
	}
	e.minor = e.minor[:minor] // they came in the map's order
	sort.Strings(entries)
	for i, entry := range entries {
		e.separate(i)
		e.write(entry)
	}
	e.write("}")
}

func (e *petriEye) lookAtFields(v reflect.Value, depth int) {
	shape := e.shape(v.Type())
	if shape.hasString {
		if !v.CanAddr() {
			copied := reflect.New(v.Type()).Elem()
			copied.Set(v)
			v = copied
		}
		e.quote(petriSay(v.Addr().Interface().(fmt.Stringer).String))
		if len(shape.fields) == 0 {
			return
		}
	}
	e.write("{")
	for i, f := range shape.fields {
		e.separate(i)
		e.write(f.Name + ": ")
		e.look(v.Field(f.Index[0]), depth+1)
	}
	e.write("}")
}

func petriSay(words func() string) (said string) {
	defer func() {
		if recover() != nil {
			said = "(it panics)"
		}
	}()
	return words()
}

// order is a true order on values of one type, as a callback may have to be.
func (e *petriEye) order(a, b interface{}) int {
	x, y := reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem()
	less, more := false, false
	if kind := x.Kind(); kind >= reflect.Int && kind <= reflect.Int64 {
		less, more = x.Int() < y.Int(), x.Int() > y.Int()
	} else {
		less, more = e.show(a) < e.show(b), e.show(a) > e.show(b)
	}
	if less {
		return -1
	} else if more {
		return 1
	}
	return 0
}

// choose is a callback's answer, which depends on its arguments alone. With seed 0 it is always true.
func (e *petriEye) choose(seed uint32, pointers ...interface{}) bool {
	return seed == 0 || (crc32.ChecksumIEEE([]byte(e.show(pointers...)))+seed)%(1+seed) != 0
}
