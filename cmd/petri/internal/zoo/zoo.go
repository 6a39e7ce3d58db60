// Package zoo holds petri's shortcuts to the truth, which is what plain go test shows.
//
// It crosses shapes of benchmark with kinds of edit. Every shape is a benchmark in one
// small module, and every edit is a commit to it. An edit either changes nothing, or
// triples what the shapes call, so noise decides nothing. Each way of gating then gives its
// verdicts, and breaks the rule if it clears a loss in its own unit, or accuses a comment.
package zoo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

//go:embed specimen.txtar
var specimen []byte

// An Edit replaces some text in a file of the module.
type Edit struct{ Name, File, Old, New string }

const harmless = "a comment"

// Edits each triple one cost. The module starts with those costs alone that the edit is about.
var Edits = []Edit{
	{harmless, "work.go", "func Work(", "// Work is what every shape calls.\nfunc Work("},
	{"statements", "work.go", "spin(size)", "spin(3 * size)"},
	{"a constant", "work.go", "const size = 2000", "const size = 6000"},
	{"a data file", "testdata/size", "2000", "6000"},
	{"the standard library", "work.go", "text[:size]", "text[:3*size]"},
	{"the runtime", "work.go", "allocate(size / 40)", "allocate(3 * size / 40)"},
	{"assembly", "work.go", "inAssembly(size)", "inAssembly(3 * size)"},
	{"a goroutine", "work.go", "elsewhere(8 * size)", "elsewhere(30 * size)"},
}

// A Gate is one way to ask petri.
type Gate struct {
	Name string
	// Unit is the one of go test's that holds the truth for it.
	Unit string
	Args []string
}

var against = []string{"bench", ".", "--against", "HEAD^"}

// Gates are all the ways.
var Gates = []Gate{
	{"duets", record.Time, against},
	{"pairs", record.Time, append(against[:4:4], "--sampler", "pairs", "--budget", "3s")},
	{"allocs", record.Allocs, append(against[:4:4], "--gate", "allocs")},
	{"bytes", record.Bytes, append(against[:4:4], "--gate", "bytes")},
	{"work", record.Time, append(against[:4:4], "--gate", "work")},
	{"history", record.Time, []string{"history", ".", "--since", "HEAD^", "--budget", "3s"}},
}

// A Case is the module with an edit as its last commit.
type Case struct {
	Edit
	// Petri is the program, Dir the module's folder, and Bench chooses among the shapes.
	Petri, Dir, Bench string
	// losses are by shape and unit.
	losses map[[2]string]bool
}

func (c *Case) run(ctx context.Context, argv ...string) (string, error) {
	env := []string{"ZOO_COST=" + c.Name}
	return child.Command{Argv: argv, Dir: c.Dir, Env: env}.Output(ctx)
}

// Prepare writes the two commits, and has go test say what the edit costs.
func (c *Case) Prepare(ctx context.Context, benchTime string) error {
	files, err := txtar.FS(txtar.Parse(specimen))
	if err != nil {
		return err
	}
	err = os.CopyFS(c.Dir, files)
	if err != nil {
		return err
	}
	old, err := c.commitAndMeasure(ctx, benchTime)
	if err != nil {
		return err
	}
	path := filepath.Join(c.Dir, c.File)
	text, _ := os.ReadFile(path)
	err = os.WriteFile(path, bytes.Replace(text, []byte(c.Old), []byte(c.New), 1), 0o644)
	if err != nil {
		return err
	}
	new, err := c.commitAndMeasure(ctx, benchTime)
	if err != nil {
		return err
	}
	c.losses = map[[2]string]bool{}
	for _, s := range record.Match(old, new) {
		for _, unit := range s.Rows[1].Units() {
			before, after := slices.Min(s.Rows[0].Values(unit)), slices.Min(s.Rows[1].Values(unit))
			const surely = 1.6 // halfway to three times, on the scale of ratios
			c.losses[[2]string{s.Name, unit}] = c.Name != harmless && after > surely*before && after > 4
		}
	}
	return nil
}

func (c *Case) commitAndMeasure(ctx context.Context, benchTime string) (*record.Run, error) {
	for _, command := range []string{"init -q", "add -A", "-c user.name=zoo -c user.email=zoo@example.com commit -qm step"} {
		_, err := c.run(ctx, append([]string{"git"}, strings.Fields(command)...)...)
		if err != nil {
			return nil, err
		}
	}
	text, err := c.run(ctx, "go", "test", "-run=^$", "-bench="+c.Bench, "-benchmem", "-count=2", "-benchtime="+benchTime)
	if err != nil {
		return nil, err
	}
	return record.Decode("go test", []byte(text))
}

// Tries reports whether a gate could break the rule here: by clearing a loss in its unit, or accusing a comment.
func (c *Case) Tries(g Gate) bool {
	for key, lost := range c.losses {
		if lost && key[1] == g.Unit {
			return true
		}
	}
	return c.Name == harmless
}

// A Tally is what a gate said of a case.
type Tally struct {
	Rows, Losses, Caught, Open int
	// Faults are the verdicts that break the rule.
	Faults []string
}

type verdict struct {
	Name    string
	Verdict judge.Verdict
	Cleared bool
}

// Ask runs a gate, and holds its verdicts to the truth.
func (c *Case) Ask(ctx context.Context, g Gate) (t Tally, err error) {
	var out, complaint bytes.Buffer
	argv := slices.Concat([]string{c.Petri}, g.Args, []string{"--bench", c.Bench, "--why=false", "--json"})
	child.Command{Argv: argv, Dir: c.Dir, Env: []string{"ZOO_COST=" + c.Name}, Stdout: &out, Stderr: &complaint}.Run(ctx)
	var said struct {
		Comparison struct {
			Rows   []verdict
			Faults []string
		}
		Totals, Steps []verdict
	}
	if json.Unmarshal(out.Bytes(), &said) != nil {
		return t, fmt.Errorf("%s: %s", g.Name, child.Quote("no result", "%s", complaint.String()))
	}
	t.Faults = said.Comparison.Faults
	judged := map[string]bool{}
	for _, v := range slices.Concat(said.Comparison.Rows, said.Totals) {
		judged[v.Name] = true
		t.add(v, c.losses[[2]string{v.Name, g.Unit}], c.Name == harmless)
	}
	for _, step := range said.Steps {
		if c.Name == harmless || step.Verdict == judge.Improvement && c.losses[[2]string{step.Name, g.Unit}] {
			t.Faults = append(t.Faults, fmt.Sprintf("%s has a step: %s", step.Name, step.Verdict))
		}
	}
	for key, lost := range c.losses {
		if lost && key[1] == g.Unit && !judged[key[0]] {
			t.Faults = append(t.Faults, key[0]+" is a loss, and was not measured")
		}
	}
	return t, nil
}

func (t *Tally) add(v verdict, lost, harmless bool) {
	t.Rows++
	if lost {
		t.Losses++
	}
	switch {
	case lost && v.Cleared:
		t.Faults = append(t.Faults, fmt.Sprintf("%s is a loss, and was cleared: %s", v.Name, v.Verdict))
	case harmless && v.Verdict == judge.Regression:
		t.Faults = append(t.Faults, v.Name+" was accused of a comment")
	case lost && v.Verdict == judge.Regression:
		t.Caught++
	case !v.Cleared && v.Verdict != judge.Regression:
		t.Open++
	}
}
