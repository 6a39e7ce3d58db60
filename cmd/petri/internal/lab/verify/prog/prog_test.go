package prog

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	v1 "example.com/petri/cmd/petri/internal/lab/verify/prog/testdata/v1"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

var samplePath = reflect.TypeFor[v1.Set]().PkgPath()

func sampleAPI() (*API, func(worker.Request) []worker.Reply) {
	consts := map[string]any{"Plain": v1.Plain, "Fancy": v1.Fancy, "Greeting": v1.Greeting, "Farewell": v1.Farewell}
	described, start := worker.InProcess(worker.Table{Module: samplePath, Funcs: v1.Funcs, Consts: consts, Heat: new([2]bool)})
	a := NewAPI([2]worker.API{described, described}, nil)
	return a, start(a.Setup(New, nil))
}

func (a *API) labelled(label string) *Function {
	return a.Functions[slices.IndexFunc(a.Functions, func(f *Function) bool { return f.Label == label })]
}

// programs are so many, of which most are mutants of mutants. The generator learns from each.
func programs(t *testing.T, seed uint64, count int) (a *API, all []worker.Program, replies []worker.Reply) {
	a, run := sampleAPI()
	seeds := NewSeeds()
	seeds.Finish()
	g := NewGenerator(a, seeds, Dice{rand.New(rand.NewPCG(seed, 0))})
	targets := slices.DeleteFunc(slices.Clone(a.Functions), func(f *Function) bool {
		return !f.IsOwn() || !f.Callable
	})
	for len(all) < count {
		p := g.Generate(Pick(g.Dice, targets))
		for range 5 {
			if len(p) == 0 {
				break
			}
			if err := a.validate(p); err != nil {
				t.Fatalf("%v in %+v", err, p)
			}
			reply := run(worker.Request{Programs: []worker.Program{p}})[0]
			g.Learn(p, reply, true)
			all, replies = append(all, p), append(replies, reply)
			parent, before := p, encode(p)
			p = g.Mutate(parent, Pick(g.Dice, targets))
			if encode(parent) != before {
				t.Fatalf("a mutation has changed its parent, %+v", parent)
			}
		}
	}
	return a, all, replies
}

func encode(programs ...worker.Program) string {
	return string(worker.Request{Programs: programs}.Append(nil))
}

func (a *API) validate(p worker.Program) error {
	for i, step := range p {
		f := a.Functions[step.Func]
		if !f.Callable || len(step.Args) != len(f.Params) {
			return fmt.Errorf("step %d cannot call %s", i, f.Key)
		}
		for j, v := range step.Args {
			t, values := f.Params[j], []worker.Value{v}
			if f.spreads(j) && !v.IsReference() {
				t, values = t.elem, v.Items
			}
			for _, v := range values {
				if err := a.validateValue(p[:i], t, v); err != nil {
					return fmt.Errorf("argument %d of %s: %w", j, f.Key, err)
				}
			}
		}
	}
	return nil
}

func (a *API) validateValue(before worker.Program, t *Type, v worker.Value) error {
	held := a.TypeOfSlot(before, worker.Slot(v.N)) // a step that lacks it is omitted
	switch form, passes := t.passes[held]; {
	case v.IsReference() && held != nil && !t.isAny() && (!passes || form != v.Form):
		return fmt.Errorf("a %s is passed as a %s", held.key, t.key)
	case v.Form != worker.Literal:
	case !t.literal:
		return fmt.Errorf("a %s is written down", t.key)
	case t.isInteger() && fit(t, v.N) != v.N:
		return fmt.Errorf("%d is no %s", v.N, t.key)
	case t.Kind == reflect.Map && len(v.Items)%2 == 1, t.Kind == reflect.Array && len(v.Items) > t.Len:
		return fmt.Errorf("a %s has %d items", t.key, len(v.Items))
	}
	for i, item := range v.Items {
		if err := a.validateValue(before, a.typeOfItem(t, v, i), item); err != nil {
			return err
		}
	}
	return nil
}

func TestProgramsAreValidAndCallAllThatCanBeCalled(t *testing.T) {
	a, all, replies := programs(t, 1, 3000)
	returned := map[string]bool{}
	for i, p := range all {
		for j, o := range replies[i].Steps {
			f := a.Functions[p[j].Func]
			returned[f.Label] = returned[f.Label] || o.Status == worker.Returned
		}
	}
	for _, label := range strings.Fields("Labelled NewSet Configure Copy Encode Sort Patch Walk Pipe Logf Set.Add Set.Split Set.Each Set.Label") {
		if !returned[label] {
			t.Errorf("%s has never returned", label)
		}
	}
	if got := fmt.Sprint(a.Skipped); got != "map[Poke:no way is known to make a uintptr]" {
		t.Errorf("skipped %s", got)
	}
}

func TestOptionsOfATypeThatCallersCannotNameAreGiven(t *testing.T) {
	a, all, _ := programs(t, 1, 1000)
	hasOptions := func(s worker.Step) bool { return a.Functions[s.Func].Label == "Scan" && len(s.Args[1].Items) > 0 }
	if !slices.ContainsFunc(slices.Concat(all...), hasOptions) {
		t.Error("Scan has only been called without")
	}
}

func TestAValueIsTakenOutOfASliceOrAStructThatWasReturned(t *testing.T) {
	a, all, replies := programs(t, 1, 1000)
	taken := map[string]bool{}
	for i, p := range all {
		for j, o := range replies[i].Steps {
			if f := a.Functions[p[j].Func]; f.Role == worker.Part && o.Status == worker.Returned {
				taken[f.Name] = true
			}
		}
	}
	if !taken["[0]"] || !taken[".First"] {
		t.Errorf("it has taken only %v", taken)
	}
}

// generated are programs around one function, each from a generator of its own.
func generated(label string) (a *API, all []worker.Program) {
	a, _ = sampleAPI()
	seeds := NewSeeds()
	seeds.Finish()
	f := a.labelled(label)
	for seed := range uint64(1000) {
		all = append(all, NewGenerator(a, seeds, Dice{rand.New(rand.NewPCG(seed, 0))}).Generate(f))
	}
	return a, all
}

func TestAnInterfaceIsOftenGivenALiteral(t *testing.T) {
	a, all := generated("Place")
	literals := 0
	for _, p := range all {
		if a.Functions[p[1].Func].Label == "Place" {
			literals++
		}
	}
	if literals < 450 {
		t.Errorf("only %d of %d are", literals, len(all))
	}
}

func TestAValueGoesThroughItsPastAgain(t *testing.T) {
	a, all := generated("Set.Each")
	replays := 0
	for _, p := range all {
		at := slices.IndexFunc(p, func(s worker.Step) bool { return a.Functions[s.Func].Label == "Set.Each" })
		if at+1 < len(p) && a.Functions[p[at-1].Func].Label == "Set.Add" && reflect.DeepEqual(p[at-1].Args, p[at+1].Args) {
			replays++
		}
	}
	if replays < 3 {
		t.Errorf("only %d of %d do", replays, len(all))
	}
}

// Searchers mutate each other's programs.
func TestTwoGeneratorsNameTheirStepsApart(t *testing.T) {
	_, all := generated("Set.Add")
	seen := map[worker.Slot]bool{}
	for _, s := range slices.Concat(all...) {
		if seen[s.ID] {
			t.Fatalf("two steps are %d", s.ID)
		}
		seen[s.ID] = true
	}
}

func TestOneSeedGivesTheSamePrograms(t *testing.T) {
	of := func(seed uint64) string {
		_, all, _ := programs(t, seed, 200)
		return encode(all...)
	}
	if first := of(1); first != of(1) || first == of(2) {
		t.Error("the seed does not decide them")
	}
}

// A sampleImporter reads the sample from its source.
type sampleImporter struct {
	types.Importer
	sample *types.Package
}

func (s sampleImporter) Import(path string) (*types.Package, error) {
	if path == samplePath {
		return s.sample, nil
	}
	return s.Importer.Import(path)
}

func TestScriptsAreValidGo(t *testing.T) {
	a, all, replies := programs(t, 2, 400)
	p := Printer{API: a, Side: New, Name: "v1", Path: samplePath}
	var head, body strings.Builder
	for i, program := range all {
		if last := len(replies[i].Steps) - 1; last >= 0 {
			script := p.Script(program[:last+1], replies[i].Steps, Focus{Step: last})
			fmt.Fprintf(&body, "func _() {\n%s\n}\n", strings.Join(script.Lines, "\n"))
		}
	}
	for path, name := range p.Imports {
		fmt.Fprintf(&head, "import %s %q\n", name, path)
	}
	const observer = "var see interface{ order(a, b any) int; choose(int, ...any) bool; drain(any) string }\n"
	text := "package x\n" + head.String() + observer + strings.Join(slices.Concat(p.Locals, p.Declarations), "\n") + "\n" + body.String()

	files, from := token.NewFileSet(), sampleImporter{Importer: importer.Default()}
	check := func(path, file string, text any) (*types.Package, error) {
		syntax, err := parser.ParseFile(files, file, text, 0)
		if err != nil {
			return nil, err
		}
		return (&types.Config{Importer: from}).Check(path, files, []*ast.File{syntax}, nil)
	}
	var err error
	if from.sample, err = check(samplePath, "testdata/v1/v1.go", nil); err == nil {
		_, err = check("x", "x.go", text)
	}
	if problem, ok := err.(types.Error); ok {
		t.Errorf("%v in %.600s", err, strings.Split(text, "\n")[files.Position(problem.Pos).Line-1])
	} else if err != nil {
		t.Error(err)
	}
}

func TestAValueOfAnotherFormIsNotGivenToCodeThatTakesAnything(t *testing.T) {
	describe := func() worker.API {
		api, _ := worker.InProcess(worker.Table{Module: samplePath, Funcs: v1.Funcs})
		return api
	}
	old, new := describe(), describe()
	if old.Types["*~.Set"].Shape == old.Types["*~.Options"].Shape {
		t.Fatal("two types have one shape")
	}
	new.Types["~.Set"].Shape++
	new.Types["*~.Set"].Shape++
	a, seeds := NewAPI([2]worker.API{old, new}, nil), NewSeeds()
	g := NewGenerator(a, seeds, Dice{rand.New(rand.NewPCG(1, 0))})
	given := map[string]bool{}
	for range 2000 {
		g.begin()
		g.reference(a.types["*~.Set"], 0)
		if v := g.dynamic(0); v.IsReference() {
			given[a.TypeOfSlot(g.program, worker.Slot(v.N)).Base().Name] = true
		} else {
			given[a.typeList[v.N].Base().Name] = true
		}
	}
	if given["Set"] || !given["Options"] {
		t.Errorf("it was given %v", given)
	}
}

func TestOnlyANamedTypeIsKeptToItsConstants(t *testing.T) {
	a, _ := sampleAPI()
	for _, of := range a.typeList {
		if of.isEnum() != (of.Name == "Mode") {
			t.Errorf("%s is an enum: %t", of.key, of.isEnum())
		}
	}
}

func TestCodeForReadingLacksWhatOnlyATestNeeds(t *testing.T) {
	for code, want := range map[string]string{
		`lib.Logf(string([]byte("a")), []interface{}(nil)...)`: `lib.Logf("a")`,
		`lib.Edit(([]func(a0 *lib.Set))(nil)...)`:              `lib.Edit()`,
		`lib.Sum([]byte("a")[:1:1], []int(nil))`:               `lib.Sum([]byte("a"), []int(nil))`,
	} {
		if got := ForReading(code); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTrimmingKeepsOnlyStepsThatShareValues(t *testing.T) {
	const n = worker.MostResults
	of := func(id uint64) []worker.Value {
		return []worker.Value{{Items: []worker.Value{{Form: worker.Same, N: id}}}}
	}
	p := worker.Program{{ID: n}, {ID: 2 * n}, {ID: 3 * n, Args: of(n)}, {ID: 4 * n, Args: of(2 * n)}, {ID: 5 * n, Args: of(n + 1)}}
	var got []worker.Slot
	for _, s := range connected(p, 5*n) {
		got = append(got, s.ID/n)
	}
	if !slices.Equal(got, []worker.Slot{1, 3, 5}) {
		t.Errorf("it keeps the steps %v", got)
	}
}
