package worker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math/big"
	"math/rand"
	"strings"
	"testing/iotest"
	"time"
)

// helpers make values of the standard library's types that have private fields. Each
// format is the Go code that does the same.
var helpers = []struct {
	format  string
	imports []string
	call    any
}{
	{"bytes.NewReader(%s)", []string{"bytes"}, bytes.NewReader},
	{"strings.NewReader(%s)", []string{"strings"}, strings.NewReader},
	{"bufio.NewReader(strings.NewReader(%s))", []string{"bufio", "strings"}, func(s string) *bufio.Reader {
		return bufio.NewReader(strings.NewReader(s))
	}},
	{"iotest.OneByteReader(bytes.NewReader(%s))", []string{"testing/iotest", "bytes"}, func(b []byte) io.Reader {
		return iotest.OneByteReader(bytes.NewReader(b))
	}},
	{"iotest.DataErrReader(bytes.NewReader(%s))", []string{"testing/iotest", "bytes"}, func(b []byte) io.Reader {
		return iotest.DataErrReader(bytes.NewReader(b))
	}},
	{"new(bytes.Buffer)", []string{"bytes"}, func() *bytes.Buffer { return new(bytes.Buffer) }},
	{"new(strings.Builder)", []string{"strings"}, func() *strings.Builder { return new(strings.Builder) }},
	{"big.NewInt(%s)", []string{"math/big"}, big.NewInt},
	{"new(big.Int).SetBytes(%s)", []string{"math/big"}, func(b []byte) *big.Int { return new(big.Int).SetBytes(b) }},
	{"new(big.Int).Neg(%s)", []string{"math/big"}, func(x *big.Int) *big.Int { return new(big.Int).Neg(x) }},
	{"new(big.Int).Add(%s, big.NewInt(%s))", []string{"math/big"}, func(x *big.Int, n int64) *big.Int {
		return new(big.Int).Add(x, big.NewInt(n))
	}},
	{"new(big.Int).Lsh(big.NewInt(%s), uint(%s))", []string{"math/big"}, func(n int64, bits uint8) *big.Int {
		return new(big.Int).Lsh(big.NewInt(n), uint(bits))
	}},
	{"new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(%s)), nil)", []string{"math/big"}, func(digits uint8) *big.Int {
		return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
	}},
	{"big.NewFloat(%s)", []string{"math/big"}, big.NewFloat},
	{"big.NewRat(%s, %s)", []string{"math/big"}, big.NewRat},
	{"time.Unix(%s, int64(%s)).UTC()", []string{"time"}, func(seconds int64, nanoseconds uint32) time.Time {
		return time.Unix(seconds, int64(nanoseconds)).UTC()
	}},
	{"%s.In(time.FixedZone(\"\", 60*int(%s)))", []string{"time"}, func(t time.Time, minutes int8) time.Time {
		return t.In(time.FixedZone("", 60*int(minutes)))
	}},
	{"time.UTC", []string{"time"}, func() *time.Location { return time.UTC }},
	{"time.FixedZone(\"X\", 1800*int(%s))", []string{"time"}, func(halves int8) *time.Location { return time.FixedZone("X", 1800*int(halves)) }},
	{"time.Date(2000+int(%s), 1, int(%s), int(%s), 0, 0, 0, %s)", []string{"time"}, func(year int8, day uint16, hour uint8, zone *time.Location) time.Time {
		return time.Date(2000+int(year), 1, int(day), int(hour), 0, 0, 0, zone)
	}},
	{"rand.New(rand.NewSource(%s))", []string{"math/rand"}, func(seed int64) *rand.Rand { return rand.New(rand.NewSource(seed)) }},
	{"context.Background()", []string{"context"}, context.Background},
	{"errors.New(%s)", []string{"errors"}, errors.New},
}

// callableInterfaces are the packages whose interfaces a library is likely to implement itself.
var callableInterfaces = map[string]bool{"io": true, "hash": true, "fmt": true, "sort": true, "encoding": true, "crypto/cipher": true, "net/http": true}

// A record is something for an encoder to write and a decoder to fill.
type record = struct {
	A string
	B int
	C float64
	D []string
	E map[string]int
	F bool
}

// A misfit has a record's names for other kinds, so that a decoder has to convert what it was given, or refuse it.
type misfit = struct {
	A time.Time
	B uint8
	C string
	D []time.Time
	E *struct{ A bool }
	F bool
}

// A tagged value has what a plain record lacks: pointers, an interface, a struct within, and tags for the usual codecs.
type tagged = struct {
	Name  string `json:"name" yaml:"name" toml:"name" xml:"name,attr"`
	Count *int   `json:"count,omitempty" yaml:"count,omitempty" toml:"count,omitempty" msgpack:",omitempty"`
	Text  *string
	Any   any
	Inner *struct{ A string }
	Data  []byte `json:"data,omitempty" yaml:"data,flow"`
}

// Base is there to be embedded.
type Base struct {
	ID   uint16
	Note string
}

type embedding = struct {
	Base
	List []*Base
	By   map[string]Base
	Skip int `json:"-" yaml:"-" toml:"-"`
}

// dynamic has a value of each type that is offered to an empty interface.
var dynamic = []any{
	"", []byte{}, 0, int64(0), uint64(0), 0.0, false, []any{}, map[string]any{}, []int{}, []string{}, record{}, []record{},
	tagged{}, embedding{}, map[string]*int{}, map[int]string{}, [2]uint8{}, float32(0), int8(0), time.Time{}, new(int), new(string),
	misfit{}, []time.Time{}, struct{ *Base }{}, struct{}{}, &record{},
	uint8(0), int32(0), time.Duration(0), []float64{}, [][]int{}, map[string]string{}, map[string][]string{},
	map[string]*big.Float{}, // it unmarshals itself from a text
}
