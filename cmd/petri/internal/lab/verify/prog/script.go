package prog

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A Focus is what the code after a script will look at.
type Focus struct {
	// Step is the call of interest. With Error, the script keeps its error in err.
	Step  int
	Error bool
	// Slot, unless it is 0, is given a variable.
	Slot worker.Slot
}

// A Script is a program as Go statements.
type Script struct {
	Lines []string
	// Call is the line of the step in focus, and Variable the name of the slot in focus.
	Call     int
	Variable string
	// Lanes has that of each line.
	Lanes []uint8
}

// Script leaves out the steps that a run has omitted, and the literals that nothing uses. One that is used once stands in its place.
func (p *Printer) Script(program worker.Program, ran []worker.Outcome, focus Focus) (s Script) {
	p.names = map[worker.Slot]string{}
	p.inlined = map[worker.Slot]string{}
	p.unused = map[string]bool{}
	uses := map[worker.Slot]int{focus.Slot: needsName}
	needed := make([]bool, len(program))
	for i, step := range slices.Backward(program) {
		f := p.API.Functions[step.Func]
		omitted := i < len(ran) && ran[i].Status == worker.Omitted
		needed[i] = !omitted && (uses[step.ID] > 0 || len(f.Results) > 1 || f.IsLibrary() || f.Role == worker.Setter || f.Role == worker.Setting)
		for j := 0; needed[i] && j < len(step.Args); j++ {
			countUses(uses, step.Args[j], step.Times > 1 || j == 0 && f.Receiver() != nil)
		}
	}
	for i, step := range program {
		if i == focus.Step {
			s.Call = len(s.Lines)
		}
		switch f := p.API.Functions[step.Func]; {
		case !needed[i]:
		case step.Times > 1:
			s.Lines = append(s.Lines, fmt.Sprintf("for i := 0; i < %d; i++ { %s }", step.Times, p.expression(step)))
		case uses[step.ID] == 1 && !f.IsLibrary() && !f.Fails && len(f.Results) == 1:
			p.inlined[step.ID] = p.expression(step)
		default:
			s.Lines = append(s.Lines, p.statement(step, uses, i == focus.Step && focus.Error))
		}
		if len(s.Lanes) < len(s.Lines) {
			s.Lanes = append(s.Lanes, step.Lane)
		}
	}
	s.Variable = p.names[focus.Slot]
	// A map's literal may have dropped the one use of a variable with a key that comes twice, or a literal that has that use.
	mentions := map[string]int{}
	for _, name := range variable.FindAllString(strings.Join(s.Lines, "\n"), -1) {
		mentions[name]++
	}
	for i, line := range s.Lines {
		for _, name := range variable.FindAllString(line, -1) {
			if unused, isOne := p.unused[name]; (unused || isOne && mentions[name] == 1) && name != s.Variable {
				s.Lines[i] += "; _ = " + name
				p.unused[name] = false
			}
		}
	}
	return s
}

var variable = lazy.Compile(`\bv\d+\b`)

// needsName is a count of uses that keeps a slot's code from standing in its place.
const needsName = 2

func countUses(uses map[worker.Slot]int, v worker.Value, byName bool) {
	if v.Form == worker.Same && !byName {
		uses[worker.Slot(v.N)]++
	} else if v.IsReference() {
		uses[worker.Slot(v.N)] += needsName
	}
	for _, item := range v.Items {
		countUses(uses, item, byName)
	}
}

func (p *Printer) statement(step worker.Step, uses map[worker.Slot]int, keepsError bool) string {
	f := p.API.Functions[step.Func]
	code := p.expression(step)
	names := slices.Repeat([]string{"_"}, len(f.Results))
	for i := range names {
		if slot := step.ID + worker.Slot(i); uses[slot] > 0 {
			names[i] = fmt.Sprint("v", len(p.unused)+1)
			p.unused[names[i]] = true
			p.names[slot] = names[i]
		}
	}
	if keepsError {
		names = append(names, "err")
	} else if f.Fails {
		names = append(names, "_")
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "_" }) {
		return code
	}
	return strings.Join(names, ", ") + " := " + code
}

var (
	exactBytes   = lazy.Compile(`\)\[:(\d+):\d+\]`)
	noMore       = lazy.Compile(`(, )?(\[\][\w.*{}]+|\(\[\]func\([^()]*\)\))\(nil\)\.\.\.`)
	hiddenFormat = lazy.Compile(`string\(\[\]byte\(("(\\.|[^"\\])*")\)\)`)
)

// ForReading leaves out of some code what only a test needs: the capacity of bytes, an empty list of further arguments, and what hides a format from vet.
func ForReading(code string) string {
	return hiddenFormat.ReplaceAllString(exactBytes.ReplaceAllString(noMore.ReplaceAllString(code, ""), ")"), "$1")
}
