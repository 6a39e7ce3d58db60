package results

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A sighting is the one thing that a reader is shown of a difference.
type sighting struct {
	*Difference
	old, new string
	// slot is the value that differs, if one does.
	slot     worker.Slot
	slotType *prog.Type
}

// Finding writes the difference down, with a printer for each side.
func (d *Difference) Finding(printers [2]prog.Printer) oracle.Finding {
	s := d.sighting()
	s.slotType = printers[prog.New].API.TypeOfSlot(d.Program, s.slot)
	f := oracle.Finding{Function: d.Blamed.Label, Shown: d.Shown.Label, Kind: string(d.Kind), Old: s.old, New: s.new, Minor: d.Kind.IsMinor(), Ran: d.Runs[prog.New].Ran}
	if d.Kind == newHang {
		f.Disproved = "takes far more time or memory"
	}
	if d.Sometimes {
		f.Kind += ", now and then"
	}
	if d.Shown != d.Blamed {
		f.Kind = "is why " + d.Shown.Label + " " + f.Kind
	}
	if d.Kind == lostError {
		s.old += ", which is " + printers[prog.New].API.Errors[s.lost()].Name
		f.Old = s.old
	}
	steps := d.Program
	if d.aspect != worker.Later {
		steps = steps[:d.step+1]
	}
	for side, p := range printers {
		p.Noting = d.Kind == otherCallbacks
		script := p.Script(steps, d.Runs[prog.Old].Steps, prog.Focus{Step: d.step, Error: d.aspect == worker.Minor && (d.Kind == otherError || d.Kind == lostError), Slot: s.slot})
		f.Call = s.display(script)
		f.Tests[side] = oracle.Test{Printer: &p, Body: s.testBody(&p, script), Hidden: d.Hidden}
		if d.Sometimes {
			f.Tests[side].Body = fmt.Sprintf("for n := 0; n < %d && !t.Failed(); n++ {\n%s\n}", 4*manyRuns, f.Tests[side].Body)
		}
	}
	return f
}

// A long decimal number may be an address too, but is far more often a result.
var hexAddress = lazy.Compile(`0x[0-9a-f]{5,}`)

// IsGrave reports whether it is likely to fail the run. One in nothing but addresses seldom outlives its test.
func (d *Difference) IsGrave() bool {
	if d.Kind.IsMinor() {
		return false
	}
	s := d.sighting()
	return s.old == s.new || hexAddress.ReplaceAllString(s.old, "") != hexAddress.ReplaceAllString(s.new, "")
}

// lost is the place of the first error that only the old side's is, or wraps.
func (s sighting) lost() int {
	return bits.TrailingZeros64(s.Runs[prog.Old].Steps[s.step].Errors &^ s.Runs[prog.New].Steps[s.step].Errors)
}

func (d *Difference) sighting() sighting {
	step, old := d.Program[d.step], d.Runs[prog.Old].Steps[d.step]
	s := sighting{Difference: d, old: describe(old), new: d.Runs[prog.New].LastWords}
	if death := d.Runs[prog.New].Death; death == host.Hung {
		s.new = "does not return"
	} else if death == host.Starved {
		s.new = "runs out of memory"
	}
	if d.Runs[prog.New].Death != host.Alive {
		return s
	}
	new := d.Runs[prog.New].Steps[d.step]
	s.new = describe(new)
	before, after := old.Texts[d.aspect], new.Texts[d.aspect]
	hasValues := old.Status == worker.Returned && new.Status == worker.Returned || d.aspect != worker.Minor
	for at := 0; hasValues && at < min(len(before), len(after)); at++ {
		s.old, s.new = before[at], after[at]
		switch d.aspect {
		case worker.Results, worker.Later:
			s.slot = step.ID + worker.Slot(at)
		case worker.Arguments:
			s.slot = worker.Slot(step.Args[at].N)
		}
		if s.old != s.new {
			break
		}
	}
	return s
}

func describe(o worker.Outcome) string {
	switch o.Status {
	case worker.Failed:
		texts := strings.Split(strings.Join(o.Texts[worker.Minor], ""), worker.Beside)
		return strings.Join(append(texts[1:], "error "+strconv.Quote(texts[0])), ", ")
	case worker.Panicked, worker.Faulted:
		return "panic: " + strings.Join(o.Texts[worker.Minor], "")
	}
	return cmp.Or(strings.Join(o.Texts[worker.Results], ", "), "returns without an error")
}

// display is the script as a person would write it.
func (s sighting) display(script prog.Script) string {
	lines := slices.Clone(script.Lines)
	last := len(lines) - 1
	call, isNamed := strings.CutPrefix(lines[last], cmp.Or(script.Variable, "err")+" := ")
	switch {
	case s.slotType != nil && s.slotType.Base().Stringer() != nil && s.slotType.Base().Fields == nil:
		lines = append(lines, script.Variable+".String()")
	case isNamed && s.aspect != worker.Later && s.aspect != worker.Arguments:
		lines[last] = call
	case script.Variable != "":
		lines = append(lines, script.Variable)
	}
	return prog.ForReading(strings.Join(lines, "\n"))
}

// hangTest waits three seconds for what took the old side a moment.
const hangTest = `done := make(chan bool)
go func() {
%s
close(done)
}()
var memory runtime.MemStats
for start := time.Now(); time.Since(start) < 3*time.Second; {
select {
case <-done:
return
case <-time.After(5 * time.Millisecond):
}
if runtime.ReadMemStats(&memory); memory.HeapAlloc > 2<<30 {
panic("it has not returned, and has taken 2 GiB")
}
}
t.Fatal("it has not returned")`

// capture takes the standard output. Behind the wall no pipe can be made, so petri gives it one.
// It overwrites the File itself, since a logger may have kept the pointer.
const capture = `var petriFrom, petriInto = func() (*os.File, *os.File) {
if os.Getenv("` + worker.WallVariable + `") != "" {
return os.NewFile(3, ""), os.NewFile(4, "")
}
from, into, _ := os.Pipe()
return from, into
}()

func petriCapture() func() *string {
const end = "\x00the end\x00"
before, done := *os.Stdout, make(chan string)
*os.Stdout = *petriInto
go func() {
var text []byte
for part := make([]byte, 4096); !bytes.HasSuffix(text, []byte(end)); {
n, _ := petriFrom.Read(part)
text = append(text, part[:n]...)
}
done <- string(text[:len(text)-len(end)])
}()
return func() *string {
*os.Stdout = before
petriInto.WriteString(end)
text := <-done
return &text
}
}`

func (s sighting) testBody(p *prog.Printer, script prog.Script) string {
	calls := strings.Join(script.Lines, "\n")
	compare := func(got, want string) string {
		return "\nif got, want := " + got + ", " + want + "; got != want {\nt.Errorf(\"got %v, want %v\", got, want)\n}"
	}
	switch {
	case s.Kind == otherError && s.Runs[prog.Old].Steps[s.step].Status == worker.Failed:
		return calls + "\nif err == nil {\nt.Error(\"got no error, want one\")\n}"
	case s.Kind == otherError:
		return calls + "\nif err != nil {\nt.Error(err)\n}"
	case s.Kind == lostError:
		p.Use("errors")
		return calls + fmt.Sprintf("\nif want := %s; !errors.Is(err, want) {\nt.Errorf(\"got %%v, want %%v\", err, want)\n}", p.NameOf(p.API.Errors[s.lost()]))
	case s.Kind == newHang:
		p.Use("runtime")
		p.Use("time")
		return fmt.Sprintf(hangTest, calls)
	case s.Kind == newPanic || s.Kind == newCrash:
		return calls
	case s.Kind == otherPrint:
		p.Use("bytes")
		p.Use("os")
		p.UsesObserver = true
		p.Declarations = append(p.Declarations, capture)
		calls = strings.Join(slices.Insert(script.Lines, script.Call, "printed := petriCapture()"), "\n")
		return calls + compare("see.show(printed())", strconv.Quote(s.old))
	case s.Kind == otherCallbacks:
		p.Use("strings")
		calls = strings.Join(slices.Insert(script.Lines, script.Call, "calls = nil"), "\n")
		return "var calls []string\n" + calls + compare(`strings.Join(calls, "; ")`, strconv.Quote(s.old))
	case p.Plain(s.slotType, s.old) != "":
		return calls + compare(script.Variable, p.Plain(s.slotType, s.old))
	}
	p.UsesObserver = true
	return calls + compare("see.show(&"+script.Variable+")", strconv.Quote(s.old))
}
