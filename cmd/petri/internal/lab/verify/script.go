package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// A script is a finding as Go statements, up to the thing that differs.
type script struct {
	source
	lines     []string
	variables int
	// call is the statement, among the lines, of the step that differs.
	call int
	// seen is the code of the value that differs, if one does, and seenType its type.
	seen     string
	seenType *goType
	// old and new are what each side showed.
	old, new string
}

func newScript(a *api, f *finding, s source) *script {
	s.api = a
	s.imports = map[string]string{}
	s.names = map[worker.Slot]string{}
	s.inlined = map[worker.Slot]string{}
	s.noting = f.kind == otherCallbacks
	sc := &script{source: s}
	watched := sc.watch(f)
	steps := f.program
	if f.kind != changedLater {
		steps = steps[:f.step+1]
	}
	uses := map[worker.Slot][]use{}
	needed := make([]bool, len(steps))
	for i, step := range slices.Backward(steps) {
		function := a.functions[step.Func]
		used := uses[step.ID] != nil || watched == step.ID
		ran := i >= len(f.runs[oldSide].Steps) || f.runs[oldSide].Steps[i].Status != worker.Omitted
		needed[i] = ran && (used || function.isLibrary() || function.Role == worker.Setter)
		for j, v := range step.Args {
			if needed[i] {
				noteUses(uses, v, use{once: step.Times <= 1 && (j > 0 || function.receiver() == nil)})
			}
		}
	}
	for i, step := range steps {
		if i == f.step {
			sc.call = len(sc.lines)
		}
		if needed[i] {
			sc.addStep(step, uses, watched, i == f.step && f.kind == otherError)
		}
	}
	sc.seen = sc.names[watched]
	return sc
}

// A use is one of a slot. If it is once, the slot's code can take its place.
type use struct{ once bool }

func noteUses(uses map[worker.Slot][]use, v worker.Value, u use) {
	if v.IsReference() {
		uses[worker.Slot(v.N)] = append(uses[worker.Slot(v.N)], use{u.once && v.Form == worker.Same})
	}
	for _, item := range v.Items {
		noteUses(uses, item, u)
	}
}

// watch sets what the two sides showed, and returns the slot that it is of, or 0.
func (sc *script) watch(f *finding) (watched worker.Slot) {
	step := f.program[f.step]
	old := f.runs[oldSide].Steps[f.step]
	sc.old = describe(old)
	if f.kind == newHang || f.kind == newCrash {
		sc.new = map[kind]string{newHang: "does not return", newCrash: f.runs[newSide].lastWords}[f.kind]
		return 0
	}
	new := f.runs[newSide].Steps[f.step]
	sc.new = describe(new)
	before, after := old.Texts[f.aspect], new.Texts[f.aspect]
	if old.Status != worker.Returned || new.Status != worker.Returned {
		return 0
	}
	at := 0
	for at < len(before)-1 && at < len(after)-1 && before[at] == after[at] {
		at++
	}
	if at >= len(before) || at >= len(after) {
		return 0
	}
	sc.old, sc.new = before[at], after[at]
	switch f.kind {
	case otherResult, changedLater:
		watched = step.ID + worker.Slot(at)
	case otherArguments:
		watched = worker.Slot(step.Args[at].N)
	}
	sc.seenType = sc.api.typeOfSlot(f.program, watched)
	return watched
}

func describe(o worker.Outcome) string {
	switch o.Status {
	case worker.Failed:
		return "error " + strconv.Quote(strings.Join(o.Texts[worker.Minor], ""))
	case worker.Panicked, worker.Faulted:
		return "panic: " + strings.Join(o.Texts[worker.Minor], "")
	}
	return cmp.Or(strings.Join(o.Texts[worker.Results], ", "), "returns without an error")
}

func (sc *script) addStep(step worker.Step, uses map[worker.Slot][]use, watched worker.Slot, wantsError bool) {
	f := sc.api.functions[step.Func]
	code := sc.expression(step)
	if step.Times > 1 {
		sc.lines = append(sc.lines, fmt.Sprintf("for i := 0; i < %d; i++ { %s }", step.Times, code))
		return
	}
	if own := uses[step.ID]; !f.isLibrary() && len(own) == 1 && own[0].once && watched != step.ID {
		sc.inlined[step.ID] = code
		return
	}
	var names []string
	named := wantsError
	for i := range f.results {
		slot := step.ID + worker.Slot(i)
		names = append(names, "_")
		if uses[slot] != nil || slot == watched {
			sc.variables++
			names[i] = fmt.Sprint("v", sc.variables)
			sc.names[slot] = names[i]
			named = true
		}
	}
	if f.fails {
		names = append(names, map[bool]string{true: "err", false: "_"}[wantsError])
	}
	if named {
		code = strings.Join(names, ", ") + " := " + code
	}
	sc.lines = append(sc.lines, code)
}

// bytesLiteral is how source.value writes bytes. A reader needs no more than the conversion.
var bytesLiteral = regexp.MustCompile(`\)\[:(\d+):\d+\]`)

// display is the script as a person would write it.
func (sc *script) display(f *finding) string {
	lines := slices.Clone(sc.lines)
	last := len(lines) - 1
	switch isResult := f.kind == otherResult || f.kind == otherError; {
	case sc.seenType != nil && sc.seenType.base().hasString() && sc.seenType.base().fields == nil:
		lines = append(lines, sc.seen+".String()")
	case isResult && strings.HasPrefix(lines[last], cmp.Or(sc.seen, "err")+" := "):
		_, lines[last], _ = strings.Cut(lines[last], " := ")
	case sc.seen != "":
		lines = append(lines, sc.seen)
	}
	return bytesLiteral.ReplaceAllString(strings.Join(lines, "\n"), ")")
}

// excerpts cut two long texts down to where they part.
func excerpts(old, new string) (string, string) {
	const room, before = 200, 40
	at := 0
	for at < len(old) && at < len(new) && old[at] == new[at] {
		at++
	}
	cut := func(text string) string {
		if max(len(old), len(new)) > room && at > before {
			text = "…" + text[at-before:]
		}
		if len(text) > room {
			text = text[:room] + "…"
		}
		return strings.ToValidUTF8(text, "")
	}
	return cut(old), cut(new)
}
