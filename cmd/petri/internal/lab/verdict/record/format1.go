package record

import (
	"encoding/json"
	"strings"
)

// Format 1 held only petri's own workloads, so it left out what those imply.
const (
	format1Package = "example.com/petri/bench"
	format1Typical = "puzzle"
)

// upgradeRow names the row's benchmark, and reads a control's samples, which
// were all in its comment.
func upgradeRow(row *Row, comment []byte, setup Setup) error {
	row.Package, row.Name = format1Package, CellName(row.Suite, row.Input, row.Engine, setup.Cores)
	var control struct {
		Samples []struct {
			Runs              int
			Ns, Bytes, Allocs float64
		}
	}
	err := json.Unmarshal(comment, &control)
	for _, s := range control.Samples {
		row.Samples = append(row.Samples, Sample{s.Runs, []Value{{s.Ns, Time}, {s.Bytes, Bytes}, {s.Allocs, Allocs}}})
	}
	return err
}

// upgradeInputs takes the unit of work from the samples, as in "ns/round".
func upgradeInputs(run *Run) {
	for i := range run.Inputs {
		input := &run.Inputs[i]
		input.Package = format1Package
		input.Typical = input.Name == format1Typical
	}
	for i, table := range run.Tables() {
		for _, row := range table {
			for _, unit := range row.Units() {
				if work, ok := strings.CutPrefix(unit, "ns/"); ok && unit != Time {
					run.Inputs[i].WorkUnit = work
				}
			}
		}
	}
}
