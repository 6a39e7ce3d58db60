// Package lazy compiles a regular expression when it is first used. Each compile under
// -toolexec starts petri anew, and needs none of those that its packages declare.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// A Regexp has those methods of regexp.Regexp that petri uses.
type Regexp struct{ get func() *regexp.Regexp }

// Compile is regexp.MustCompile, put off. Under test it is not, so that a bad pattern fails every test.
func Compile(pattern string) *Regexp {
	r := &Regexp{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	if testing.Testing() {
		r.get()
	}
	return r
}

func (r *Regexp) FindAllString(s string, n int) []string {
	return r.get().FindAllString(s, n)
}

func (r *Regexp) FindAllStringIndex(s string, n int) [][]int {
	return r.get().FindAllStringIndex(s, n)
}

func (r *Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.get().FindAllStringSubmatch(s, n)
}

func (r *Regexp) FindAllSubmatch(b []byte, n int) [][][]byte {
	return r.get().FindAllSubmatch(b, n)
}

func (r *Regexp) FindIndex(b []byte) (loc []int) {
	return r.get().FindIndex(b)
}

func (r *Regexp) FindString(s string) string {
	return r.get().FindString(s)
}

func (r *Regexp) FindStringIndex(s string) (loc []int) {
	return r.get().FindStringIndex(s)
}

func (r *Regexp) FindStringSubmatch(s string) []string {
	return r.get().FindStringSubmatch(s)
}

func (r *Regexp) FindStringSubmatchIndex(s string) []int {
	return r.get().FindStringSubmatchIndex(s)
}

func (r *Regexp) FindSubmatch(b []byte) [][]byte {
	return r.get().FindSubmatch(b)
}

func (r *Regexp) Match(b []byte) bool {
	return r.get().Match(b)
}

func (r *Regexp) MatchString(s string) bool {
	return r.get().MatchString(s)
}

func (r *Regexp) ReplaceAll(src, repl []byte) []byte {
	return r.get().ReplaceAll(src, repl)
}

func (r *Regexp) ReplaceAllString(src, repl string) string {
	return r.get().ReplaceAllString(src, repl)
}
