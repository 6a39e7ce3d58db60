// Package policy says, for each row and unit, what would fail a gate.
package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// DefaultThreshold is in percent.
const DefaultThreshold = 5

// Default gates time.
func Default() record.Policy {
	return record.Policy{Threshold: DefaultThreshold, Units: []string{record.Time}}
}

// Units returns the units that the words of --gate stand for.
func Units(words []string) (units []string) {
	short := map[string]string{
		"time": record.Time, "sec/op": record.Time, "bytes": record.Bytes, "allocs": record.Allocs, "work": record.Work,
	}
	for _, word := range words {
		word = strings.TrimSpace(word)
		if unit := cmp.Or(short[word], word); !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

// Tidy gives MB/s and B/s one name, as benchstat does.
func Tidy(unit string) string {
	_, tidied := benchunit.Tidy(1, unit)
	return tidied
}

// A Policy is ready to be asked about rows.
type Policy struct {
	record.Policy
	patterns map[string]*regexp.Regexp
}

// New fails on a pattern that does not compile.
func New(p record.Policy) (Policy, error) {
	compiled := Policy{p, map[string]*regexp.Regexp{}}
	patterns := slices.Clone(p.Accept)
	for _, rule := range p.Rules {
		patterns = append(patterns, rule.Bench, rule.Package, rule.Func)
	}
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return compiled, err
		}
		compiled.patterns[pattern] = re
	}
	return compiled, nil
}

// Terms are what a policy holds one row to.
type Terms struct {
	// Threshold is in percent.
	Threshold float64
	Units     []string
	// Skip leaves the row out. Accepted lets it regress.
	Skip, Accepted bool
	// Reason is that of the last rule that gave one.
	Reason string
}

// Gates reports whether a unit can be a regression.
func (t Terms) Gates(unit string) bool {
	return slices.ContainsFunc(t.Units, func(gated string) bool { return Tidy(gated) == Tidy(unit) || programUnits[gated] == unit })
}

// programUnits are not among the words of Units, since a benchmark may report a unit of the same name.
var programUnits = map[string]string{"cpu": record.CPU, "peak": record.Peak, "size": record.Size}

// ForPrograms parts some units into those that a whole program has, by their full names, and the others.
func ForPrograms(units []string) (own, others []string) {
	for _, unit := range units {
		if unit = cmp.Or(programUnits[unit], unit); slices.Contains(record.ProgramUnits, unit) {
			own = append(own, unit)
		} else {
			others = append(others, unit)
		}
	}
	return own, others
}

// For applies the rules in their order, so that a later one wins.
func (p Policy) For(id record.ID) Terms {
	t := Terms{Threshold: p.Threshold, Units: p.Units}
	for _, rule := range p.Rules {
		if !p.applies(rule, id) {
			continue
		}
		if rule.Threshold != nil {
			t.Threshold = *rule.Threshold
		}
		if rule.Units != nil {
			t.Units = rule.Units
		}
		if rule.Skip != nil {
			t.Skip = *rule.Skip
		}
		t.Reason = cmp.Or(rule.Reason, t.Reason)
	}
	t.Accepted = slices.ContainsFunc(p.Accept, func(pattern string) bool { return p.names(pattern, id) })
	return t
}

func (p Policy) applies(rule record.Rule, id record.ID) bool {
	return (rule.Func == "" || rule.Bench != "") && p.names(rule.Bench, id) && p.patterns[rule.Package].MatchString(id.Package)
}

// names looks at the package only if the pattern starts with it, as one that was
// pasted from a result does. Otherwise "json" would match all of package json.
func (p Policy) names(pattern string, id record.ID) bool {
	name := id.Name
	if rest, found := record.CutPackage(pattern, id.Package); found {
		name = strings.TrimSuffix(pattern, rest) + name
	}
	return pattern == name || p.patterns[pattern].MatchString(name)
}

// AcceptsDifference reports whether a function, as Parse or Decimal.Add, is known to give other results.
func (p Policy) AcceptsDifference(pkg, function string) bool {
	id := record.ID{Package: pkg, Name: function}
	accepted := false
	for _, rule := range p.Rules {
		if p.appliesToFunction(rule, id) && (rule.Bench != "" || rule.Threshold == nil && rule.Units == nil) {
			accepted = rule.Skip == nil || *rule.Skip
		}
	}
	return accepted || slices.ContainsFunc(p.Accept, func(pattern string) bool { return p.names(pattern, id) })
}

func (p Policy) appliesToFunction(rule record.Rule, id record.ID) bool {
	return rule.Func != "" && p.names(rule.Func, id) && p.patterns[rule.Package].MatchString(id.Package)
}

// ForFunction gives the terms of a slowdown that petri has found in a function. Only a rule for that function changes the threshold.
func (p Policy) ForFunction(pkg, function string, threshold float64) Terms {
	id := record.ID{Package: pkg, Name: function}
	t := Terms{Threshold: threshold, Units: p.Units}
	for _, rule := range p.Rules {
		if p.appliesToFunction(rule, id) && rule.Threshold != nil {
			t.Threshold = *rule.Threshold
		}
		if p.appliesToFunction(rule, id) && rule.Units != nil {
			t.Units = rule.Units
		}
	}
	t.Accepted = slices.ContainsFunc(p.Accept, func(pattern string) bool { return p.names(pattern, id) })
	return t
}

// Without leaves out the patterns that have accepted one of some differences, and so need match no row.
func (p Policy) Without(v *record.Verification) Policy {
	p.Accept = slices.DeleteFunc(slices.Clone(p.Accept), func(pattern string) bool {
		return v != nil && slices.ContainsFunc(v.Differences, func(d record.Difference) bool {
			return p.names(pattern, record.ID{Package: d.Package, Name: d.Function})
		})
	})
	return p
}

// MayGate reports whether any row could be gated on a unit.
func (p Policy) MayGate(unit string) bool {
	gates := func(rule record.Rule) bool { return Terms{Units: rule.Units}.Gates(unit) }
	return Terms{Units: p.Units}.Gates(unit) || slices.ContainsFunc(p.Rules, gates)
}

// Unmatched warns of each rule, and each accepted slowdown, that matches none of the rows.
func (p Policy) Unmatched(rows []*record.Row) (warnings []string) {
	for i, rule := range p.Rules {
		if rule.Func == "" && !slices.ContainsFunc(rows, func(row *record.Row) bool { return p.applies(rule, row.ID) }) {
			patterns := strings.TrimSpace(rule.Package + " " + rule.Bench)
			warnings = append(warnings, fmt.Sprintf("rule %d of the policy (%s) matches no row of this run", i+1, patterns))
		}
	}
	for _, pattern := range p.Accept {
		if !slices.ContainsFunc(rows, func(row *record.Row) bool { return p.names(pattern, row.ID) }) {
			warnings = append(warnings, fmt.Sprintf("the accepted slowdown %s matches no row of this run", pattern))
		}
	}
	return warnings
}

// SkipFailure stands in a row that the terms leave out.
func (t Terms) SkipFailure() *record.Failure {
	return &record.Failure{Status: record.Skipped, Detail: strings.TrimSuffix("skipped by the policy: "+t.Reason, ": ")}
}

// Looser reports whether the terms let something pass that some others do not.
func (t Terms) Looser(than Terms) bool {
	dropsUnit := slices.ContainsFunc(than.Units, func(unit string) bool { return !t.Gates(unit) })
	return !than.Skip && (t.Skip || t.Threshold > than.Threshold || dropsUnit)
}

// Same reports whether two policies would be saved alike.
func Same(a, b record.Policy) bool {
	ours, _ := json.Marshal(a) // plain data cannot fail
	theirs, _ := json.Marshal(b)
	return bytes.Equal(ours, theirs)
}
