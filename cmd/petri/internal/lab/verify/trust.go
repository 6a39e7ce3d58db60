package verify

import (
	"context"
	"go/ast"
	"maps"
	"math"
	"regexp"
	"slices"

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

var tokenName = regexp.MustCompile(`^(state|(new|next)State)$`)

// findTokens marks the parameters and results of the functions that both take and give one.
func (a *api) findTokens(files []*sourceFile) {
	declared := map[string]*ast.FuncDecl{}
	for _, file := range files {
		for _, d := range file.syntax.Decls {
			declared[declaredName(d)], _ = d.(*ast.FuncDecl)
		}
	}
	for _, f := range a.functions {
		d := declared[plainName(f.name)]
		if d == nil || f.Role != worker.Function {
			continue
		}
		if in, out := tokensIn(d.Type.Params, f.in), tokensIn(d.Type.Results, f.results); in != nil && out != nil {
			f.tokensIn, f.tokensOut = in, out
		}
	}
}

func tokensIn(list *ast.FieldList, types []*goType) (places []int) {
	var names []*ast.Ident
	for i := 0; list != nil && i < len(list.List); i++ {
		names = append(names, list.List[i].Names...)
	}
	for i := range min(len(names), len(types)) {
		if tokenName.MatchString(names[i].Name) && types[i].isInteger() && types[i].Path == "" {
			places = append(places, i)
		}
	}
	return places
}

// respectsTokens reports whether each token in a program is one that the same function gave, or 0 or -1, with which they
// start. It may go nowhere else.
func (a *api) respectsTokens(p worker.Program) bool {
	given := map[uint64]*function{}
	for _, s := range p {
		f := a.functions[s.Func]
		for _, i := range f.tokensIn {
			if v := s.Args[i]; v.IsReference() && given[v.N] != f || !v.IsReference() && v.N != 0 && v.N != fit(f.in[i], math.MaxUint64) {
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

func holdsAny(v worker.Value, tokens map[uint64]*function) bool {
	if v.IsReference() {
		return tokens[v.N] != nil
	}
	return len(tokens) > 0 && slices.ContainsFunc(v.Items, func(item worker.Value) bool { return holdsAny(item, tokens) })
}

// A trial counts calls of methods without arguments, and those that faulted.
type trial struct{ calls, faults int }

func (t trial) with(o worker.Outcome) trial {
	t.calls++
	if o.Status == worker.Faulted {
		t.faults++
	}
	return t
}

// weighMakers drops a constructor whose values often fault.
func (s *searcher) weighMakers(p worker.Program, old run) {
	for i, o := range old.Steps {
		f := s.hunt.api.functions[p[i].Func]
		if !f.isProbe() || o.Status == worker.Omitted {
			continue
		}
		id := worker.Slot(p[i].Args[0].N) / worker.MostResults * worker.MostResults
		at := slices.IndexFunc(p, func(step worker.Step) bool { return step.ID == id })
		if at < 0 {
			continue
		}
		made := s.hunt.api.functions[p[at].Func]
		s.trials[[2]*function{made, f}] = s.trials[[2]*function{made, f}].with(o)
		all := s.trials[[2]*function{made}].with(o)
		s.trials[[2]*function{made}] = all
		farBetter := func(m maker) bool {
			theirs := s.trials[[2]*function{m.function}]
			return theirs.calls >= 20 && 8*theirs.faults*all.calls < all.faults*theirs.calls
		}
		if all.faults >= 6 && 8*all.faults > all.calls && slices.ContainsFunc(f.in[0].makers, farBetter) {
			s.distrusted[made] = true
		}
	}
}

func (f *function) isProbe() bool {
	return f.Role == worker.Method && len(f.in) == 1 && f.receiver().isOpaque()
}

// audit tries the very values that the findings start from, since a precondition may be broken only rarely.
func (s *searcher) audit(ctx context.Context) error {
	s.mu.Lock()
	findings := slices.Collect(maps.Values(s.findings))
	s.mu.Unlock()
	var probes []worker.Program
	for _, f := range findings {
		for i := range f.program {
			probes = append(probes, s.probesOf(f.program[:i+1])...)
		}
	}
	runs, err := s.workers[oldSide].runAll(ctx, worker.Request{Programs: probes, Limit: s.limit})
	for i, r := range runs {
		if p := probes[i]; len(r.Steps) == len(p) && r.Steps[len(p)-1].Status == worker.Faulted {
			s.distrusted[s.hunt.api.functions[p[len(p)-2].Func]] = true
		}
	}
	s.forgetDistrusted()
	return err
}

// probesOf give what a constructor has just made to each method that is sound on another one's values.
func (s *searcher) probesOf(p worker.Program) (probes []worker.Program) {
	last := p[len(p)-1]
	made := s.hunt.api.functions[last.Func]
	if made.Role != worker.Function || len(made.in) == 0 || len(made.results) == 0 {
		return nil
	}
	for _, method := range made.results[0].base().methods {
		isSound := func(m maker) bool {
			theirs := s.trials[[2]*function{m.function, method}]
			return m.function != made && theirs.calls >= 3 && theirs.faults == 0
		}
		if form, ok := method.in[0].passes[made.results[0]]; ok && method.isProbe() && slices.ContainsFunc(method.in[0].makers, isSound) {
			probe := worker.Step{Func: method.index, Args: []worker.Value{{Form: form, N: uint64(last.ID)}}}
			probes = append(probes, append(slices.Clip(p), probe))
		}
	}
	return probes
}

func (s *searcher) restsOnDistrust(p worker.Program) bool {
	return slices.ContainsFunc(p, func(step worker.Step) bool { return s.distrusted[s.hunt.api.functions[step.Func]] })
}

// forgetDistrusted drops the findings that start from a value which may not be valid, and so gives their time back.
func (s *searcher) forgetDistrusted() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for blamed, f := range s.findings {
		if s.restsOnDistrust(f.program) {
			delete(s.findings, blamed)
			delete(s.hearings, hearing{blamed, f.kind.isMinor()})
		}
	}
}
