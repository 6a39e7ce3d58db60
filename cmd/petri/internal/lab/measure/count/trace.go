package count

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A program has no testing package to report its counters. So it gets a tracer, which prints each counter's address
// to standard error when that is first reached. It uses only println, and so works before any package has started.

const tracerSource = `package petritracer

import "unsafe"

//go:linkname add petri.add
func add(counter *uint64) {
	if *counter == 0 {
		*counter = 1
		println("\x16reached", uintptr(unsafe.Pointer(counter)))
	}
}

//go:linkname register petri.register
func register(path, table string, counts []uint64) {
	for i, start := 0, 0; i <= len(table); i++ {
		if i == len(table) || table[i] == '\n' {
			println("\x16counter", uintptr(unsafe.Pointer(&counts[0])), path+"\t"+table[start:i])
			counts, start = counts[1:], i+1
		}
	}
}
`

// Tracer returns the files to add to a main package.
func Tracer(dir, importPath string) map[string][]byte {
	return map[string][]byte{
		filepath.Join(dir, "petritracer", "tracer.go"): []byte(tracerSource),
		filepath.Join(dir, "petri_tracer.go"):          fmt.Appendf(nil, "package main\n\nimport _ %q\n", importPath+"/petritracer"),
	}
}

// A Trace is read from the lines of a traced program's standard error.
type Trace struct {
	reached  []string
	counters map[string]string
}

// Read takes one line, which may be the program's own.
func (t *Trace) Read(line string) {
	if _, address, ok := strings.Cut(line, "\x16reached "); ok {
		t.reached = append(t.reached, address)
	}
	if _, entry, ok := strings.Cut(line, "\x16counter "); ok {
		if t.counters == nil {
			t.counters = map[string]string{}
		}
		address, sites, _ := strings.Cut(entry, " ")
		t.counters[address] = sites
	}
}

// Count has each statement that ran, as if it had run once.
func (t *Trace) Count() Count {
	var report strings.Builder
	report.WriteString("run\tmain\t1\t0\n")
	for _, address := range t.reached {
		report.WriteString("1\t" + t.counters[address] + "\n")
	}
	return Read(report.String())["main"][0]
}
