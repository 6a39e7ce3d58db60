// Package v1 has a parameter of each kind, and a name that a program's variables have too.
package v1

import (
	"io"
	"iter"
	"math/big"
	"time"
)

type Mode uint8

const (
	Plain Mode = iota
	Fancy
)

type Name string

type Options struct {
	Mode  Mode
	Names map[Name]float32
	Next  *Options
	Grid  [2][]int8
	Limit *int
}

type Set struct {
	Label string
	has   map[int]bool
}

type Option func(*Set)

func Labelled(label string) Option { return func(s *Set) { s.Label = label } }

func NewSet(options ...Option) *Set {
	s := &Set{has: map[int]bool{}}
	for _, o := range options {
		o(s)
	}
	return s
}

func (s *Set) Add(n int, name Name)            { s.has[n] = true }
func (s *Set) Split(o *Set) (*Set, int, error) { return s, len(o.has), nil }
func (s *Set) Each(visit func(int) bool)       { visit(len(s.has)) }

func Configure(o Options, m Mode, c complex64) Options         { return o }
func Copy(w io.Writer, r io.Reader, b []byte) error            { return nil }
func Encode(v any, x *big.Int, t time.Time) any                { return v }
func Sort(list []string, less func(a, b string) bool) []string { return list }
func Poke(p uintptr)                                           {}

type dialect func(*Set)

func Quoting() dialect                      { return func(s *Set) { s.Label = "quoted" } }
func Scan(text string, dialects ...dialect) {}

// A Hunk and a Cursor are only given out within other values.
type (
	Hunk   struct{ size int }
	Cursor struct{ at int }
	Report struct{ First *Cursor }
)

func Diff(a string) []Hunk  { return []Hunk{{len(a)}} }
func Apply(h Hunk) int      { return h.size }
func Summary() Report       { return Report{&Cursor{}} }
func Advance(c *Cursor) int { return c.at }

func Edit(edits ...func(*Set)) {}

const Greeting, Farewell string = "hello", "bye"

type step func(int) (string, error)

func Walk(items iter.Seq2[Name, int], next func() (Options, bool), s step) {}
func Pipe(in <-chan Name, out chan<- int) <-chan []byte                    { return closed }
func Logf(log func(string, ...any), format string, args ...any)            {}

type Node interface{ Each(func(int) bool) }

func Patch(n *Node) {}

// A Spot can be written down, and many calls give one too.
type (
	Spot   [2]int8
	Placed interface{ Spot() Spot }
)

func (s Spot) Spot() Spot  { return s }
func (s Spot) Left() Spot  { return Spot{} }
func (s Spot) Right() Spot { return Spot{} }
func (s Spot) Up() Spot    { return Spot{} }
func (s Spot) Down() Spot  { return Spot{} }
func Place(p Placed)       {}

var closed = func() chan []byte { c := make(chan []byte); close(c); return c }()

var Funcs = map[string]any{
	"Labelled": Labelled, "NewSet": NewSet, "Configure": Configure, "Copy": Copy, "Encode": Encode, "Sort": Sort, "Poke": Poke,
	"Diff": Diff, "Apply": Apply, "Summary": Summary, "Advance": Advance, "Edit": Edit, "Quoting": Quoting, "Scan": Scan, "Patch": Patch, "Walk": Walk, "Place": Place, "Pipe": Pipe, "Logf": Logf,
}
