package worker

// This file is also copied into the tests that petri writes, which may be built by an old
// Go. Hence its names, and its old-fashioned words.

import (
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"reflect"
	"sort"
	"strconv"
	"time"
)

// A petriObserver shows what a caller can see of a value: never a private field or an address.
// The only method that it calls is String. Others may change their receiver.
type petriObserver struct {
	// hidden has fields and String methods, as "pkg.Type.Name". sealed keeps it out of interfaces that have methods.
	hidden map[string]bool
	sealed bool
	// exact also shows the texts of errors, nil as against empty, and the sign of zero.
	exact bool
	// raw leaves strings unquoted, which is enough for a digest and far quicker.
	raw bool

	// patience is how long drain waits for a channel.
	patience time.Duration
	// fields, unless it is nil, sums up what each field has shown that holds no other. structs counts those that were looked into.
	fields  map[string]uint32
	structs int

	text   []byte
	minor  []byte
	shapes map[reflect.Type]*petriShape
}

type petriShape struct {
	fields             []reflect.StructField
	isError, hasString bool
}

func (o *petriObserver) shape(t reflect.Type) *petriShape {
	if s := o.shapes[t]; s != nil {
		return s
	}
	s := &petriShape{isError: t.Implements(reflect.TypeOf((*error)(nil)).Elem())}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.PkgPath != "" {
			s.hasString = !o.hidden[t.String()+".String"] && reflect.New(t).Type().Implements(reflect.TypeOf((*fmt.Stringer)(nil)).Elem())
		} else if !o.hidden[t.String()+"."+f.Name] {
			s.fields = append(s.fields, f)
		}
	}
	sort.Slice(s.fields, func(i, j int) bool { return s.fields[i].Name < s.fields[j].Name })
	if o.shapes == nil {
		o.shapes = map[reflect.Type]*petriShape{}
	}
	o.shapes[t] = s
	return s
}

// show takes a pointer to each value. A long text ends in a checksum.
func (o *petriObserver) show(pointers ...interface{}) string {
	start := len(o.text)
	for i, pointer := range pointers {
		o.separate(i)
		o.look(reflect.ValueOf(pointer).Elem(), 0)
	}
	text := string(o.text[start:])
	o.text = o.text[:start]
	if len(text) > 4000 {
		return fmt.Sprintf("%.4000s... (%d bytes, checksum %08x)", text, len(text), crc32.ChecksumIEEE([]byte(text)))
	}
	return text
}

func (o *petriObserver) write(text string) { o.text = append(o.text, text...) }

func (o *petriObserver) quote(text string) {
	if o.raw {
		o.text = append(strconv.AppendInt(append(o.text, '"'), int64(len(text)), 10), '"')
		o.write(text)
	} else {
		o.text = strconv.AppendQuote(o.text, text)
	}
}

func (o *petriObserver) separate(i int) {
	if i > 0 {
		o.write(", ")
	}
}

// hint writes a minor detail only if that is asked for.
func (o *petriObserver) hint(exact, otherwise string) {
	o.minor = append(o.minor, exact...)
	if o.exact {
		o.write(exact)
	} else {
		o.write(otherwise)
	}
}

func (o *petriObserver) look(v reflect.Value, depth int) {
	const deepest, longest = 24, 1 << 20 // a value may hold itself
	switch kind := v.Kind(); {
	case depth > deepest || len(o.text) > longest:
		o.write("...")
	case kind == reflect.Bool:
		o.text = strconv.AppendBool(o.text, v.Bool())
	case kind >= reflect.Int && kind <= reflect.Int64:
		o.text = strconv.AppendInt(o.text, v.Int(), 10)
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		o.text = strconv.AppendUint(o.text, v.Uint(), 10)
	case (kind == reflect.Float32 || kind == reflect.Float64) && v.Float() == 0 && math.Signbit(v.Float()):
		o.hint("-0", "0")
	case kind == reflect.Float32 || kind == reflect.Float64:
		o.text = strconv.AppendFloat(o.text, v.Float(), 'g', -1, v.Type().Bits())
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		o.write(fmt.Sprint(v.Complex()))
	case kind == reflect.String:
		o.quote(v.String())
	case (kind == reflect.Ptr || kind == reflect.Interface || kind == reflect.Func) && v.IsNil():
		o.write("nil")
	case kind == reflect.Ptr || kind == reflect.Interface:
		o.lookBehind(v, depth)
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		o.lookAtElements(v, depth)
	case kind == reflect.Struct:
		o.lookAtFields(v, depth)
	default:
		o.write("_")
	}
}

func (o *petriObserver) lookBehind(v reflect.Value, depth int) {
	held := v.Elem().Type()
	if held.Kind() == reflect.Ptr {
		held = held.Elem()
	}
	private := held.PkgPath() != "" && !(held.Name()[0] >= 'A' && held.Name()[0] <= 'Z')
	switch {
	case o.shape(v.Type()).isError || o.shape(v.Elem().Type()).isError:
		o.hint("error "+strconv.Quote(petriSay(v.Interface().(error).Error)), "error")
	case v.Kind() == reflect.Interface && (private || o.sealed && v.NumMethod() > 0):
		o.write("_") // which type implements it is the library's own business
	case v.Kind() == reflect.Interface && v.Type().NumMethod() == 0 && held.Kind() < reflect.Array:
		o.write(held.String() + "(")
		o.look(v.Elem(), depth+1)
		o.write(")")
	case v.Kind() == reflect.Interface && v.Type().NumMethod() == 0 && v.Elem().Kind() == reflect.Ptr:
		o.write("&")
		o.look(v.Elem(), depth+1)
	default:
		o.look(v.Elem(), depth+1)
	}
}

func (o *petriObserver) lookAtElements(v reflect.Value, depth int) {
	switch {
	case v.Kind() != reflect.Array && v.IsNil():
		o.hint("nil", "{}")
		return
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && v.Len() > 0:
		o.quote(string(v.Bytes()))
		return
	}
	o.write("{")
	if v.Kind() != reflect.Map {
		for i := 0; i < v.Len(); i++ {
			o.separate(i)
			o.look(v.Index(i), depth+1)
		}
		o.write("}")
		return
	}
	var entries []string
	start, minor := len(o.text), len(o.minor)
	for each := v.MapRange(); each.Next(); {
		o.look(each.Key(), depth+4)
		o.write(": ")
		o.look(each.Value(), depth+4)
		entries = append(entries, string(o.text[start:]))
		o.text = o.text[:start]
	}
	o.minor = o.minor[:minor] // they came in the map's order
	sort.Strings(entries)
	for i, entry := range entries {
		o.separate(i)
		o.write(entry)
	}
	o.write("}")
}

func (o *petriObserver) lookAtFields(v reflect.Value, depth int) {
	shape := o.shape(v.Type())
	if shape.hasString {
		if !v.CanAddr() {
			copied := reflect.New(v.Type()).Elem()
			copied.Set(v)
			v = copied
		}
		o.quote(petriSay(v.Addr().Interface().(fmt.Stringer).String))
		if len(shape.fields) == 0 {
			return
		}
	}
	o.write("{")
	for i, f := range shape.fields {
		o.separate(i)
		o.write(f.Name + ": ")
		o.structs++
		start, structs := len(o.text), o.structs
		o.look(v.Field(f.Index[0]), depth+1)
		if o.fields != nil && structs == o.structs {
			o.fields[v.Type().String()+"."+f.Name] += crc32.ChecksumIEEE(o.text[start:])
		}
	}
	o.write("}")
}

// drain takes what a channel or a reader gives, up to a limit, and says how that ended.
func (o *petriObserver) drain(source interface{}) string {
	if r, ok := source.(io.Reader); ok {
		text, err := io.ReadAll(io.LimitReader(r, 1<<16))
		return fmt.Sprint(o.show(&text), ", then ", o.show(&err))
	}
	const most = 300
	c := reflect.ValueOf(source)
	items := reflect.New(reflect.SliceOf(c.Type().Elem()))
	for end := "more"; ; {
		timer := time.NewTimer(o.patience)
		chosen, item, open := reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: c}, {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(timer.C)}})
		timer.Stop()
		if chosen == 1 {
			end = "nothing"
		} else if !open {
			end = "it is closed"
		} else if items.Elem().Len() < most {
			items.Elem().Set(reflect.Append(items.Elem(), item))
			continue
		}
		return o.show(items.Interface()) + ", then " + end
	}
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
func (o *petriObserver) order(a, b interface{}) int {
	x, y := reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem()
	less, more := false, false
	if kind := x.Kind(); kind >= reflect.Int && kind <= reflect.Int64 {
		less, more = x.Int() < y.Int(), x.Int() > y.Int()
	} else {
		less, more = o.show(a) < o.show(b), o.show(a) > o.show(b)
	}
	if less {
		return -1
	} else if more {
		return 1
	}
	return 0
}

// choose is a callback's answer, which depends on its arguments alone. With seed 0 it is always true.
func (o *petriObserver) choose(seed uint32, pointers ...interface{}) bool {
	return seed == 0 || (crc32.ChecksumIEEE([]byte(o.show(pointers...)))+seed)%(1+seed) != 0
}
