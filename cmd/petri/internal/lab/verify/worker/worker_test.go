package worker

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestRequestsAndRepliesSurviveTheWire(t *testing.T) {
	argument := Value{Form: Address, N: math.MaxUint64, S: "\x00é", Items: []Value{{Form: Zero}}}
	request := Request{Limit: time.Second, Verbose: true, Known: []uint32{4}, Programs: []Program{{{ID: 16, Func: 3, Times: 9, Stride: -1, Args: []Value{argument}}}}}
	var got Request
	if (&codec{request.Append(nil), true}).request(&got); !reflect.DeepEqual(got, request) {
		t.Errorf("got %+v, want %+v", got, request)
	}
	outcome := Outcome{Status: Failed, Hot: true, Took: 7}
	outcome.Digests[Minor] = math.MaxUint64
	outcome.Texts = map[Aspect][]string{Later: {"a", ""}}
	reply := Reply{Steps: []Outcome{outcome}, Path: 5, Ran: []uint32{9}, Features: []uint32{1 << 30}, Samples: []string{"b"}}
	var encoder codec
	encoder.reply(&reply)
	encoded := encoder.bytes
	if got := DecodeReplies(encoded); !reflect.DeepEqual(got, []Reply{reply}) {
		t.Errorf("got %+v, want %+v", got, reply)
	}
	for cut := 1; cut < len(encoded); cut++ {
		if got := DecodeReplies(encoded[:cut]); len(got) != 1 {
			t.Errorf("cut at %d, it is %d replies", cut, len(got))
		}
	}
}

type Box struct {
	Label  string
	Next   *Box
	secret int
}

func TestTheObserverSeesWhatACallerCan(t *testing.T) {
	for want, value := range map[string]any{
		`{Label: "a", Next: nil}`:  Box{Label: "a", secret: 1},
		`{1: NaN, 2: 0, 3: 1}`:     map[int]float64{3: 1, 2: math.Copysign(0, -1), 1: math.NaN()},
		`"12"`:                     big.NewInt(12),
		`{error, nil}`:             []error{errors.New("why"), nil},
		`{{}, {}}`:                 [][]int{nil, {}},
		`{int(1), int64(1), "\n"}`: []any{1, int64(1), []byte("\n")},
	} {
		if got := new(petriObserver).show(addressable(reflect.ValueOf(value)).Addr().Interface()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	ring := &Box{}
	ring.Next = ring
	if got := new(petriObserver).show(&ring); len(got) > 1000 {
		t.Errorf("a ring takes %d bytes", len(got))
	}
}

func TestALaterCallThatChangesAResultIsSeen(t *testing.T) {
	later := func(label func(string) []byte) []string {
		table := Table{Module: "-", Funcs: map[string]any{"Label": label}, Heat: new([2]bool)}
		m := newMachine(newCatalogue(table, nil, false), Setup{Funcs: []string{"Label"}}, table, make([]byte, SharedHeader))
		return m.run(Program{{ID: 16, Args: []Value{{S: "a"}}}, {ID: 32, Args: []Value{{S: "b"}}}}, true).Steps[0].Texts[Later]
	}
	kept := make([]byte, 1)
	got := slices.Concat(later(func(s string) []byte { return []byte(s) }), later(func(s string) []byte { return append(kept[:0], s...) }))
	if !slices.Equal(got, []string{`"a"`, `"b"`}) {
		t.Errorf("got %q", got)
	}
}

func TestNoProgramGetsWhatAnotherHasLeftOfItsLimit(t *testing.T) {
	const limit = 32 * time.Millisecond
	var left time.Duration
	spend := func() {
		if left < limit {
			t.Errorf("a program starts with %v of %v", left, limit)
		}
		time.Sleep(limit / 8)
		left -= limit / 8
	}
	table := Table{Module: "-", Funcs: map[string]any{"Spend": spend}, Heat: new([2]bool)}
	m := newMachine(newCatalogue(table, nil, false), Setup{Funcs: []string{"Spend"}}, table, make([]byte, 1<<12))
	request := Request{Limit: limit, Programs: slices.Repeat([]Program{{{ID: 16}}}, 3)}
	m.answer(request.Append(nil), func(cpu, _ time.Duration) { left = cpu })
	if got := DecodeReplies(m.shared[SharedHeader:][:binary.LittleEndian.Uint32(m.shared)]); len(got) != 3 || got[2].Steps[0].Status != Returned {
		t.Errorf("got %+v", got)
	}
}
