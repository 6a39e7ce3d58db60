// Package results is the oracle that asks whether the two sides give the same results. It compares two runs of a
// program, triages what differs, and writes that down as a test.
package results

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A Kind is a way in which two sides can differ.
type Kind string

const (
	otherResult    Kind = "gives another result"
	otherError     Kind = "differs in whether it fails"
	newPanic       Kind = "now panics"
	newCrash       Kind = "now crashes"
	newHang        Kind = "no longer returns"
	otherCallbacks Kind = "calls back differently"
	otherArguments Kind = "leaves its arguments in another state"
	changedLater   Kind = "gives a result that later calls change differently"
	otherPrint     Kind = "prints something else"
	lostError      Kind = "gives an error that no longer is, or wraps, what it did"
	otherValue     Kind = "has another value"

	otherText    Kind = "has another text for an error or a panic, or other results beside it"
	panicGone    Kind = "no longer panics"
	otherTrait   Kind = "differs in a detail, such as nil against empty"
	otherMoment  Kind = "writes at other moments"
	otherVersion Kind = "names another version"
)

// IsMinor holds for the kinds that fail nothing.
func (k Kind) IsMinor() bool {
	return slices.Contains([]Kind{otherText, panicGone, otherTrait, otherMoment, otherVersion}, k)
}

// IsLongShot holds for the kinds whose triage is dear for what it is likely to show.
func (k Kind) IsLongShot() bool { return k.IsMinor() || k == newHang }

// A Mismatch is the gravest thing that differs in one program. It has no Kind if nothing does.
type Mismatch struct {
	Kind Kind
	// Blamed is the function that made the difference, and Shown the one in whose call it shows.
	Blamed, Shown *prog.Function
	// of is the function of the step, which may be a literal.
	of     *prog.Function
	step   int
	aspect worker.Aspect
}

// Compare stops at the first difference that is not minor, since all after it may depend on it.
// It also reports whether it has compared all that the program did.
func Compare(a *prog.API, p worker.Program, old, new host.Run) (minor Mismatch, whole bool) {
	at := func(step int, k Kind, aspect worker.Aspect) Mismatch {
		return blame(a, p, old, new, Mismatch{Kind: k, of: a.Functions[p[step].Func], step: step, aspect: aspect})
	}
	switch {
	case old.Death != host.Alive || new.Death == host.Walled || new.Death == host.Lost:
		return minor, false
	case new.Death != host.Alive && (new.At >= len(old.Steps) || old.Steps[new.At].Status >= worker.Panicked):
		return minor, false // the old side did not get through that step either
	case new.Death == host.Hung || new.Death == host.Starved:
		return at(new.At, newHang, 0), false
	case new.Death == host.Crashed:
		return at(new.At, newCrash, 0), false
	}
	steps := min(len(old.Steps), len(new.Steps))
	for i := range steps {
		x, y := &old.Steps[i], &new.Steps[i]
		k, aspect := compareOutcomes(x, y)
		switch {
		case x.GivenStale:
			return minor, false
		case k == "":
		case len(p) == 1 && isData(a.Functions[p[i].Func]):
			return at(i, k, aspect), true
		case !a.Functions[p[i].Func].IsLibrary() || x.Status == worker.Omitted || y.Status == worker.Omitted:
			return minor, false // the two were not given the same
		case !k.IsMinor():
			return at(i, k, aspect), false
		case minor.Kind == "":
			minor = at(i, k, aspect)
		}
		if k == panicGone {
			return minor, false
		}
	}
	for i := range steps {
		if x := &old.Steps[i]; x.Digests[worker.Later] != new.Steps[i].Digests[worker.Later] && !x.GaveStale {
			return at(i, changedLater, worker.Later), false
		}
	}
	return minor, true
}

var aspectKinds = []Kind{worker.Results: otherResult, worker.Callbacks: otherCallbacks, worker.Arguments: otherArguments, worker.Printed: otherPrint}

func compareOutcomes(old, new *worker.Outcome) (Kind, worker.Aspect) {
	switch oldPanics, newPanics := old.Status >= worker.Panicked, new.Status >= worker.Panicked; {
	case newPanics && !oldPanics:
		return newPanic, worker.Minor
	case oldPanics && !newPanics:
		return panicGone, worker.Minor
	case old.Status != new.Status && !oldPanics:
		return otherError, worker.Minor
	case old.Errors&^new.Errors != 0:
		return lostError, worker.Minor
	case old.Promised != new.Promised:
		return otherText, worker.Minor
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

// repeats reports whether one side did the same twice, as far as a mismatch depends on it.
func (m Mismatch) repeats(first, second host.Run) bool {
	steps := m.step + 1
	if m.Kind == changedLater {
		steps = len(first.Steps)
	}
	if len(first.Steps) < steps || len(second.Steps) < steps { // as after a death
		return false
	}
	for i := range steps {
		k, _ := compareOutcomes(&first.Steps[i], &second.Steps[i])
		if k != "" && (!k.IsMinor() || k == panicGone || m.Kind.IsMinor()) {
			return false
		}
	}
	return m.Kind != changedLater || first.Steps[m.step].Digests[worker.Later] == second.Steps[m.step].Digests[worker.Later]
}

// isLike reports whether two programs show the same thing. It leaves out the blame, or a call would be kept only to bear that.
func (m Mismatch) isLike(other Mismatch) bool {
	return m.Kind == other.Kind && m.of == other.of
}
