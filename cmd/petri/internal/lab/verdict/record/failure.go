package record

import (
	"context"
	"errors"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// A Status says why a row has no samples.
type Status string

// The statuses.
const (
	Refused  Status = "refused"
	Skipped  Status = "skipped"
	TimedOut Status = "timed out"
	Crashed  Status = "crashed"
	Wrong    Status = "wrong answer"
	// Failed is a benchmark that failed, panicked, hung or did not build.
	Failed Status = "failed"
)

// A Failure ends a row. The first line of its detail can stand alone.
type Failure struct {
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

func (f *Failure) Error() string {
	if strings.HasPrefix(f.Detail, string(f.Status)) {
		return f.Detail
	}
	return strings.TrimSuffix(string(f.Status)+": "+f.Detail, ": ")
}

// Fatal reports whether f is set and fails the whole run.
func (f *Failure) Fatal() bool {
	return f != nil && (f.Status == Wrong || f.Status == Crashed || f.Status == Failed)
}

// Blame turns the error of a contestant's process into its failure, unless the
// whole run was stopped.
func Blame(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, child.ErrTimeout):
		return &Failure{Status: TimedOut, Detail: err.Error()}
	}
	return &Failure{Status: Crashed, Detail: err.Error()}
}

// Faults describes everything that fails the run.
func (r *Run) Faults() (faults []string) {
	for _, row := range r.Rows {
		if row.Failure.Fatal() {
			faults = append(faults, row.Title()+": "+row.Failure.Error())
		}
	}
	return append(faults, r.Failures...)
}
