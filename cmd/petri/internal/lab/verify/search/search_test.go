package search

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// These tests search functions of their own, which touch nothing but their arguments, in their own process.

// A side has functions by their names.
type side map[string]any

// A local worker never dies, and its calls take no time, so no clock decides what is found.
type local struct {
	run  func(worker.Request) []worker.Reply
	side int
}

// registries stand for each side's package variables, which a new process would not have.
var registries = [2]map[uint8]bool{{}, {}}

func (l local) Stop() error {
	clear(registries[l.side])
	return nil
}

func (l local) Run(_ context.Context, r worker.Request) (runs []host.Run, _ error) {
	for len(r.Programs) > 0 {
		for _, reply := range l.run(r) {
			for i := range reply.Steps {
				reply.Steps[i].Took = 0
			}
			runs = append(runs, host.Run{Reply: reply})
			r.Programs = r.Programs[1:]
		}
	}
	return runs, nil
}

// hits are the new side's counters.
var hits = make([]uint8, 3)

// heat is set by the functions that stand for changed ones.
var heat [2]bool

var eof = worker.Other{Func: worker.Func{Role: worker.Variable, Name: "EOF", Package: "io", Import: []string{"io"}}, Value: &io.EOF}

// search also takes some source, for the names of parameters and for seeds.
func search(t *testing.T, old, new side, source string, programs int64) (Result, *prog.API) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package lib\n"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	s := Search{Seeds: prog.NewSeeds(), Seed: 1, Searchers: 1, MostPrograms: programs, Spent: worker.CPUTime}
	s.Heat[prog.New] = make([]Heat, len(hits))
	s.Seeds.AddCode(file, false)
	s.Seeds.Finish()
	s.Wanted = func(string) bool { return true }
	s.Accepted = func(string) bool { return false }
	var apis [2]worker.API
	var starts [2]func(worker.Setup) func(worker.Request) []worker.Reply
	counters := [2][][]uint8{prog.New: {hits}}
	for i, funcs := range []side{old, new} {
		module := reflect.TypeFor[side]().PkgPath()
		apis[i], starts[i] = worker.InProcess(worker.Table{Module: module, Funcs: funcs, Counters: counters[i], Heat: &heat, Others: []worker.Other{eof}})
	}
	s.API = prog.NewAPI(apis, []ast.Decl(file.Decls))
	s.API.AllowNil(file.Decls)
	s.API.Parallel = strings.Contains(source, "several processors")
	for i, start := range starts {
		s.Workers[i] = func() host.Runner { return local{start(s.API.Setup(i, make([]uint32, len(hits)))), i} }
	}
	for _, f := range s.API.Functions {
		if f.Callable && f.IsOwn() {
			s.Targets = append(s.Targets, f)
		}
	}
	result, err := s.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result, s.API
}

func findingsOf(r Result, a *prog.API) (all []oracle.Finding) {
	for _, f := range a.Functions {
		if d := r.Differences[f]; d != nil {
			p := prog.Printer{API: a, Name: "lib", Path: "example.com/lib"}
			all = append(all, d.Finding([2]prog.Printer{p, p}))
		}
	}
	return all
}

func tell(f oracle.Finding) string {
	return f.Function + " " + f.Kind + ": " + strings.ReplaceAll(f.Call, "\n", "; ") + " was " + f.Old + ", is " + f.New
}

type Buffer struct {
	b       []byte
	careful bool
}

func (b *Buffer) First() byte { return b.b[0] }

func (b *Buffer) Has(c byte) bool { return !(b.careful && len(b.b) == 0) && b.b[0] == c }

type Pen struct {
	kept   [2]byte
	shares bool
}

// Print is good until the next call.
func (p *Pen) Print(c byte) []byte {
	if p.kept = [2]byte{^c, c}; p.shares {
		return p.kept[1:]
	}
	return []byte{c}
}

func TestWhatIsNoPromiseIsNoDifference(t *testing.T) {
	of := func(old bool, token int) side {
		return side{
			"Toss": func() bool { return rand.IntN(2) == 0 },
			"AnyKey": func(m map[int]bool) (last int) {
				for last = range m {
				}
				return last
			},
			"NewBuffer": func() *Buffer { return &Buffer{make([]byte, 1), old} },
			"Wrap":      func(b []byte) *Buffer { return &Buffer{slices.Clone(b[:min(len(b), 1)]), old} },
			"NewPen":    func() *Pen { return &Pen{shares: old} },
			"Scan":      func(state int) (bool, int) { return state != token, token },
		}
	}
	r, a := search(t, of(true, 1), of(false, 200), "func Scan(state int) (first bool, newState int)", 6000)
	for _, f := range findingsOf(r, a) {
		t.Error(tell(f))
	}
	for i, f := range a.Functions {
		if tally := r.Tallies[i]; f.Label == "Wrap" && !tally.Distrusted || f.Label == "Toss" && tally.Unsteady == 0 {
			t.Errorf("%s has %+v", f.Label, tally)
		}
	}
}

func TestOnlyAComparedCallChecksABlock(t *testing.T) {
	calls := 0
	count := func() int { calls++; return calls }
	old := side{"Steady": func() int { return 1 }, "Unsteady": count, "Panics": func() { panic(1) }}
	new := side{"Steady": func() int { hits[0]++; return 1 }, "Unsteady": func() int { hits[1]++; return count() }}
	new["Panics"] = func() { hits[2]++; panic(1) }
	if r, _ := search(t, old, new, "", 300); !reflect.DeepEqual(r.Checked[prog.New], map[uint32]bool{0: true, 2: false}) {
		t.Errorf("checked %v", r.Checked)
	}
}

func TestADecoderIsGivenWhatWasEncodedAndAPlaceThatIsFilled(t *testing.T) {
	encode := func(v any) []byte { return fmt.Appendf(nil, "%x", sha256.Sum256(fmt.Appendf(nil, "%T", v))) }
	decoder := func(overwrites bool) any {
		return func(text []byte, into any) {
			if p, ok := into.(**int); ok && *p != nil && overwrites && bytes.Equal(text, encode(*p)) {
				*p = nil
			}
		}
	}
	found := findingsOf(search(t, side{"Encode": encode, "Decode": decoder(true)}, side{"Encode": encode, "Decode": decoder(false)}, "", 20_000))
	if len(found) != 1 || found[0].Function != "Decode" {
		t.Errorf("found %+v", found)
	}
}

func TestADifferenceIsLaidOnTheFunctionThatMadeIt(t *testing.T) {
	upper := func(b []byte) {
		for i := range b {
			b[i] &^= ' '
		}
	}
	old := side{"Upper": upper, "Trim": func(b []byte) []byte { return bytes.Clone(b) }}
	new := side{"Upper": upper, "Trim": func(b []byte) []byte { heat[0] = true; return b }}
	found := findingsOf(search(t, old, new, `const word = "abc"`, 1500))
	if len(found) != 1 || found[0].Function != "Trim" || found[0].Minor {
		t.Errorf("found %+v", found)
	}
}

func TestAMakerWhoseValuesFaultIsDistrustedWithoutAnyFinding(t *testing.T) {
	both := side{"NewBuffer": func() *Buffer { return &Buffer{b: make([]byte, 1)} }, "Wrap": func() *Buffer { return &Buffer{} }}
	r, a := search(t, both, both, "", 500)
	for i, f := range a.Functions {
		if r.Tallies[i].Distrusted != (f.Label == "Wrap") {
			t.Errorf("%s has %+v", f.Label, r.Tallies[i])
		}
	}
}

func TestNilIsGivenOnlyWhereTheOldSideLooksForIt(t *testing.T) {
	of := func(isEmpty func(*Stack) bool) side {
		return side{"NewStack": func() *Stack { return &Stack{} }, "IsEmpty": isEmpty}
	}
	old := of(func(s *Stack) bool { return s == nil || len(s.items) == 0 })
	new := of(func(s *Stack) bool { return len(s.items) == 0 })
	for source, want := range map[string]int{"func IsEmpty(s *Stack) bool { return s == nil }": 1, "func IsEmpty(s *Stack) bool": 0} {
		found := findingsOf(search(t, old, new, source, 500))
		if len(found) != want || want > 0 && !strings.Contains(tell(found[0]), "now panics: lib.IsEmpty(nil)") {
			t.Errorf("%s: want %d, have %+v", source, want, found)
		}
	}
}

func TestWorkersThatHaveDriftedApartStartAgain(t *testing.T) {
	of := func(registry map[uint8]bool) side {
		return side{"Register": func(n uint8) (isNew bool) {
			isNew = !registry[n%4]
			registry[n%4] = true
			return isNew
		}}
	}
	clear(registries[prog.Old])
	registries[prog.New] = map[uint8]bool{0: true, 1: true, 2: true, 3: true}
	r, a := search(t, of(registries[prog.Old]), of(registries[prog.New]), "", 300)
	at := slices.IndexFunc(a.Functions, func(f *prog.Function) bool { return f.Label == "Register" })
	if tally := r.Tallies[at]; len(r.Differences) > 0 || tally.Unsteady > 0 || tally.Compared == 0 {
		t.Errorf("it has %+v, and %d differences", tally, len(r.Differences))
	}
}

func TestAnErrorWhoseTextVariesHidesNothingElse(t *testing.T) {
	calls := 0
	of := func(most uint8) side {
		return side{"Check": func(n uint8) error {
			if calls++; n > most {
				return fmt.Errorf("call %d", calls)
			}
			return nil
		}}
	}
	r, a := search(t, of(3), of(3), "", 300)
	at := slices.IndexFunc(a.Functions, func(f *prog.Function) bool { return f.Label == "Check" })
	if tally := r.Tallies[at]; len(r.Differences) > 0 || tally.Unsteady > 0 {
		t.Errorf("it has %+v, and %d differences", tally, len(r.Differences))
	}
}

func TestAnAddressThatDiffersHidesNoWrongResult(t *testing.T) {
	of := func(address string, rare uint8) side {
		return side{"Show": func(n uint8) string {
			if n%4 == 3 && n > 100 {
				return fmt.Sprint(rare)
			}
			return map[bool]string{true: address}[n == 1]
		}}
	}
	found := findingsOf(search(t, of("0x5cf800", 1), of("0x5cfee0", 2), "", 600))
	if len(found) != 1 || found[0].Old != `"1"` {
		t.Errorf("got %+v", found)
	}
}
