package worker

import (
	"math"
	"reflect"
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
	case t.Kind() == reflect.Func:
		v.Set(m.callback(t, uint32(x.N)))
	}
}

// callback depends on its arguments alone, so a library may call it when it likes. Its calls
// are noted only where they must be the point: it has no results, or its caller has none.
// With OrderSeed it compares. Otherwise each of its results is its first argument of that
// type, or a choice for a bool, or else zero.
func (m *machine) callback(t reflect.Type, seed uint32) reflect.Value {
	noted := t.NumOut() == 0 || m.quiet
	return reflect.MakeFunc(t, func(args []reflect.Value) (results []reflect.Value) {
		m.calling.Lock() // it may be called from several goroutines
		defer m.calling.Unlock()
		pointers := make([]any, len(args))
		for i, arg := range args {
			pointers[i] = addressable(arg).Addr().Interface()
		}
		if seed != OrderSeed && noted && len(m.callbacks) < MostCallbacks {
			m.callbacks = append(m.callbacks, m.callbackObserver.show(pointers...))
		}
		for i := 0; i < t.NumOut(); i++ {
			result := reflect.New(t.Out(i)).Elem()
			switch {
			case seed == OrderSeed && result.Kind() == reflect.Bool:
				result.SetBool(m.callbackObserver.order(pointers[0], pointers[1]) < 0)
			case seed == OrderSeed:
				result.SetInt(int64(m.callbackObserver.order(pointers[0], pointers[1])))
			case result.Kind() == reflect.Bool:
				result.SetBool(m.callbackObserver.choose(seed, pointers...))
			default:
				for j := len(args) - 1; j >= 0; j-- {
					if t.In(j) == t.Out(i) {
						result.Set(args[j])
					}
				}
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
