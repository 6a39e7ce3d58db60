package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// DefaultKey is the name part by which benchmarks form a ladder.
const DefaultKey = "engine"

// suiteKey is the configuration key that gives each suite a table in benchstat.
const suiteKey = "puzzle"

// NamePart makes a user's name safe as one part of a benchmark name.
func NamePart(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || r == '=' || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, name)
}

// CellName is the benchmark name of an engine on one of a suite's inputs.
func CellName(suite, input, engine string, cores int) string {
	if suite != "" {
		suite = strings.ToUpper(suite[:1]) + suite[1:]
	}
	return WithCores(fmt.Sprintf("%s/input=%s/engine=%s", suite, NamePart(input), NamePart(engine)), cores)
}

var coresSuffix = lazy.Compile(`-\d+$`)

// WithCores follows go test in leaving out "-1", unless the name's own ending
// would then be taken for the number of CPUs.
func WithCores(name string, cores int) string {
	if cores > 1 || coresSuffix.MatchString(name) {
		return fmt.Sprintf("%s-%d", name, max(cores, 1))
	}
	return name
}

// Place splits a benchmark's name, less its number of CPUs, into its table and
// its row there. The key is that of a name part, or the number of a level. A
// name without that part is a table of its own.
func Place(name, key string) (input, engine string, found bool) {
	parts := strings.Split(name, "/")
	level, err := strconv.Atoi(key)
	prefix := ""
	if err != nil {
		prefix = key + "="
		level = slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, prefix) })
	}
	if level < 1 || level >= len(parts) {
		return name, name, false
	}
	engine = strings.TrimPrefix(parts[level], prefix)
	return strings.Join(slices.Delete(parts, level, level+1), "/"), engine, true
}

// arrange gives tables to the rows of go test output, which has only names.
func (r *Run) arrange(rows []*Row) {
	varying := varyingKeys(&Run{Rows: rows})
	suffixes := map[string]bool{}
	for _, row := range rows {
		suffixes[coresSuffix.FindString(row.Name)] = true
	}
	for _, row := range rows {
		suffix := coresSuffix.FindString(row.Name)
		row.Input, row.Engine, _ = Place(strings.TrimSuffix(row.Name, suffix), DefaultKey)
		row.Suite = row.Config[suiteKey]
		if _, input, ok := strings.Cut(row.Input, "/input="); ok && row.Suite != "" {
			row.Input = input
		}
		if len(suffixes) > 1 {
			row.Input += suffix
		}
		row.Input += row.qualifier(varying[row.Name])
		r.Add(row)
	}
}

// WholePackage stands for a benchmark, a test or a function where a failure belongs to none, as that of a build or of TestMain.
const WholePackage = "(package)"
