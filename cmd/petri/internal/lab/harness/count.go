package harness

// This file reads the statements that a benchmark executed.
//
// A counting binary has go's coverage counters, and the harness adds up what they
// gain while the timer runs. It runs a benchmark twice over, and only the second
// time counts, when every cache is warm. A b.Loop benchmark's set-up is not timed.
// One that loops on b.N is run with 1 and then with N, and the difference leaves
// out any set-up that it did not stop the timer for.

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strconv"
	"strings"
)

// A Position is a line and a column.
type Position struct{ Line, Column int }

func (p Position) before(other Position) bool {
	return p.Line < other.Line || p.Line == other.Line && p.Column < other.Column
}

// A Block is statements that run together.
type Block struct {
	Package, Function string
	// File is a name in the package's folder.
	File       string
	Start, End Position
	Statements int
}

// A Count is how often each block ran in so many operations.
type Count struct {
	Blocks     map[Block]int64
	Operations int
	// Stops is how often the timer was stopped meanwhile.
	Stops int
}

// PerOperation is the statements of one.
func (c Count) PerOperation() float64 {
	var total int64
	for block, times := range c.Blocks {
		total += times * int64(block.Statements)
	}
	return max(0, float64(total)/float64(c.Operations))
}

// Repeats is the -count that ReadCount needs.
const Repeats = 2

// ReadCount takes the harness's report on a benchmark, whose name includes "Benchmark".
func ReadCount(report, name string) (Count, error) {
	runs := parse(report, name)
	if len(runs) < Repeats {
		return Count{}, errors.New("its statements were not counted; that needs Go 1.23 or later, and Go code outside the tests")
	}
	last, before := runs[len(runs)-1], runs[len(runs)-2]
	if before.Operations == last.Operations {
		return last, nil
	}
	for block, times := range before.Blocks {
		last.Blocks[block] -= times
	}
	maps.DeleteFunc(last.Blocks, func(_ Block, times int64) bool { return times == 0 })
	last.Operations -= before.Operations
	return last, nil
}

func parse(report, name string) (runs []Count) {
	var block Block
	wanted := false
	for line := range strings.Lines(report) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		switch {
		case fields[0] == "run" && len(fields) == 4:
			if wanted = fields[1] == name; wanted {
				run := Count{Blocks: map[Block]int64{}}
				run.Operations, _ = strconv.Atoi(fields[2])
				run.Stops, _ = strconv.Atoi(fields[3])
				runs = append(runs, run)
			}
		case !wanted:
		case fields[0] == "func" && len(fields) == 4:
			block = Block{Package: fields[1], Function: fields[2], File: path.Base(strings.ReplaceAll(fields[3], `\`, "/"))}
		default:
			var times int64
			fmt.Sscan(line, &times, &block.Statements, &block.Start.Line, &block.Start.Column, &block.End.Line, &block.End.Column)
			runs[len(runs)-1].Blocks[block] += times
		}
	}
	return runs
}
