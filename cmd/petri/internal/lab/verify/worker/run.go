package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// A machine interprets programs.
type machine struct {
	funcs []callable
	types []reflect.Type
	// fields are the places of those that both sides have.
	fields map[reflect.Type][]int
	// tokens are as in the Setup.
	tokens map[int][]int
	errors []int
	shared []byte
	// unsettled is set once a program has changed a setting. A blind machine only makes the calls.
	unsettled, blind bool
	weighs           bool
	prints           []string
	coverage

	// slots hold the results so far, and touched are those that the running step was given.
	slots, touched []*slot
	// quiet is that of the running step's function.
	quiet bool
	// callbackObserver is for callbacks, which may come while observer is in the middle of a value.
	observer, callbackObserver petriObserver
	calling                    sync.Mutex
	callbacks                  []string
}

type slot struct {
	id    Slot
	value reflect.Value
	// spoiled is set once a call that was given it has failed.
	spoiled bool
	// shown is its text after the last step, and stale is as views.go says. Both are only for a verbose reply.
	shown string
	stale bool
	// private is set if it is for the library alone.
	private bool
}

func (s *slot) isShown() bool { return s != nil && !s.spoiled && !s.private }

func newMachine(c *catalogue, setup Setup, table Table, shared []byte) *machine {
	m := &machine{fields: map[reflect.Type][]int{}, tokens: setup.Tokens, errors: setup.Errors, prints: setup.Prints, shared: shared, coverage: newCoverage(table, setup.Weights)}
	m.observer = petriObserver{hidden: setup.Hidden, sealed: setup.Sealed, patience: 2 * time.Millisecond}
	m.callbackObserver = m.observer
	for _, key := range setup.Funcs {
		m.funcs = append(m.funcs, c.calls[key])
	}
	for _, key := range setup.Types {
		t := c.types[key]
		m.types = append(m.types, t)
		for _, name := range setup.Fields[key] {
			field, _ := t.FieldByName(name)
			m.fields[t] = append(m.fields[t], field.Index[0])
		}
	}
	return m
}

func (m *machine) hide(fields []string) {
	for _, field := range fields {
		if !m.observer.hidden[field] {
			m.observer.hidden[field] = true
			m.observer.shapes, m.callbackObserver.shapes = nil, nil
		}
	}
}

// find takes the latest, since a program that was joined of two may have a step twice.
func (m *machine) find(id Slot) *slot {
	for i := len(m.slots) - 1; i >= 0; i-- {
		if m.slots[i].id == id {
			return m.slots[i]
		}
	}
	return nil
}

func (m *machine) run(p Program, verbose bool) (r Reply) {
	if slices.ContainsFunc(p, func(s Step) bool { return s.Lane > 0 }) {
		return m.runLanes(p)
	}
	m.slots = m.slots[:0]
	m.observer.fields = nil
	if verbose {
		m.observer.fields = map[string]uint32{}
	}
	r.Steps = make([]Outcome, 0, len(p))
	made := make([][]*slot, len(p))
	warm, failed, panicked := false, false, false
	for i := 0; i < len(p) && !panicked; i++ { // nothing is promised after a panic
		binary.LittleEndian.PutUint32(m.shared[4:], uint32(i))
		before := len(m.slots)
		o := m.step(p[i], verbose)
		made[i] = m.slots[before:]
		if verbose {
			m.noteViews(&o, before)
		}
		r.Steps = append(r.Steps, o)
		warm = warm || o.Warm
		failed = failed || o.Status != Returned
		panicked = o.Status >= Panicked
	}
	for i := 0; i < len(p)-1 && !panicked; i++ {
		m.observe(&r.Steps[i], Later, made[i], verbose)
		r.Steps[i].GaveStale = slices.ContainsFunc(made[i], func(s *slot) bool { return s.stale })
	}
	if m.unsettled {
		m.unsettled = false
		runtime.GOMAXPROCS(1)
	}
	for field, sum := range m.observer.fields {
		r.Fields = append(r.Fields, fmt.Sprint(field, " ", sum))
	}
	if m.harvest(&r, warm, failed, p.Size()) {
		r.Samples = m.samples()
	}
	return r
}

func (m *machine) step(s Step, verbose bool) (o Outcome) {
	start := time.Since(epoch)
	if verbose {
		o.Texts = map[Aspect][]string{}
	}
	*m.heat = [2]bool{}
	m.calling.Lock()
	m.callbacks = nil
	m.calling.Unlock()
	results, complaint := m.call(s, &o)
	o.Warm, o.Hot = m.heat[0], m.heat[1]
	*m.heat = [2]bool{}
	m.observePrinted(&o, s, verbose)
	m.observer.minor = m.observer.minor[:0]
	first := len(m.slots)
	switch {
	case o.Status == Omitted:
		return o
	case o.Status == Returned || o.Promised:
		m.observeAll(&o, s, results, verbose)
	case o.Status == Failed && m.funcs[s.Func].role != Maker:
		for _, v := range results {
			if beside := addressable(v).Addr().Interface(); !v.IsZero() {
				complaint += Beside + m.observer.show(beside)
			}
		}
	}
	if o.Status != Returned {
		for _, s := range append(m.touched, m.slots[first:]...) {
			s.spoiled = true
		}
		o.Digests[Minor] = digest([]byte(complaint))
		if verbose {
			o.Texts[Minor] = []string{complaint}
		}
	}
	o.WarmShown = m.heat[0]
	o.Took = time.Since(epoch) - start
	return o
}

func (m *machine) observePrinted(o *Outcome, s Step, verbose bool) {
	if m.prints == nil {
		return
	}
	text, field := takePrinted(m.shared), m.prints[s.Func]
	if m.observer.hidden[field] {
		return
	}
	o.Digests[Printed] = digest(text)
	if verbose {
		whole := string(text)
		o.Texts[Printed] = []string{m.observer.show(&whole)}
		m.observer.fields[field] += uint32(o.Digests[Printed])
	}
}

// Beside stands between the text of an error and each result that comes with it, where those are no promise.
const Beside = "\x00"

func allocated() (objects, bytes uint64) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs, stats.TotalAlloc
}

// call sets the outcome's status, and returns the text of any error or panic.
func (m *machine) call(s Step, o *Outcome) (results []reflect.Value, complaint string) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case missing:
			o.Status = Omitted
		case runtime.Error:
			o.Status, complaint = Faulted, fmt.Sprint(cause)
		default:
			o.Status, complaint = Panicked, fmt.Sprint(cause)
		}
	}()
	f := m.funcs[s.Func]
	m.quiet = f.quiet
	m.unsettled = m.unsettled || f.role == Setting
	args := make([]reflect.Value, len(f.in))
	for turn := 0; turn < max(s.Times, 1); turn++ {
		m.touched = m.touched[:0]
		for i, x := range s.Args {
			if s.Times > 1 {
				x = advance(f.in[i], x, turn, s.Stride)
			}
			args[i] = m.build(f.in[i], x)
		}
		weighs := m.weighs && turn+1 >= s.Times
		if weighs {
			o.Allocs, o.Bytes = allocated()
		}
		start := time.Since(epoch)
		if f.role == Drain {
			results = []reflect.Value{reflect.ValueOf(m.observer.drain(args[0].Interface()))}
		} else {
			results = f.call(args)
		}
		o.InCall += time.Since(epoch) - start
		if weighs {
			allocs, bytes := allocated()
			o.Allocs, o.Bytes = allocs-o.Allocs, bytes-o.Bytes
		}
	}
	o.Status = Returned
	last := len(results) - 1
	switch {
	case s.Times > 1:
		return nil, ""
	case last < 0 || f.role > Invoke && f.role != Maker || results[last].Type() != errorType:
		return results, ""
	case results[last].IsNil():
		return results[:last], ""
	case m.blind:
		o.Status = Failed
		return nil, ""
	}
	err := results[last].Interface().(error)
	complaint = petriSay(err.Error)
	petriSay(func() string { // an Unwrap may panic
		for i, variable := range m.errors {
			if known, _ := m.funcs[variable].call(nil)[0].Interface().(error); known != nil && errors.Is(err, known) {
				o.Errors |= 1 << i
			}
		}
		return ""
	})
	o.Status, o.Promised = Failed, f.role != Maker && last > 0 && (f.counts || err == io.EOF)
	return results[:last], complaint
}

func (m *machine) observeAll(o *Outcome, s Step, results []reflect.Value, verbose bool) {
	f, first := m.funcs[s.Func], len(m.slots)
	for i, v := range results {
		m.slots = append(m.slots, &slot{id: s.ID + Slot(i), value: addressable(v), private: f.sibling || slices.Contains(m.tokens[s.Func], i)})
	}
	if f.role >= Identity {
		return // no code of the library's has run
	}
	m.observe(o, Results, m.slots[first:], verbose)
	given := make([]*slot, len(s.Args))
	for i, x := range s.Args {
		if x.IsReference() && f.role != Drain && (o.Status == Returned || f.counts) {
			given[i] = m.find(Slot(x.N))
		}
	}
	m.observe(o, Arguments, given, verbose)
	m.calling.Lock()
	calls := strings.Join(m.callbacks, "; ")
	m.calling.Unlock()
	o.Digests[Callbacks] = digest([]byte(calls))
	o.Digests[Minor] = digest(m.observer.minor)
	if verbose {
		o.Texts[Callbacks] = []string{calls}
		m.observer.exact = true
		o.Texts[Minor] = m.texts(append(m.slots[first:len(m.slots):len(m.slots)], given...))
		m.observer.exact = false
	}
}

// observe passes over the slots that are nil.
func (m *machine) observe(o *Outcome, aspect Aspect, slots []*slot, verbose bool) {
	m.observer.text = m.observer.text[:0]
	m.observer.raw = true
	for _, s := range slots {
		if s.isShown() {
			m.observer.look(s.value, 0)
		}
		m.observer.write(";")
	}
	m.observer.raw = false
	o.Digests[aspect] = digest(m.observer.text)
	m.observer.text = m.observer.text[:0]
	if verbose {
		minor := len(m.observer.minor)
		o.Texts[aspect] = m.texts(slots)
		m.observer.minor = m.observer.minor[:minor]
	}
}

func (m *machine) texts(slots []*slot) []string {
	texts := make([]string, len(slots))
	for i, s := range slots {
		if s.isShown() {
			texts[i] = m.observer.show(s.value.Addr().Interface())
		}
	}
	return texts
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func digest(text []byte) uint64 {
	return uint64(len(text))<<32 | uint64(crc32.Checksum(text, castagnoli))
}

// samples are the texts among the results.
func (m *machine) samples() (texts []string) {
	const longest = 1 << 14
	for _, s := range m.slots {
		text := ""
		switch held := s.value.Interface().(type) {
		case string:
			text = held
		case []byte:
			text = string(held)
		case *bytes.Buffer:
			text = held.String()
		}
		if text != "" && len(text) <= longest {
			texts = append(texts, text)
		}
	}
	return texts
}

// epoch makes a reading of the clock half as dear as time.Now is.
var epoch = time.Now()
