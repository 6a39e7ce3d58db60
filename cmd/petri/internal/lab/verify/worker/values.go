package worker

import (
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// missing is the panic of an argument whose earlier result is not there.
type missing struct{}

// build makes an argument.
func (m *machine) build(t reflect.Type, x Value) reflect.Value {
	if x.IsReference() {
		return m.refer(x)
	}
	v := reflect.New(t).Elem()
	m.fill(v, x)
	return v
}

func (m *machine) refer(x Value) reflect.Value {
	s := m.find(Slot(x.N))
	if s == nil || s.spoiled || isNil(s.value) && x.Form != Address {
		panic(missing{})
	}
	m.touched = append(m.touched, s)
	switch x.Form {
	case Address:
		return s.value.Addr()
	case Pointee:
		return s.value.Elem()
	}
	return s.value
}

func isNil(v reflect.Value) bool {
	kind := v.Kind()
	return (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Func) && v.IsNil()
}

func (m *machine) fill(v reflect.Value, x Value) {
	switch t := v.Type(); {
	case x.Form == Zero:
	case x.IsReference():
		v.Set(m.refer(x))
	case t.Kind() == reflect.Bool:
		v.SetBool(x.N&1 == 1)
	case v.CanInt():
		v.SetInt(int64(x.N))
	case v.CanUint():
		v.SetUint(x.N)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(x.N))
	case v.CanComplex():
		v.SetComplex(complex(math.Float64frombits(x.N), 1))
	case t.Kind() == reflect.String:
		v.SetString(x.S)
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeOf(byte(0)):
		v.SetBytes(append(make([]byte, 0, len(x.S)+int(x.N)), x.S...))
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, len(x.Items), len(x.Items)+int(x.N)))
		fallthrough
	case t.Kind() == reflect.Array:
		for i, item := range x.Items {
			m.fill(v.Index(i), item)
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i+1 < len(x.Items); i += 2 {
			v.SetMapIndex(m.build(t.Key(), x.Items[i]), m.build(t.Elem(), x.Items[i+1]))
		}
	case t.Kind() == reflect.Struct:
		for i, item := range x.Items {
			m.fill(v.Field(m.fields[t][i]), item)
		}
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		m.fill(v.Elem(), x.Items[0])
	case t.Kind() == reflect.Interface:
		v.Set(m.build(m.types[x.N], x.Items[0]))
	case t.Kind() == reflect.Chan:
		v.Set(m.channel(t.Elem(), x).Convert(t))
	case t.Kind() == reflect.Func && isIterator(t):
		v.Set(m.iterator(t, x.Items))
	case t.Kind() == reflect.Func:
		v.Set(m.callback(t, uint32(x.N), x.Items))
	}
}

// channel is closed unless it has room to spare.
func (m *machine) channel(element reflect.Type, x Value) reflect.Value {
	c := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, element), len(x.Items)+int(x.N))
	for _, item := range x.Items {
		c.Send(m.build(element, item))
	}
	if x.N == 0 {
		c.Close()
	}
	return c
}

func isIterator(t reflect.Type) bool {
	if t.NumIn() != 1 || t.NumOut() != 0 || t.In(0).Kind() != reflect.Func {
		return false
	}
	yield := t.In(0)
	return yield.NumIn() > 0 && !yield.IsVariadic() && yield.NumOut() == 1 && yield.Out(0) == reflect.TypeOf(true)
}

func (m *machine) iterator(t reflect.Type, items []Value) reflect.Value {
	width := t.In(0).NumIn()
	values := make([]reflect.Value, len(items))
	for i, item := range items {
		values[i] = m.build(t.In(0).In(i%width), item)
	}
	return reflect.MakeFunc(t, func(yield []reflect.Value) []reflect.Value {
		for i := 0; i < len(values) && yield[0].Call(values[i : i+width])[0].Bool(); {
			i += width
		}
		return nil
	})
}

// callback depends on its arguments alone, so a library may call it when it likes. Its calls are noted
// only where they must be the point: it has no result but an error, or its caller has none.
//
// With OrderSeed it compares. Otherwise a bool is a choice, and an error is io.EOF where that choice is false.
// Any other result is its answer if it has one, or its first argument of that type, or the length of the
// bytes that it was given, or else zero. One without arguments is a stream, whose choice is true seed+1 times.
func (m *machine) callback(t reflect.Type, seed uint32, items []Value) reflect.Value {
	noted := t.NumOut() == 0 || t.NumOut() == 1 && t.Out(0) == errorType || m.quiet
	answers := make([]reflect.Value, t.NumOut())
	for i, item := range items {
		if item.Form != Zero {
			answers[i] = m.build(t.Out(i), item)
		}
	}
	times := uint32(0)
	return reflect.MakeFunc(t, func(args []reflect.Value) (results []reflect.Value) {
		m.calling.Lock() // it may be called from several goroutines
		defer m.calling.Unlock()
		see := &m.callbackObserver
		pointers := make([]any, len(args))
		for i, arg := range args {
			pointers[i] = addressable(arg).Addr().Interface()
		}
		if seed != OrderSeed && noted && !m.blind && len(m.callbacks) < MostCallbacks {
			m.callbacks = append(m.callbacks, see.show(pointers...))
		}
		times++
		choice := func() bool {
			return len(args) == 0 && times <= seed+1 || len(args) > 0 && see.choose(seed, pointers...)
		}
		for i := range answers {
			result := reflect.New(t.Out(i)).Elem()
			switch like := slices.IndexFunc(args, func(arg reflect.Value) bool { return arg.Type() == t.Out(i) }); {
			case seed == OrderSeed && result.Kind() == reflect.Bool:
				result.SetBool(see.order(pointers[0], pointers[1]) < 0)
			case seed == OrderSeed:
				result.SetInt(int64(see.order(pointers[0], pointers[1])))
			case result.Kind() == reflect.Bool:
				result.SetBool(choice())
			case answers[i].IsValid():
				result.Set(answers[i])
			case like >= 0:
				result.Set(args[like])
			case t.Out(i) == errorType && !choice():
				result.Set(reflect.ValueOf(io.EOF))
			case t.Out(i) == reflect.TypeOf(0) && len(args) > 0 && t.In(0) == reflect.TypeOf([]byte{}):
				result.SetInt(int64(args[0].Len()))
			}
			results = append(results, result)
		}
		return results
	})
}

// OrderSeed makes a callback a comparison. A step's callbacks after MostCallbacks are not noted.
const OrderSeed, MostCallbacks = 1 << 20, 10_000

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// advance gives a repeated step's argument its next value.
func advance(t reflect.Type, x Value, time, stride int) Value {
	switch kind := t.Kind(); {
	case x.Form != Literal:
	case kind >= reflect.Int && kind <= reflect.Uint64:
		x.N += uint64(time * stride)
	case kind == reflect.String:
		x.S += strconv.Itoa(time)
	}
	return x
}
