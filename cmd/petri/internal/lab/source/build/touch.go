package build

import (
	"go/token"
	"slices"
	"strings"
)

// Runs alone are dear, so a row that runs no changed code is spared most of them. As in
// reach.go, the burden of proof is on that claim. It is made by names alone:
//
//	a function or a method that differs      touches the rows whose code leads to its name
//	a constant, variable or type that does   touches every row, as do a dependency and data
//	a new or a removed one                   touches only what names it, unless its value comes
//	                                         of code that could change anything else

// An Edit is how the Go code of a package's tests differs between two sides.
type Edit struct {
	sides [2]Code
	// names have declarations that differ. everything is set if that touches every row.
	names      map[string]bool
	everything bool
	// roots run in every process.
	roots []string
}

// EditBetween compares two sides' code.
func EditBetween(old, new Code) Edit {
	e := Edit{sides: [2]Code{old, new}, names: map[string]bool{}, roots: []string{"TestMain", "init", "_", "."}}
	data := []token.Token{token.CONST, token.VAR, token.TYPE, token.IMPORT}
	for i, code := range e.sides {
		other := e.sides[1-i]
		for name, declarations := range code {
			ours, theirs := code.Text(name, data...), other.Text(name, data...)
			if ours != theirs || code.Text(name, token.FUNC) != other.Text(name, token.FUNC) {
				e.names[name] = true
			}
			switch {
			case ours == "":
			case ours == theirs:
				if slices.ContainsFunc(declarations, func(d declaration) bool { return d.calls }) {
					e.roots = append(e.roots, name)
				}
			case theirs != "" || code.Text(name, token.VAR) != "" && !code.isInert(name, other):
				e.everything = true
			}
		}
	}
	return e
}

// isInert reports whether a variable that the other side lacks gets its value without
// any package, any variable of that side, or any memory to speak of.
func (c Code) isInert(variable string, other Code) bool {
	for name := range c.Uses(variable) {
		shared := other.Text(name, token.VAR) != "" || c.Text(name, token.IMPORT) != ""
		if shared || slices.Contains([]string{"make", "new", "append"}, name) || strings.Contains(c.Text(name, token.FUNC, token.VAR), "go ") {
			return false
		}
	}
	return true
}

// Touches reports whether a function may run, or use, anything that differs.
func (e Edit) Touches(function string) bool {
	if e.everything {
		return true
	}
	for _, code := range e.sides {
		for name := range code.Uses(append([]string{function}, e.roots...)...) {
			if e.names[name] {
				return true
			}
		}
	}
	return false
}

// Empty reports whether the two sides differ at most in comments and layout.
func (e Edit) Empty() bool { return len(e.names) == 0 }
