package results

import (
	"maps"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

func isData(f *prog.Function) bool { return f.Role == worker.Constant || f.Role == worker.Variable }

// blame lays a mismatch on the function that made it. That is the one that shows it, if that has run changed
// code. Otherwise it is the last call before that has, or else the last that is the library's own.
func blame(a *prog.API, p worker.Program, old, new host.Run, m Mismatch) Mismatch {
	m.Blamed, m.Shown = m.of, m.of
	if len(p) == 1 && isData(m.Shown) {
		if strings.Contains(strings.ToLower(m.Shown.Name), "version") {
			m.Kind = otherVersion
		} else if !m.Kind.IsMinor() {
			m.Kind = otherValue
		}
		return m
	}
	either := func(i int, has func(*worker.Outcome) bool) bool {
		return i < len(old.Steps) && has(&old.Steps[i]) || i < len(new.Steps) && has(&new.Steps[i])
	}
	isWarm := func(i int) bool { return either(i, func(o *worker.Outcome) bool { return o.Warm }) }
	last := m.step
	if m.Kind == changedLater {
		last = len(p) - 1
	}
	latest := func(holds func(int) bool) *prog.Function {
		for i := last; i >= 0; i-- {
			if f := a.Functions[p[i].Func]; f.IsOwn() && holds(i) {
				return f
			}
		}
		return nil
	}
	warm := latest(isWarm)
	switch stringer := stringerOf(m.Shown); {
	case m.Shown.IsOwn() && (isWarm(m.step) || new.Death != host.Alive): // a worker that dies says nothing of its heat
	case stringer != nil && either(m.step, func(o *worker.Outcome) bool { return o.WarmShown }):
		m.Blamed, m.Shown = stringer, stringer
	case warm != nil:
		m.Blamed = warm
	case !m.Shown.IsOwn():
		m.Blamed = latest(func(int) bool { return true })
	}
	if m.Blamed == nil {
		return Mismatch{}
	}
	if !m.Shown.IsOwn() {
		m.Shown = m.Blamed
	}
	if isUnfinished(a, p[:last+1], old.Steps, m) {
		m.Kind = otherMoment
	}
	return m
}

// stringerOf is the String method through which a function's values are seen, or nil.
func stringerOf(f *prog.Function) *prog.Function {
	for _, t := range slices.Concat(f.Results, f.Params) {
		if method := t.Base().Stringer(); method != nil {
			return method
		}
	}
	return nil
}

// isUnfinished reports whether a mismatch is in a caller's buffer, to which a stream may not have written all as yet.
func isUnfinished(a *prog.API, p worker.Program, ran []worker.Outcome, m Mismatch) bool {
	var looked []worker.Value
	switch m.Kind {
	case changedLater:
		looked = []worker.Value{{Form: worker.Same, N: uint64(p[m.step].ID)}}
	case otherArguments:
		looked = p[m.step].Args
	}
	isBuffer := func(v worker.Value) bool {
		at := slices.IndexFunc(p, func(s worker.Step) bool { return v.IsReference() && s.ID == worker.Slot(v.N) })
		isLooked := slices.ContainsFunc(looked, func(other worker.Value) bool { return other.IsReference() && other.N == v.N })
		return at >= 0 && isLooked && a.Functions[p[at].Func].Role == worker.Helper
	}
	// Each stream that was given the buffer is unfinished from any call on it up to a Close or a Flush.
	unfinished := map[uint64]bool{}
	for i, step := range p {
		f := a.Functions[step.Func]
		if i >= len(ran) || ran[i].Status == worker.Omitted || !f.IsLibrary() {
			continue
		}
		isStream := func(v worker.Value) bool {
			_, known := unfinished[v.N]
			return known && v.IsReference()
		}
		for j, v := range step.Args {
			if isStream(v) {
				unfinished[v.N] = j > 0 || f.Receiver() == nil || !slices.Contains(f.Receiver().Finishers(), f)
			}
		}
		if len(f.Results) > 0 && len(f.Results[0].Base().Finishers()) > 0 && slices.ContainsFunc(step.Args, isBuffer) {
			unfinished[uint64(step.ID)] = true
		}
	}
	// Two streams into one buffer take their turns as they like.
	return len(unfinished) > 1 || slices.Contains(slices.Collect(maps.Values(unfinished)), true)
}
