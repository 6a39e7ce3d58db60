package extras

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A codec's tests declare the structs that it cares about, with tags that only it knows. Those are
// copied as unnamed types, so that a written test needs nothing of the package's own tests.

const mostStructs, mostFields, deepestStruct = 24, 12, 3

// Structs are the shapes of those in the tests of a folder. A tag with one of some words comes first.
func Structs(dir string, words []string) (found []host.Extra) {
	copier := structCopier{}
	var structs []*ast.StructType
	for _, file := range read(dir, true, "struct") {
		for n := range ast.Preorder(file.File) {
			switch n := n.(type) {
			case *ast.TypeSpec:
				copier[n.Name.Name] = n.Type
			case *ast.StructType:
				structs = append(structs, n)
			}
		}
	}
	var shapes []string
	for _, s := range structs {
		if shape := copier.copy(s, 0); shape != "" && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	for _, shape := range mostVaried(shapes, words) {
		found = append(found, host.Extra{
			Func: worker.Func{Role: worker.Identity}, Value: "(*" + shape + ")(nil)",
			Imports: map[string]string{"time": "time"}, Declarations: "var _ time.Time",
		})
	}
	return found
}

// mostVaried takes in turn the shape that has most of what no earlier one has: options in its tags, and kinds of field.
func mostVaried(shapes, words []string) (chosen []string) {
	seen := map[string]bool{}
	news := func(shape string) (count int) {
		for _, trait := range traitsOf(shape) {
			if !seen[trait] && slices.Contains(words, strings.TrimPrefix(trait, ",")) {
				count += mostFields
			} else if !seen[trait] {
				count++
			}
		}
		return count
	}
	for len(shapes) > 0 && len(chosen) < mostStructs {
		best := slices.MaxFunc(shapes, func(a, b string) int { return cmp.Compare(news(a), news(b)) })
		if news(best) == 0 {
			break
		}
		chosen = append(chosen, best)
		for _, trait := range traitsOf(best) {
			seen[trait] = true
		}
	}
	return chosen
}

// A trait is an option of a tag, or a field's type up to any struct in it.
var trait = lazy.Compile(`,\w+|(^|[ {;])[*\[\]\w.]*([a-z\]]|Base|Time|Duration)\d*\b`)

func traitsOf(shape string) (traits []string) {
	for _, found := range trait.FindAllString(shape, -1) {
		if found = strings.TrimLeft(found, " {;"); !token.IsExported(found) && !slices.Contains(traits, found) {
			traits = append(traits, found)
		}
	}
	return traits
}

// A structCopier has the types that the tests declare, by their names.
type structCopier map[string]ast.Expr

// copy spells a type without the names of the tests' own. It is "" if nothing is left of it.
func (c structCopier) copy(e ast.Expr, depth int) string {
	within := func(prefix string, e ast.Expr) string {
		if inner := c.copy(e, depth); inner != "" {
			return prefix + inner
		}
		return ""
	}
	switch e := e.(type) {
	case *ast.Ident:
		if declared := c[e.Name]; declared != nil && depth < deepestStruct {
			return c.copy(declared, depth+1)
		}
		if _, isType := types.Universe.Lookup(e.Name).(*types.TypeName); isType && !slices.Contains([]string{"error", "comparable", "uintptr"}, e.Name) {
			return strings.Replace(e.Name, "any", "interface{}", 1)
		}
	case *ast.SelectorExpr, *ast.InterfaceType:
		if spelt := types.ExprString(e); slices.Contains([]string{"time.Time", "time.Duration", "interface{}"}, spelt) {
			return spelt
		}
	case *ast.StarExpr:
		return within("*", e.X)
	case *ast.ArrayType:
		if e.Len == nil {
			return within("[]", e.Elt)
		}
		return within("[2]", e.Elt)
	case *ast.MapType:
		if key := c.copy(e.Key, depth); key == "string" || key == "int" {
			return within("map["+key+"]", e.Value)
		}
	case *ast.StructType:
		return c.copyFields(e.Fields.List, depth)
	}
	return ""
}

// copyFields keeps the exported ones. An embedded struct has to have a name, so the worker's own stands in for the first.
func (c structCopier) copyFields(list []*ast.Field, depth int) string {
	var fields []string
	embeds := false
	for _, field := range list[:min(len(list), mostFields)] {
		tag, spelt := "", c.copy(field.Type, depth)
		if field.Tag != nil {
			tag = " " + field.Tag.Value
		}
		if field.Names == nil && !embeds && strings.HasPrefix(strings.TrimPrefix(spelt, "*"), "struct{") {
			embeds = true
			fields = append(fields, spelt[:strings.Index(spelt, "struct{")]+"worker.Base"+tag)
		}
		for _, name := range field.Names {
			if name.IsExported() && name.Name != "Base" && spelt != "" {
				fields = append(fields, name.Name+" "+spelt+tag)
			}
		}
	}
	if fields == nil {
		return ""
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}
