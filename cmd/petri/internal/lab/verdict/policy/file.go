package policy

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// FileName is where a repository keeps its policy.
const FileName = ".petri.toml"

// Find returns the nearest policy file from dir up to its repository's root, or
// "". Outside a repository it looks in dir alone.
func Find(dir string) string {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	nearest := ""
	for above := dir; ; above = filepath.Dir(above) {
		if path := filepath.Join(above, FileName); nearest == "" && exists(path) {
			nearest = path
		}
		if nearest == filepath.Join(dir, FileName) || exists(filepath.Join(above, ".git")) {
			return nearest
		}
		if above == filepath.Dir(above) {
			return ""
		}
	}
}

// The values check themselves as they are read, so that an error has its line.
type (
	// A Percent is a threshold, with or without its sign.
	Percent float64
	pattern string
	unit    string
)

// UnmarshalText takes a number from 0.
func (p *Percent) UnmarshalText(text []byte) error {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(string(text), "%"), 64)
	if err != nil || !(percent >= 0) || math.IsInf(percent, 0) {
		return fmt.Errorf("expected a percentage from 0, such as 5, and not %q", text)
	}
	*p = Percent(percent)
	return nil
}

type checked[T pattern | unit] struct{ value T }

func (c *checked[T]) UnmarshalText(text []byte) error {
	c.value = T(text)
	if _, isPattern := any(c.value).(pattern); isPattern {
		_, err := regexp.Compile(string(text))
		return err
	}
	if len(bytes.Fields(text)) != 1 || bytes.Contains(text, []byte(",")) {
		return fmt.Errorf("expected one unit, such as \"time\" or \"allocs\", and not %q", text)
	}
	return nil
}

type threshold struct{ Percent }

type file struct {
	Threshold *threshold       `toml:"threshold"`
	Gate      *[]checked[unit] `toml:"gate"`
	Verify    *bool            `toml:"verify"`
	Rules     []struct {
		Func      checked[pattern] `toml:"func"`
		Bench     checked[pattern] `toml:"bench"`
		Package   checked[pattern] `toml:"package"`
		Threshold *threshold       `toml:"threshold"`
		Gate      *[]checked[unit] `toml:"gate"`
		Skip      *bool            `toml:"skip"`
		Reason    string           `toml:"reason"`
	} `toml:"rule"`
}

// Read returns the default policy with a file's settings in it.
func Read(path string) (record.Policy, error) {
	p := Default()
	const mostBytes = 4 << 20
	data, err := disk.Read(path, mostBytes)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return p, err
	}
	var f file
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&f)
	if err != nil {
		return p, explain(path, data, err)
	}
	if f.Threshold != nil {
		p.Threshold = float64(f.Threshold.Percent)
	}
	p.Verify = f.Verify
	if f.Gate != nil {
		p.Units = unitsOf(*f.Gate)
	}
	if len(p.Units) == 0 {
		return p, fmt.Errorf("%s:%d: gate names no unit", path, lineOf(data, 0, named("gate")))
	}
	for i, r := range f.Rules {
		rule := record.Rule{Bench: string(r.Bench.value), Package: string(r.Package.value), Func: string(r.Func.value), Skip: r.Skip, Reason: r.Reason}
		if r.Threshold != nil {
			rule.Threshold = new(float64(r.Threshold.Percent))
		}
		if r.Gate != nil {
			rule.Units = unitsOf(*r.Gate)
		}
		switch line := lineOf(data, i, named("rule")); {
		case rule.Bench == "" && rule.Package == "" && rule.Func == "":
			return p, fmt.Errorf("%s:%d: this rule needs a bench or a package, or a func", path, line)
		case r.Gate != nil && rule.Units == nil:
			return p, fmt.Errorf("%s:%d: this rule's gate names no unit; to leave its rows out, say skip = true", path, line)
		}
		p.Rules = append(p.Rules, rule)
	}
	return p, nil
}

func unitsOf(list []checked[unit]) []string {
	var words []string
	for _, word := range list {
		words = append(words, string(word.value))
	}
	return Units(words)
}

// lineOf finds the nth key or table header that passes a test, or else the first line.
func lineOf(data []byte, n int, passes func(name string, value *unstable.Node) bool) int {
	var p unstable.Parser
	for p.Reset(data); p.NextExpression(); {
		node := p.Expression()
		keys := node.Key()
		var value *unstable.Node
		if node.Kind == unstable.KeyValue {
			value = node.Value()
		}
		if !keys.Next() || !passes(string(keys.Node().Data), value) {
			continue
		}
		if n--; n < 0 {
			return p.Shape(keys.Node().Raw).Start.Line
		}
	}
	return 1
}

func named(wanted string) func(string, *unstable.Node) bool {
	return func(name string, _ *unstable.Node) bool { return name == wanted }
}

func isBadThreshold(name string, value *unstable.Node) bool {
	return name == "threshold" && value != nil && new(Percent).UnmarshalText(value.Data) != nil
}

// examples show each key as it should be written.
var examples = map[string]string{
	"threshold": `threshold = 5`, "gate": `gate = ["time", "allocs"]`, "bench": `bench = "Parse/large"`,
	"package": `package = "internal/"`, "skip": `skip = true`, "verify": `verify = true`,
	"func": `func = "Parse"`, "reason": `reason = "reads the disk"`,
}

func explain(path string, data []byte, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		known := "threshold, gate, verify and [[rule]]"
		if slices.Index(first.Key(), "rule") == 0 && len(first.Key()) > 1 {
			known = "bench, func, package, threshold, gate, skip and reason"
		}
		return fmt.Errorf("%s:%d: unknown key %s; there are %s", path, line, strings.Join(first.Key(), "."), known)
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The decoder speaks of Go's types and of code points, where an example says more.
		text := strings.TrimSpace(string(bytes.Split(data, []byte("\n"))[line-1]))
		name, _, _ := strings.Cut(text, "=")
		if example, ok := examples[strings.TrimSpace(name)]; ok && (bad.Key() == nil || strings.Contains(cause, "cannot ")) {
			return fmt.Errorf("%s:%d: cannot read %.60q; write it like this: %s", path, line, text, example)
		}
		if key := bad.Key(); len(key) > 0 {
			cause = strings.Join(key, ".") + ": " + cause
		}
		return fmt.Errorf("%s:%d: %s", path, line, cause)
	}
	// The decoder gives no place for a number that is refused, and only a threshold is one.
	return fmt.Errorf("%s:%d: threshold: %s", path, lineOf(data, 0, isBadThreshold), cause)
}
