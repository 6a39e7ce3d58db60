package prog

import (
	"go/ast"
	"go/types"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A type does not say which of its values are valid, and what a library does with an invalid
// one is no promise. Two kinds can be told all the same.
//
// A token is a number in which a library hands its caller its own state, to be handed back.
// It goes by its name. It is not compared, and is never made up.
//
// A constructor may have preconditions, as one that wraps a raw buffer does. Its values then make
// the old side fault in methods that take no argument at all.
//
// A nil pointer is the other way round. It is valid only where the old side looks for it.

var tokenName = lazy.Compile(`^(state|(new|next)State)$`)

// findTokens marks the parameters and results of the functions that both take and give one.
func (a *API) findTokens(source []ast.Decl) {
	declared := map[string]*ast.FuncDecl{}
	for _, d := range source {
		if f, ok := d.(*ast.FuncDecl); ok && f.Recv == nil {
			declared[f.Name.Name] = f
		}
	}
	for _, f := range a.Functions {
		d := declared[PlainName(f.Label)]
		if d == nil || f.Role != worker.Function {
			continue
		}
		if in, out := tokensIn(d.Type.Params, f.Params), tokensIn(d.Type.Results, f.Results); in != nil && out != nil {
			f.tokensIn, f.tokensOut = in, out
		}
	}
}

func namesIn(list *ast.FieldList) (names []*ast.Ident) {
	for i := 0; list != nil && i < len(list.List); i++ {
		names = append(names, list.List[i].Names...)
	}
	return names
}

// AllowNil lets a parameter be nil if its function compares it with nil in some source.
func (a *API) AllowNil(source []ast.Decl) {
	checked := map[string][]int{}
	for _, d := range source {
		f, ok := d.(*ast.FuncDecl)
		if !ok {
			continue
		}
		for n := range ast.Preorder(f) {
			test, ok := n.(*ast.BinaryExpr)
			if !ok || types.ExprString(test.Y) != "nil" {
				continue
			}
			isTested := func(name *ast.Ident) bool { return name.Name == types.ExprString(test.X) }
			if i := slices.IndexFunc(namesIn(f.Type.Params), isTested); i >= 0 {
				checked[syntax.NameOf(f)] = append(checked[syntax.NameOf(f)], f.Recv.NumFields()+i)
			}
		}
	}
	for _, f := range a.Functions {
		if f.IsOwn() {
			f.nilChecks = checked[PlainName(f.Label)]
		}
	}
}

func tokensIn(list *ast.FieldList, types []*Type) (places []int) {
	names := namesIn(list)
	for i := range min(len(names), len(types)) {
		if tokenName.MatchString(names[i].Name) && types[i].isInteger() && types[i].Path == "" {
			places = append(places, i)
		}
	}
	return places
}

// RespectsTokens reports whether each token in a program is one that the same function gave, or 0 or -1, with which they
// start. It may go nowhere else.
func (a *API) RespectsTokens(p worker.Program) bool {
	given := map[uint64]*Function{}
	for _, s := range p {
		f := a.Functions[s.Func]
		for _, i := range f.tokensIn {
			if v := s.Args[i]; v.IsReference() && given[v.N] != f || !v.IsReference() && v.N != 0 && v.N != fit(f.Params[i], math.MaxUint64) {
				return false
			}
		}
		for i, v := range s.Args {
			if !slices.Contains(f.tokensIn, i) && holdsAny(v, given) {
				return false
			}
		}
		for _, i := range f.tokensOut {
			given[uint64(s.ID)+uint64(i)] = f
		}
	}
	return true
}

func holdsAny(v worker.Value, tokens map[uint64]*Function) bool {
	if v.IsReference() {
		return tokens[v.N] != nil
	}
	return len(tokens) > 0 && slices.ContainsFunc(v.Items, func(item worker.Value) bool { return holdsAny(item, tokens) })
}

// Trust knows which makers give values that the old side cannot stand. It goes by probes: methods that take no argument.
type Trust struct {
	functions []*Function
	// Distrusted makers are in no more programs.
	Distrusted map[*Function]bool
	trials     map[probe]trial
}

// A probe without a method stands for all.
type probe struct{ maker, method *Function }

type trial struct{ calls, faults float64 }

func newTrust(a *API) Trust { return Trust{a.Functions, map[*Function]bool{}, map[probe]trial{}} }

func (f *Function) isProbe() bool {
	return f.Role == worker.Method && len(f.Params) == 1 && f.Receiver().isOpaque()
}

// Weigh distrusts a maker whose values often fault on the old side, where those of another seldom do.
func (t Trust) Weigh(p worker.Program, old worker.Reply) {
	const enoughFaults, enoughCalls, far = 6, 20, 8
	for i, o := range old.Steps {
		method := t.functions[p[i].Func]
		if !method.isProbe() || o.Status == worker.Omitted {
			continue
		}
		at := slices.IndexFunc(p, func(step worker.Step) bool { return step.ID == worker.Slot(p[i].Args[0].N).Step() })
		if at < 0 {
			continue
		}
		made := t.functions[p[at].Func]
		t.count(probe{made, method}, o)
		all := t.count(probe{maker: made}, o)
		rate := all.faults / all.calls
		farBetter := func(m maker) bool {
			theirs := t.trials[probe{maker: m.Function}]
			return theirs.calls >= enoughCalls && theirs.faults/theirs.calls < rate/far
		}
		if all.faults >= enoughFaults && rate > 1.0/far && slices.ContainsFunc(method.Params[0].makers, farBetter) {
			t.Distrusted[made] = true
		}
	}
}

func (t Trust) count(p probe, o worker.Outcome) trial {
	tried := t.trials[p]
	tried.calls++
	if o.Status == worker.Faulted {
		tried.faults++
	}
	t.trials[p] = tried
	return tried
}

// Probes give each value that a program constructs to each method that is sound on another maker's values.
// If the last step of one faults, the step before has broken a precondition.
func (t Trust) Probes(p worker.Program) (probes []worker.Program) {
	for i, step := range p {
		made := t.functions[step.Func]
		if made.Role != worker.Function || len(made.Params) == 0 || len(made.Results) == 0 {
			continue
		}
		for _, method := range made.Results[0].Base().methods {
			isSound := func(m maker) bool {
				theirs := t.trials[probe{m.Function, method}]
				return m.Function != made && theirs.calls >= 3 && theirs.faults == 0
			}
			receiver := method.Params[0]
			if form, ok := receiver.passes[made.Results[0]]; ok && method.isProbe() && slices.ContainsFunc(receiver.makers, isSound) {
				call := worker.Step{Func: method.Index, Args: []worker.Value{{Form: form, N: uint64(step.ID)}}}
				probes = append(probes, append(p[:i+1:i+1], call))
			}
		}
	}
	return probes
}

// Doubts reports whether a program calls a distrusted maker.
func (t Trust) Doubts(p worker.Program) bool {
	return slices.ContainsFunc(p, func(step worker.Step) bool { return t.Distrusted[t.functions[step.Func]] })
}
