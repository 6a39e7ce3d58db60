package worker

import (
	"encoding/binary"
	"time"
)

// A Program is some calls, of which later ones may use the results of earlier ones.
type Program []Step

// Size is roughly how much there is to change in a program.
func (p Program) Size() (size int) {
	for _, s := range p {
		size += 16 + s.Times + sizeOf(s.Args)
	}
	return size
}

func sizeOf(values []Value) (size int) {
	for i := range values {
		size += 2 + len(values[i].S) + sizeOf(values[i].Items)
	}
	return size
}

// A Step is one call.
type Step struct {
	// ID is the Slot of its first result. The others follow it.
	ID Slot
	// Func is a place in the Setup.
	Func int
	Args []Value
	// Times, if it is over 1, repeats the call to fill a container. Each time adds Stride to
	// its integers, and numbers its strings. Such a step has no results.
	Times, Stride int
}

// A Slot names a result.
type Slot uint64

// MostResults is the distance between the IDs of two steps.
const MostResults = 16

// Step is the ID of the step that gives the result.
func (s Slot) Step() Slot { return s - s%MostResults }

// A Value is an argument. Its type is that of its parameter, which says what its fields mean.
type Value struct {
	Form Form
	// N is a number's bits, a Slot, a slice's spare room, a callback's seed, or the place in
	// the Setup of the type that an interface holds.
	N uint64
	// S is a string, or bytes.
	S string
	// Items are elements, fields, keys and values in turn, or what a pointer or an interface holds.
	Items []Value
}

// A Form says where a value comes from.
type Form uint8

// The forms.
const (
	Literal Form = iota
	Zero
	// Same, Address and Pointee are v, &v and *v, for the result v in slot N.
	Same
	Address
	Pointee
)

// IsReference reports whether the value is an earlier result.
func (v Value) IsReference() bool { return v.Form >= Same }

// A Request is some programs, each of which may take Limit of CPU time.
type Request struct {
	Programs []Program
	Limit    time.Duration
	// Verbose asks for texts, and not only for their digests.
	Verbose bool
	// Known are blocks of which petri needs to hear no more.
	Known []uint32
}

// A Reply is what one program did.
type Reply struct {
	// Steps end early after a panic.
	Steps []Outcome
	// Path is a digest of how often each block ran that both sides have.
	Path uint64
	// Features are set if any is new to this worker, or has not been had from so small a program.
	// Each is a counter, and roughly its count.
	Features []uint32
	// Samples are then the strings and bytes that the calls gave, which others may be able to read.
	Samples []string
	// Ran are the blocks that the program ran, but for those that are Known.
	Ran []uint32
}

// FeatureBits are the low bits of a feature, which hold the logarithm of the count.
const FeatureBits = 3

// A Status says how a step ended.
type Status uint8

// The statuses.
const (
	// Omitted steps lacked an earlier result: it was nil, or a failed call had touched it.
	Omitted Status = iota
	Returned
	// Failed calls returned an error. Nothing else is promised of them.
	Failed
	Panicked
	// Faulted is a panic of the runtime's, as for a nil pointer.
	Faulted
)

// An Aspect is one thing that a caller can see of a step.
type Aspect uint8

// The aspects.
const (
	Results Aspect = iota
	Callbacks
	Arguments
	// Later is the results once more, at the program's end.
	Later
	// Minor is all that the others leave out: texts of errors and panics, and nil against empty.
	Minor
	aspects
)

// An Outcome is what a caller saw of one step.
type Outcome struct {
	Status Status
	// Warm calls entered a changed function, and Hot ones a changed block. WarmShown is
	// set if looking at the values did, through their String methods.
	Warm, Hot, WarmShown bool
	// GivenStale and GaveStale are set, in a verbose reply, if an argument was a stale view, or a result has become one.
	GivenStale, GaveStale bool
	Took                  time.Duration
	Digests               [aspects]uint64
	// Texts has those of each value, in a verbose reply.
	Texts [aspects][]string
}

func appendNumber[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](b []byte, n T) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

func appendString(b []byte, s string) []byte { return append(appendNumber(b, len(s)), s...) }

func appendList[T any](b []byte, items []T, each func([]byte, T) []byte) []byte {
	b = appendNumber(b, len(items))
	for _, item := range items {
		b = each(b, item)
	}
	return b
}

func appendFlags(b []byte, flags ...bool) []byte {
	bits := 0
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return appendNumber(b, bits)
}

func appendValue(b []byte, v Value) []byte {
	return appendList(appendString(appendNumber(append(b, byte(v.Form)), v.N), v.S), v.Items, appendValue)
}

func appendStep(b []byte, s Step) []byte {
	b = appendNumber(appendNumber(b, s.ID), s.Func)
	return appendList(appendNumber(appendNumber(b, s.Times), s.Stride), s.Args, appendValue)
}

// Append encodes the request.
func (r Request) Append(b []byte) []byte {
	b = appendList(appendFlags(appendNumber(b, r.Limit), r.Verbose), r.Known, appendNumber[uint32])
	return appendList(b, r.Programs, func(b []byte, p Program) []byte { return appendList(b, p, appendStep) })
}

func appendOutcome(b []byte, o Outcome) []byte {
	b = appendNumber(appendFlags(append(b, byte(o.Status)), o.Warm, o.Hot, o.WarmShown, o.GivenStale, o.GaveStale), o.Took)
	for aspect, digest := range o.Digests {
		b = appendList(binary.LittleEndian.AppendUint64(b, digest), o.Texts[aspect], appendString)
	}
	return b
}

func (r Reply) append(b []byte) []byte {
	b = appendNumber(appendList(b, r.Steps, appendOutcome), r.Path)
	b = appendList(appendList(b, r.Features, appendNumber[uint32]), r.Ran, appendNumber[uint32])
	return appendList(b, r.Samples, appendString)
}

// A decoder gives zeros once its bytes have run out, as they may if a call has overwritten them.
type decoder struct{ rest []byte }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.rest = nil
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) bytes(size uint64) []byte {
	taken := d.rest[:min(size, uint64(len(d.rest)))]
	d.rest = d.rest[len(taken):]
	return taken
}

func (d *decoder) uint32() uint32 { return uint32(d.number()) }
func (d *decoder) string() string { return string(d.bytes(d.number())) }

func decodeList[T any](d *decoder, each func(*decoder) T) []T {
	count := min(d.number(), uint64(len(d.rest)))
	if count == 0 {
		return nil
	}
	items := make([]T, count)
	for i := range items {
		items[i] = each(d)
	}
	return items
}

func (d *decoder) value() Value {
	return Value{Form: Form(d.number()), N: d.number(), S: d.string(), Items: decodeList(d, (*decoder).value)}
}

func (d *decoder) step() Step {
	return Step{ID: Slot(d.number()), Func: int(d.number()), Times: int(d.number()), Stride: int(d.number()), Args: decodeList(d, (*decoder).value)}
}

// DecodeRequest undoes Append.
func DecodeRequest(message []byte) Request {
	d := &decoder{message}
	r := Request{Limit: time.Duration(d.number()), Verbose: d.number() != 0, Known: decodeList(d, (*decoder).uint32)}
	r.Programs = decodeList(d, func(d *decoder) Program { return decodeList(d, (*decoder).step) })
	return r
}

func (d *decoder) outcome() (o Outcome) {
	o.Status = Status(d.number())
	flags := d.number()
	o.Warm, o.Hot, o.WarmShown = flags&1 != 0, flags&2 != 0, flags&4 != 0
	o.GivenStale, o.GaveStale = flags&8 != 0, flags&16 != 0
	o.Took = time.Duration(d.number())
	for aspect := range o.Digests {
		var digest [8]byte
		copy(digest[:], d.bytes(8))
		o.Digests[aspect] = binary.LittleEndian.Uint64(digest[:])
		o.Texts[aspect] = decodeList(d, (*decoder).string)
	}
	return o
}

// DecodeReplies reads those in the shared memory.
func DecodeReplies(encoded []byte) (replies []Reply) {
	for d := (&decoder{encoded}); len(d.rest) > 0; {
		r := Reply{Steps: decodeList(d, (*decoder).outcome), Path: d.number()}
		r.Features, r.Ran = decodeList(d, (*decoder).uint32), decodeList(d, (*decoder).uint32)
		r.Samples = decodeList(d, (*decoder).string)
		replies = append(replies, r)
	}
	return replies
}
