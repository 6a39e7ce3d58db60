package search

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

type Stack struct {
	items   []uint8
	most    uint8
	forgets bool
}

func (s *Stack) Push(n uint8) { s.items, s.most = append(s.items, n), max(s.most, n) }
func (s *Stack) Max() uint8   { return s.most }

func (s *Stack) Pop() {
	s.items = s.items[:max(len(s.items)-1, 0)]
	if !s.forgets {
		s.most = slices.Max(append([]uint8{0}, s.items...))
	}
}

type Order struct{ Made, Total int }

type Stream struct {
	w    io.Writer
	held []byte
	lazy bool
}

func (s *Stream) Put(c byte) {
	heat[0] = true
	if s.held = append(s.held, c); !s.lazy {
		s.Flush()
	}
}

func (s *Stream) Flush() {
	s.w.Write(s.held)
	s.held = nil
}

func channelOf(n int) <-chan int {
	c := make(chan int, 1)
	c <- n
	close(c)
	return c
}

func count(next func() (string, error), most int) (n int) {
	for _, err := next(); err == nil && n < most; _, err = next() {
		n++
	}
	return n
}

func hasPointer(v any) bool {
	s := reflect.Indirect(reflect.ValueOf(v))
	for i := 0; s.Kind() == reflect.Struct && i < s.NumField(); i++ {
		if s.Field(i).Kind() == reflect.Pointer && !s.Field(i).IsNil() && s.Type().Field(i).IsExported() {
			return true
		}
	}
	return false
}

func TestEachKindOfFaultIsFoundAndMinimized(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // as in a worker
	kept := make([]byte, 64)
	for name, c := range map[string]struct {
		old, new any
		want     string
	}{
		"a boundary": {
			func(n int) bool { return n > 77 }, func(n int) bool { return n >= 77 },
			"F gives another result: lib.F(77) was false, is true",
		},
		"variadic": {
			func(n ...int) int { return len(n) }, func(n ...int) int { return min(len(n), 1) },
			"F gives another result: lib.F([]int{0, 0}...) was 2, is 1",
		},
		"an error": {
			func(s string) error { return nil }, func(s string) error { return []error{nil, io.EOF}[min(len(s), 1)] },
			"F differs in whether it fails",
		},
		"a panic": {
			func(n uint) uint { return 9 / max(n, 1) }, func(n uint) uint { return 9 / n },
			"F now panics: lib.F(0) was 9, is panic: runtime error: integer divide by zero",
		},
		"a callback": {
			func(visit func(int)) { visit(1) }, func(visit func(int)) { visit(2) },
			"F calls back differently",
		},
		"a short read": {
			func(r io.Reader) (b [4]byte) { io.ReadFull(r, b[:]); return }, func(r io.Reader) (b [4]byte) { r.Read(b[:]); return },
			"iotest.OneByteReader",
		},
		"a writer": {
			func(w io.Writer, b []byte) { w.Write(b) }, func(w io.Writer, b []byte) { w.Write(b[:len(b)&7]) },
			"F leaves its arguments in another state",
		},
		"a large number": {
			func(x *big.Int) int { return x.BitLen() / 8 }, func(x *big.Int) int { return x.BitLen() / 8 & 7 },
			"F gives another result",
		},
		"a time": {
			func(t time.Time) int64 { return t.Unix() }, func(t time.Time) int64 { return int64(int32(t.Unix())) },
			"lib.F(time.",
		},
		"a reused buffer": {
			func(s string) []byte { return append([]byte{}, s...) }, func(s string) []byte { return append(kept[:0], s...) },
			"F gives a result that later calls change differently",
		},
		"a sequence": {
			func() *Stack { return &Stack{} }, func() *Stack { return &Stack{forgets: true} },
			"Stack.Max gives another result: v1 := lib.F(); v1.Push(1); v1.Pop(); v1.Max() was 0, is 1",
		},
		"an iterator": {
			func(all iter.Seq[int]) int { return len(slices.Collect(all)) }, func(all iter.Seq[int]) int { return min(len(slices.Collect(all)), 1) },
			"lib.F(func(a0 func(a0 int) (r0 bool)) { _ = a0(0) && a0(0) }) was 2, is 1",
		},
		"a channel as an argument": {
			func(c <-chan int) int { return len(c) }, func(c <-chan int) int { return 0 },
			"c <- 0; close(c)",
		},
		"a channel as a result": {
			func() <-chan int { return channelOf(1) }, func() <-chan int { return channelOf(2) },
			"F gives another result: v1 := lib.F(); see.drain(v1)",
		},
		"a reader as a result": {
			func() *strings.Reader { return strings.NewReader("a") }, func() *strings.Reader { return strings.NewReader("b") },
			"F gives another result: v1 := lib.F(); see.drain(v1)",
		},
		"a stream of answers": {
			func(next func() (string, error)) int { return count(next, 9) }, func(next func() (string, error)) int { return count(next, 1) },
			"F gives another result",
		},
		"a pointer in a struct": {
			func(v any) bool { return hasPointer(v) }, func(v any) bool { return false },
			"F gives another result",
		},
		"a long run": {
			func(b []byte, c byte) int { return bytes.Count(b, []byte{c}) }, func(b []byte, c byte) int { return int(uint8(bytes.Count(b, []byte{c}))) },
			"was 256, is 0",
		},
		"beside the end": {
			func(s string) (string, error) { return s, io.EOF }, func(s string) (string, error) { return "", io.EOF },
			"F gives another result",
		},
		"beside another error": {
			func() (int, error) { return 1, io.ErrNoProgress }, func() (int, error) { return 0, io.ErrNoProgress },
			"or other results beside it: lib.F() was 1, error",
		},
		"an error that is wrapped": {
			func() error { return fmt.Errorf("%w", io.EOF) }, func() error { return fmt.Errorf("%v", io.EOF) },
			"F gives an error that no longer is, or wraps, what it did",
		},
		"a lost order": {
			func(m map[int]bool) []int { return slices.Sorted(maps.Keys(m)) }, func(m map[int]bool) []int { return slices.Collect(maps.Keys(m)) },
			"F gives another result, now and then",
		},
		"several processors": {
			func() int { return 1 }, func() int { return runtime.GOMAXPROCS(0) },
			"runtime.GOMAXPROCS(3)); lib.F() was 1, is 3",
		},
		"a field beside a time": {
			func() Order { return Order{rand.Int(), 1} }, func() Order { return Order{rand.Int(), 2} },
			"was {Total: 1}, is {Total: 2}",
		},
		"a stream that holds back": {
			func(w io.Writer) *Stream { return &Stream{w: w} }, func(w io.Writer) *Stream { return &Stream{w: w, lazy: true} },
			"writes at other moments",
		},
		"nil in an interface": {
			func(v any) bool { return v == nil }, func(v any) bool { return false },
			"lib.F(nil) was true",
		},
		"a time zone": {
			func(t time.Time) int { return t.Hour() }, func(t time.Time) int { return t.UTC().Hour() },
			"time.FixedZone",
		},
		"nil for empty": {
			func() []int { return nil }, func() []int { return []int{} },
			"F differs in a detail",
		},
	} {
		found := findingsOf(search(t, side{"F": c.old}, side{"F": c.new}, "const limit = 77 // "+name, 1500))
		if len(found) != 1 || !strings.Contains(tell(found[0]), c.want) {
			t.Errorf("%s: want only %q, and have %d findings", name, c.want, len(found))
			for _, f := range found {
				t.Log(tell(f))
			}
		}
	}
}
