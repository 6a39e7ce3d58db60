package verify

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A kind is a way in which two sides can differ.
type kind string

const (
	otherResult    kind = "gives another result"
	otherError     kind = "differs in whether it fails"
	newPanic       kind = "now panics"
	newCrash       kind = "now crashes"
	newHang        kind = "no longer returns"
	otherCallbacks kind = "calls back differently"
	otherArguments kind = "leaves its arguments in another state"
	changedLater   kind = "gives a result that later calls change differently"

	otherText  kind = "has another text for an error or a panic"
	panicGone  kind = "no longer panics"
	otherTrait kind = "differs in a detail, such as nil against empty"
)

func (k kind) isMinor() bool { return k == otherText || k == panicGone || k == otherTrait }

// A mismatch is the gravest thing that differs in one program. It has no kind if nothing does.
type mismatch struct {
	kind   kind
	step   int
	aspect worker.Aspect
	// blamed is the function that it is told of.
	blamed *function
}

var aspectKinds = []kind{worker.Results: otherResult, worker.Callbacks: otherCallbacks, worker.Arguments: otherArguments}

// compare stops at the first difference that is not minor, since all after it may depend on it.
func (a *api) compare(p worker.Program, old, new run) (minor mismatch) {
	at := func(step int, k kind, aspect worker.Aspect) mismatch {
		return mismatch{k, step, aspect, a.functions[p[step].Func]}
	}
	switch {
	case old.death != alive || new.death == walled || new.death == starved:
		return minor
	case new.death != alive && (new.at >= len(old.Steps) || old.Steps[new.at].Status >= worker.Panicked):
		return minor
	case new.death == hung:
		return at(new.at, newHang, 0)
	case new.death == crashed:
		return at(new.at, newCrash, 0)
	}
	steps := min(len(old.Steps), len(new.Steps))
	for i := range steps {
		x, y := &old.Steps[i], &new.Steps[i]
		k, aspect := compareOutcomes(x, y)
		switch {
		case x.GivenStale:
			return minor
		case k == "":
		case !a.functions[p[i].Func].isLibrary() || x.Status == worker.Omitted || y.Status == worker.Omitted:
			return minor // the two were not given the same
		case !k.isMinor():
			return a.blameString(at(i, k, aspect), x, y)
		case minor.kind == "":
			minor = at(i, k, aspect)
		}
		if k == panicGone {
			return minor
		}
	}
	for i := range steps {
		if x := &old.Steps[i]; x.Digests[worker.Later] != new.Steps[i].Digests[worker.Later] && !x.GaveStale && len(old.Steps) == len(new.Steps) {
			return a.blameLater(p, at(i, changedLater, worker.Later))
		}
	}
	return minor
}

func compareOutcomes(old, new *worker.Outcome) (kind, worker.Aspect) {
	switch oldPanics, newPanics := old.Status >= worker.Panicked, new.Status >= worker.Panicked; {
	case newPanics && !oldPanics:
		return newPanic, worker.Minor
	case oldPanics && !newPanics:
		return panicGone, worker.Minor
	case old.Status != new.Status && !oldPanics:
		return otherError, worker.Minor
	}
	for aspect, k := range aspectKinds {
		if old.Digests[aspect] != new.Digests[aspect] {
			return k, worker.Aspect(aspect)
		}
	}
	switch {
	case old.Digests[worker.Minor] == new.Digests[worker.Minor]:
		return "", 0
	case old.Status == worker.Returned:
		return otherTrait, worker.Minor
	}
	return otherText, worker.Minor
}

// blameString lays a difference on the String method by which it was seen, if only that ran changed code.
func (a *api) blameString(m mismatch, old, new *worker.Outcome) mismatch {
	if old.Warm || new.Warm || !old.WarmShown && !new.WarmShown {
		return m
	}
	for _, t := range slices.Concat(m.blamed.results, m.blamed.in) {
		if i := slices.IndexFunc(t.base().methods, func(f *function) bool { return f.Name == "String" }); i >= 0 && t.base().hasString() {
			m.blamed = t.base().methods[i]
			break
		}
	}
	return m
}

// blameLater passes from a literal, which has no name of its own, to the last call.
func (a *api) blameLater(p worker.Program, m mismatch) mismatch {
	for i := len(p) - 1; i > m.step && !m.blamed.isLibrary(); i-- {
		m.blamed = a.functions[p[i].Func]
	}
	if !m.blamed.isLibrary() {
		return mismatch{}
	}
	return m
}

// repeats reports whether one side did the same twice, as far as a mismatch depends on it.
func (m mismatch) repeats(first, second run) bool {
	if first.death != second.death || first.death != alive {
		return first.death == second.death
	}
	steps := m.step + 1
	if m.kind == changedLater {
		steps = len(first.Steps)
	}
	if len(first.Steps) < steps || len(second.Steps) < steps {
		return false
	}
	for i := range steps {
		k, _ := compareOutcomes(&first.Steps[i], &second.Steps[i])
		if k != "" && (!k.isMinor() || k == panicGone || m.kind.isMinor()) {
			return false
		}
	}
	return m.kind != changedLater || first.Steps[m.step].Digests[worker.Later] == second.Steps[m.step].Digests[worker.Later]
}

// isLike reports whether two programs show the same thing.
func (m mismatch) isLike(other mismatch) bool {
	return m.kind == other.kind && m.blamed == other.blamed
}
