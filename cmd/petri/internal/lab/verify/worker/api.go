package worker

import (
	"reflect"
)

// An API is all that a program can call on one side. Its keys are the same on both
// sides for what is meant to be the same.
type API struct {
	Funcs map[string]*Func
	Types map[string]*Type
	// Dynamic are the types that are offered to an empty interface.
	Dynamic []string
}

// A Func is anything that a step can do.
type Func struct {
	Role Role
	// Name is that of the function, method or field on this side, or a helper's format.
	Name     string
	In, Out  []string
	Variadic bool
	// Import is what a helper's format needs, and Source its declaration, if it has one.
	// For a maker or a variable of another package, Import has that package's path, and Package its name.
	Import          []string
	Source, Package string
	// Likes are, for some of a helper's parameters, patterns of the texts that suit them.
	Likes map[int]string
	// Number is the value of an integer constant.
	Number int64
}

// A Role says what kind of Go code a step stands for.
type Role uint8

// The roles.
const (
	Function Role = iota // pkg.F(x)
	Method               // v.M(x)
	Invoke               // v(x), for a function that a call has returned
	Drain                // all that a channel or a reader gives
	Setter               // v.Field = x
	Setting              // changes the process, until the program ends
	Constant             // pkg.C
	Variable             // pkg.V
	New                  // new(T)
	Identity             // v := x, which gives a literal a name
	Helper               // makes a value of a standard type
	Maker                // other.F(x), which makes a value that the package takes
	Part                 // v[0] or v.Field, of what a call has returned
)

// An Other is something from outside the package: a maker, a helper, or a pointer to a variable or to a type.
type Other struct {
	Func
	Value any
}

// A Type is a reflect.Type as data. It names others by their keys.
type Type struct {
	Kind reflect.Kind
	// Name, Package and Path are "" for a type without a name. Own types are of the module under test.
	Name, Package, Path string
	Own                 bool
	// Local types are petri's own, which a test has to declare.
	Local     bool
	Dir       reflect.ChanDir
	Elem, Key string
	Len       int
	In, Out   []string
	Variadic  bool
	// Fields are the exported ones, and Private is set if there are others.
	Fields  []Field
	Private bool
	// Methods are the exported ones of an interface, or of a pointer to the type.
	Methods []string
	// Signatures are the types of those of an interface.
	Signatures []string
	// Shape is a digest of all that reflection finds in a value, private fields too.
	Shape uint64
	// Implements are the interfaces that it does, of those that have methods.
	Implements []string
}

// A Field is one of a struct.
type Field struct {
	Name, Type, Tag string
	Embedded        bool
}

// PairsVariable names, in JSON, the function that is to stand in for each of some others.
const PairsVariable = "PETRI_PAIRS"
