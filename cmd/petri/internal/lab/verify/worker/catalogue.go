package worker

import (
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
)

// A catalogue is an API with the means to call it.
type catalogue struct {
	API
	module string
	calls  map[string]callable
	types  map[string]reflect.Type
	keys   map[reflect.Type]string
	// swapped types take each other's keys.
	swapped map[reflect.Type]reflect.Type
	// describing is set if petri will read the API. A worker that only runs programs starts quicker without shapes.
	describing bool
}

type callable struct {
	in   []reflect.Type
	role Role
	// quiet is set if it has no result but an error or a bool, so that its callbacks are what it is for.
	quiet bool
	// counts is set for a Read or a Write, whose count holds beside an error. sibling is for a maker of the same module.
	counts, sibling bool
	call            func(args []reflect.Value) []reflect.Value
}

var errorType = reflect.TypeOf((*error)(nil)).Elem()

func newCatalogue(table Table, pairs map[string]string, describing bool) *catalogue {
	c := &catalogue{
		API: API{Funcs: map[string]*Func{}, Types: map[string]*Type{}}, module: table.Module, describing: describing, calls: map[string]callable{},
		types: map[string]reflect.Type{}, keys: map[reflect.Type]string{}, swapped: map[reflect.Type]reflect.Type{},
	}
	for name, standIn := range pairs {
		c.swapResults(reflect.TypeOf(table.Funcs[name]), reflect.TypeOf(table.Funcs[standIn]))
	}
	for key, f := range table.Funcs {
		name := key
		if standIn, paired := pairs[key]; paired {
			name, f = standIn, table.Funcs[standIn]
		}
		c.addFunc(key, Func{Role: Function, Name: name}, reflect.ValueOf(f))
	}
	for _, pointer := range table.Types {
		c.key(reflect.TypeOf(pointer).Elem())
	}
	for name, pointer := range table.Vars {
		c.addValue(name, Func{Role: Variable, Name: name}, reflect.ValueOf(pointer).Elem())
	}
	for name, value := range table.Consts {
		f, v := Func{Role: Constant, Name: name}, reflect.ValueOf(value)
		if v.CanInt() {
			f.Number = v.Int()
		} else if v.CanUint() {
			f.Number = int64(v.Uint())
		}
		c.addValue(name, f, v)
	}
	for _, h := range helpers {
		c.addFunc(h.format, Func{Role: Helper, Name: h.format, Import: h.imports}, reflect.ValueOf(h.call))
	}
	for _, value := range dynamic {
		c.Dynamic = append(c.Dynamic, c.key(reflect.TypeOf(value)))
	}
	for _, o := range table.Others {
		c.addOther(o)
	}
	const several = "defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))"
	c.addFunc(several, Func{Role: Setting, Name: several, Import: []string{"runtime"}}, reflect.ValueOf(func() { runtime.GOMAXPROCS(3) }))
	c.findImplementations()
	return c
}

// swapResults lets two constructors' types pass for one.
func (c *catalogue) swapResults(one, other reflect.Type) {
	for i := 0; i < one.NumOut() && i < other.NumOut(); i++ {
		a, b := one.Out(i), other.Out(i)
		if a.Kind() == reflect.Pointer && b.Kind() == reflect.Pointer {
			a, b = a.Elem(), b.Elem()
		}
		if c.owns(a) && c.owns(b) {
			c.swapped[a], c.swapped[b] = b, a
		}
	}
}

func (c *catalogue) owns(t reflect.Type) bool {
	return c.isInModule(t.PkgPath()) && !isLocal(t)
}

func (c *catalogue) isInModule(path string) bool { return strings.HasPrefix(path+"/", c.module+"/") }

func isLocal(t reflect.Type) bool {
	return t == reflect.TypeOf(Base{}) || strings.HasPrefix(t.Name(), StubPrefix)
}

// StubPrefix starts the name of a type that petri has written to stand in for an interface.
const StubPrefix = "PetriStub"

func (c *catalogue) addOther(o Other) {
	value, key := reflect.ValueOf(o.Value), o.Name
	if o.Package != "" {
		key = strings.Replace(o.Import[0], c.module, "~", 1) + "." + o.Name
	}
	switch {
	case o.Role == Variable:
		c.addValue(key, o.Func, value.Elem())
	case o.Role == Identity:
		c.Dynamic = append(c.Dynamic, c.key(value.Type().Elem()))
	case o.Role == New:
		c.key(value.Type().Elem())
	default:
		c.addFunc(key, o.Func, value)
	}
}

// addDrain is for a channel that can be received from, and for a reader that is not the library's own.
func (c *catalogue) addDrain(key string, t reflect.Type) {
	isReader := t.Implements(reflect.TypeOf((*io.Reader)(nil)).Elem()) && (t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer)
	if isReader && !c.owns(t) && (t.Kind() == reflect.Interface || !c.owns(t.Elem())) || t.Kind() == reflect.Chan && t.ChanDir()&reflect.RecvDir != 0 {
		c.add("<-"+key, Func{Role: Drain, Name: "drain"}, []reflect.Type{t}, []reflect.Type{reflect.TypeOf("")}, nil)
	}
}

func (c *catalogue) add(key string, f Func, in, out []reflect.Type, call func([]reflect.Value) []reflect.Value) {
	f.In, f.Out = c.keysOf(in), c.keysOf(out)
	quiet := true
	for _, t := range out {
		quiet = quiet && (t == errorType || t.Kind() == reflect.Bool)
	}
	c.Funcs[key] = &f
	counts := len(out) == 2 && out[0].Kind() >= reflect.Int && out[0].Kind() <= reflect.Int64 &&
		(strings.HasPrefix(f.Name, "Write") || f.Name == "Read" || f.Name == "ReadAt" || f.Name == "ReadFrom")
	c.calls[key] = callable{in, f.Role, quiet, counts, f.Role == Maker && c.isInModule(f.Import[0]), call}
}

func signature(t reflect.Type) (in, out []reflect.Type) {
	for i := 0; i < t.NumIn(); i++ {
		in = append(in, t.In(i))
	}
	for i := 0; i < t.NumOut(); i++ {
		out = append(out, t.Out(i))
	}
	return in, out
}

func call(f reflect.Value, args []reflect.Value) []reflect.Value {
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

func (c *catalogue) addFunc(key string, f Func, value reflect.Value) {
	in, out := signature(value.Type())
	f.Variadic = value.Type().IsVariadic()
	c.add(key, f, in, out, func(args []reflect.Value) []reflect.Value { return call(value, args) })
}

func (c *catalogue) addValue(key string, f Func, value reflect.Value) {
	c.add(key, f, nil, []reflect.Type{value.Type()}, func([]reflect.Value) []reflect.Value { return []reflect.Value{value} })
}

// addBound is for what is found through its first argument: a method of an interface, or a function value.
func (c *catalogue) addBound(key string, f Func, receiver, t reflect.Type, find func(reflect.Value) reflect.Value) {
	in, out := signature(t)
	f.Variadic = t.IsVariadic()
	c.add(key, f, append([]reflect.Type{receiver}, in...), out, func(args []reflect.Value) []reflect.Value {
		return call(find(args[0]), args[1:])
	})
}

func (c *catalogue) keysOf(types []reflect.Type) (keys []string) {
	for _, t := range types {
		keys = append(keys, c.key(t))
	}
	return keys
}

// spell leaves out the module's path.
func (c *catalogue) spell(t reflect.Type) string {
	if other, ok := c.swapped[t]; ok {
		t = other
	}
	if t.Name() != "" {
		return strings.ReplaceAll(strings.TrimPrefix(t.PkgPath()+"."+t.Name(), "."), c.module, "~")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + c.spell(t.Elem())
	case reflect.Slice:
		return "[]" + c.spell(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), c.spell(t.Elem()))
	case reflect.Map:
		return fmt.Sprintf("map[%s]%s", c.spell(t.Key()), c.spell(t.Elem()))
	}
	return t.String()
}

// key describes a type when it is first met, with all that it leads to.
func (c *catalogue) key(t reflect.Type) string {
	if key, known := c.keys[t]; known {
		return key
	}
	key := c.spell(t)
	d := &Type{Kind: t.Kind(), Name: t.Name(), Path: t.PkgPath(), Own: c.owns(t), Local: isLocal(t)}
	c.keys[t], c.types[key], c.Types[key] = key, t, d
	if d.Path != "" {
		d.Package, _, _ = strings.Cut(t.String(), ".")
	}
	switch t.Kind() {
	case reflect.Array:
		d.Len = t.Len()
		d.Elem = c.key(t.Elem())
	case reflect.Pointer:
		d.Elem = c.key(t.Elem())
	case reflect.Slice:
		d.Elem = c.key(t.Elem())
		c.addPart(key, "[0]", t, t.Elem(), func(v reflect.Value) reflect.Value {
			if v.Len() == 0 {
				panic(missing{})
			}
			return v.Index(0)
		})
	case reflect.Chan:
		d.Dir, d.Elem = t.ChanDir(), c.key(t.Elem())
		c.key(reflect.ChanOf(reflect.BothDir, t.Elem()))
	case reflect.Map:
		d.Key, d.Elem = c.key(t.Key()), c.key(t.Elem())
	case reflect.Func:
		in, out := signature(t)
		d.In, d.Out, d.Variadic = c.keysOf(in), c.keysOf(out), t.IsVariadic()
		c.addBound(key+"()", Func{Role: Invoke}, t, t, func(f reflect.Value) reflect.Value { return f })
	case reflect.Struct:
		c.addFields(key, t, d)
	}
	d.Shape = c.shapeOf(t)
	c.addMethods(key, t, d)
	c.addDrain(key, t)
	c.add("= "+key, Func{Role: Identity}, []reflect.Type{t}, []reflect.Type{t}, func(args []reflect.Value) []reflect.Value {
		return []reflect.Value{args[0].Convert(t)}
	})
	return key
}

func (c *catalogue) shapeOf(root reflect.Type) uint64 {
	var text []byte
	seen := map[reflect.Type]bool{}
	var add func(t reflect.Type)
	add = func(t reflect.Type) {
		text = fmt.Append(text, c.spell(t), t.Kind(), reflect.PointerTo(t).NumMethod(), ";")
		if seen[t] || t.PkgPath() != "" && !c.owns(t) {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Array, reflect.Pointer, reflect.Slice, reflect.Map:
			add(t.Elem())
		case reflect.Struct:
			for i := 0; i < t.NumField(); i++ {
				text = append(text, t.Field(i).Name...)
				add(t.Field(i).Type)
			}
		}
	}
	if c.describing {
		add(root)
	}
	return digest(text)
}

// addPart is for the module's own types. Some are only ever given out within another value.
func (c *catalogue) addPart(key, selector string, whole, part reflect.Type, take func(reflect.Value) reflect.Value) {
	if c.owns(part) || part.Kind() == reflect.Pointer && c.owns(part.Elem()) {
		c.add("part "+key+selector, Func{Role: Part, Name: selector}, []reflect.Type{whole}, []reflect.Type{part}, func(args []reflect.Value) []reflect.Value {
			copied := reflect.New(part).Elem()
			copied.Set(take(args[0]))
			return []reflect.Value{copied}
		})
	}
}

func (c *catalogue) addFields(key string, t reflect.Type, d *Type) {
	pointer := reflect.PointerTo(t)
	for i := 0; i < t.NumField(); i++ {
		field := t.Field(i)
		if !field.IsExported() {
			d.Private = true
			continue
		}
		d.Fields = append(d.Fields, Field{field.Name, c.key(field.Type), string(field.Tag), field.Anonymous})
		if d.Own {
			c.addPart(key, "."+field.Name, pointer, field.Type, func(v reflect.Value) reflect.Value { return v.Elem().Field(field.Index[0]) })
			set := func(args []reflect.Value) []reflect.Value {
				args[0].Elem().Field(field.Index[0]).Set(args[1])
				return nil
			}
			c.add(key+"."+field.Name+" =", Func{Role: Setter, Name: field.Name}, []reflect.Type{pointer, field.Type}, nil, set)
		}
	}
	if d.Own {
		make := func([]reflect.Value) []reflect.Value { return []reflect.Value{reflect.New(t)} }
		c.add("new "+key, Func{Role: New}, nil, []reflect.Type{pointer}, make)
	}
}

// addMethods gives each a pointer as its receiver, whichever it declares. Those of
// another module's types are only named.
func (c *catalogue) addMethods(key string, t reflect.Type, d *Type) {
	receiver := t
	if t.Kind() != reflect.Interface {
		receiver = reflect.PointerTo(t)
	}
	for i := 0; i < receiver.NumMethod(); i++ {
		m := receiver.Method(i)
		if !m.IsExported() {
			d.Private = true
			continue
		}
		d.Methods = append(d.Methods, m.Name)
		if t.Kind() == reflect.Interface {
			d.Signatures = append(d.Signatures, c.key(m.Type))
		}
		f := Func{Role: Method, Name: m.Name}
		switch {
		case t.Kind() == reflect.Interface && (d.Own || callableInterfaces[t.PkgPath()]):
			c.addBound(key+"."+m.Name, f, t, m.Type, func(v reflect.Value) reflect.Value { return v.Method(m.Index) })
		case t.Kind() != reflect.Interface && d.Own:
			c.addFunc(key+"."+m.Name, f, m.Func)
		}
	}
}

func (c *catalogue) findImplementations() {
	var named, interfaces []reflect.Type
	for t := range c.keys {
		if t.Kind() == reflect.Interface && t.NumMethod() > 0 {
			interfaces = append(interfaces, t)
		} else if t.Name() != "" {
			named = append(named, t)
		}
	}
	for _, t := range named {
		c.key(reflect.PointerTo(t))
	}
	for t, key := range c.keys {
		for _, wanted := range interfaces {
			if t != wanted && t.Implements(wanted) {
				c.Types[key].Implements = append(c.Types[key].Implements, c.keys[wanted])
			}
		}
	}
}
