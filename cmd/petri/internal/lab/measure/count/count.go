// Package count counts the statements that a benchmark executes.
//
// A counting binary has a counter before every block of statements. They are put in on the
// way to the compiler, through go's -toolexec. So they reach the standard library, downloaded
// modules and overlays alike, in any release of Go, and go's cache keeps the result.
//
// The harness adds up what the counters gain while the timer runs. That still holds a first
// call's work, and any set-up for which the timer was not stopped. So a count is the difference
// between two fresh processes, of which one goes on for twice as long:
//
//	set-up  op 1 ... op N
//	set-up  op 1 ... op N  op N+1 ... op 2N
//	                       '--- counted ---'
//
// No operation is run twice in a process, so a cache is hit no more often than under go test.
package count

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// A Position is a line and a column of the file itself, whatever //line says.
type Position struct{ Line, Column int }

// A Site is where a statement starts.
type Site struct {
	// Function is named as in a CPU profile, without the Package.
	Package, Function string
	// File is a name in the package's folder.
	File string
	Position
}

// A Count is how often each statement ran in so many operations.
type Count struct {
	Times      map[Site]int64
	Operations int
	// Stops is how often the timer was stopped meanwhile.
	Stops int
}

// PerOperation is the statements of one.
func (c Count) PerOperation() float64 {
	var total int64
	for _, times := range c.Times {
		total += times
	}
	return max(0, float64(total)/float64(c.Operations))
}

// Beyond is what a run did after the operations of a shorter one.
func (c Count) Beyond(shorter Count) Count {
	rest := Count{Times: maps.Clone(c.Times), Operations: c.Operations - shorter.Operations, Stops: c.Stops - shorter.Stops}
	for site, times := range shorter.Times {
		rest.Times[site] -= times
	}
	maps.DeleteFunc(rest.Times, func(_ Site, times int64) bool { return times == 0 })
	return rest
}

// ErrNoReport is for a benchmark that ran, and that the harness has not reported on.
var ErrNoReport = errors.New("its statements were not counted, since its process could not write to petri's temporary folder")

// Read takes the harness's report. It has each call of a benchmark function, by a name that includes "Benchmark".
func Read(report string) map[string][]Count {
	calls := map[string][]Count{}
	var call Count
	for line := range strings.Lines(report) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		switch {
		case fields[0] == "run" && len(fields) == 4:
			call = Count{Times: map[Site]int64{}}
			call.Operations, _ = strconv.Atoi(fields[2])
			call.Stops, _ = strconv.Atoi(fields[3])
			calls[fields[1]] = append(calls[fields[1]], call)
		case len(fields) == 5 && call.Times != nil:
			times, _ := strconv.ParseInt(fields[0], 10, 64)
			site := Site{Package: fields[1], File: fields[2], Function: fields[3]}
			for position := range strings.FieldsSeq(fields[4]) {
				fmt.Sscanf(position, "%d:%d", &site.Line, &site.Column)
				call.Times[site] += times
			}
		}
	}
	return calls
}
