// Package layout lets the generators of assembly read offsets from Go types.
package layout

import "reflect"

// Field panics if the struct has none of that name.
func Field(t reflect.Type, name string) reflect.StructField {
	f, ok := t.FieldByName(name)
	if !ok {
		panic("no field " + name)
	}
	return f
}
