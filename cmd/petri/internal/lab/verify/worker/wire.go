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
	// Lane is 1 or 2 for a step of one of two goroutines, which start when the steps of lane 0 are done.
	Lane uint8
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
	// Items are elements, fields, keys and values in turn, what a pointer, an interface or a channel holds,
	// what an iterator yields, or a callback's answers.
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
	// Patient lets them wait far longer, so that a busy machine ends none.
	Patient bool
	// Verbose asks for texts, and not only for their digests.
	Verbose bool
	// Weigh asks for what each call allocates. That stops the world twice a call.
	Weigh bool
	// Known are blocks of which petri needs to hear no more.
	Known []uint32
	// Hidden are more fields that are not to be shown.
	Hidden []string
}

// A Reply is what one program did.
type Reply struct {
	// Steps end early after a panic.
	Steps []Outcome
	// Path is a digest of how often each block ran that both sides have.
	Path uint64
	// Features are set if any is new to this worker, or has not been had from so small a program, and for a census.
	// Each is a counter, and roughly its count.
	Features []uint32
	// Samples come with such news. They are the strings and bytes that the calls gave, which others may be able to read.
	Samples []string
	// Ran are the blocks that the program ran, but for those that are Known.
	Ran []uint32
	// Fields has, in a verbose reply, each field that was shown, with a digest of all its values after a space.
	Fields []string
}

// FeatureBits are the low bits of a feature, which hold the logarithm of the count.
const FeatureBits = 3

// CensusEvery says how few programs give their features in any case, so that petri learns which are common.
const CensusEvery = 8

// A Status says how a step ended.
type Status uint8

// The statuses.
const (
	// Omitted steps lacked an earlier result: it was nil, or a failed call had touched it.
	Omitted Status = iota
	Returned
	// Failed calls returned an error. Little else is promised of them.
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
	Printed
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
	// Promised is set if a call has failed, and its results count even so.
	Promised bool
	// Errors has a bit for each of the Setup's that its error is, or wraps.
	Errors uint64
	// Took is all of the step, and InCall leaves out making its arguments and looking at its results.
	Took, InCall time.Duration
	// Allocs and Bytes are those of a step's last call, if the request asks for them.
	Allocs, Bytes uint64
	Digests       [aspects]uint64
	// Texts has those of each value. It is nil unless the reply is verbose, which keeps the many others small.
	Texts map[Aspect][]string
}

// A codec encodes or decodes, so that the order of the fields is written down once.
// A decoder gives zeros once its bytes have run out, as they may if a call has overwritten them.
type codec struct {
	bytes    []byte
	decoding bool
}

func number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *codec, n *T) {
	if !c.decoding {
		c.bytes = binary.AppendUvarint(c.bytes, uint64(*n))
	} else if value, size := binary.Uvarint(c.bytes); size > 0 {
		*n, c.bytes = T(value), c.bytes[size:]
	} else {
		c.bytes = nil
	}
}

func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	number(c, &bits)
	for i := 0; i < len(flags) && c.decoding; i++ {
		*flags[i] = bits&(1<<i) != 0
	}
}

func (c *codec) string(s *string) {
	size := uint64(len(*s))
	if number(c, &size); c.decoding {
		size = min(size, uint64(len(c.bytes)))
		*s, c.bytes = string(c.bytes[:size]), c.bytes[size:]
	} else {
		c.bytes = append(c.bytes, *s...)
	}
}

func list[L ~[]T, T any](c *codec, items *L, each func(*codec, *T)) {
	count := uint64(len(*items))
	if number(c, &count); c.decoding && count > 0 {
		*items = make(L, min(count, uint64(len(c.bytes))))
	}
	for i := range *items {
		each(c, &(*items)[i])
	}
}

func (c *codec) value(v *Value) {
	number(c, &v.Form)
	number(c, &v.N)
	c.string(&v.S)
	list(c, &v.Items, (*codec).value)
}

func (c *codec) step(s *Step) {
	number(c, &s.ID)
	number(c, &s.Func)
	number(c, &s.Times)
	number(c, &s.Stride)
	number(c, &s.Lane)
	list(c, &s.Args, (*codec).value)
}

func (c *codec) request(r *Request) {
	number(c, &r.Limit)
	c.flags(&r.Verbose, &r.Patient, &r.Weigh)
	list(c, &r.Known, number[uint32])
	list(c, &r.Hidden, (*codec).string)
	list(c, &r.Programs, func(c *codec, p *Program) { list(c, p, (*codec).step) })
}

func (c *codec) outcome(o *Outcome) {
	number(c, &o.Status)
	verbose := o.Texts != nil
	c.flags(&o.Warm, &o.Hot, &o.WarmShown, &o.GivenStale, &o.GaveStale, &o.Promised, &verbose)
	number(c, &o.Errors)
	number(c, &o.Took)
	number(c, &o.InCall)
	number(c, &o.Allocs)
	number(c, &o.Bytes)
	for aspect := range o.Digests {
		number(c, &o.Digests[aspect])
	}
	if verbose && c.decoding {
		o.Texts = map[Aspect][]string{}
	}
	for aspect := Results; verbose && aspect < aspects; aspect++ {
		texts := o.Texts[aspect]
		if list(c, &texts, (*codec).string); texts != nil {
			o.Texts[aspect] = texts
		}
	}
}

func (c *codec) reply(r *Reply) {
	list(c, &r.Steps, (*codec).outcome)
	number(c, &r.Path)
	list(c, &r.Features, number[uint32])
	list(c, &r.Ran, number[uint32])
	list(c, &r.Fields, (*codec).string)
	list(c, &r.Samples, (*codec).string)
}

// Append encodes the request.
func (r Request) Append(b []byte) []byte {
	c := codec{bytes: b}
	c.request(&r)
	return c.bytes
}

// DecodeReplies reads those in the shared memory.
func DecodeReplies(encoded []byte) (replies []Reply) {
	for c := (&codec{encoded, true}); len(c.bytes) > 0; {
		replies = append(replies, Reply{})
		c.reply(&replies[len(replies)-1])
	}
	return replies
}
