package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Incomplete reports whether something went unjudged, which --strict forbids.
func (c Comparison) Incomplete() bool {
	return c.Undecided > 0 || len(c.Vanished) > 0 || len(c.BrokenInOld) > 0 || len(c.Waived) > 0 || c.nothingCompared() ||
		slices.ContainsFunc(c.Unchecked, record.Unchecked.IsOutput)
}

// nothingCompared excuses what is identical, and a shard that happens to be empty.
func (c Comparison) nothingCompared() bool {
	excused := c.New.Setup.Shard != nil || len(c.Identical) > 0 && len(c.Added) == 0
	return len(c.Rows) == 0 && !excused
}

// Problems are the faults, and the lack of samples.
func (c Comparison) Problems() []string {
	if c.TooFew == "" {
		return c.Faults
	}
	return append(slices.Clone(c.Faults), c.TooFew)
}

// Status is nil if the comparison passes. Under strict, all of it has to be decided.
func (c Comparison) Status(strict bool) error {
	if c.Check != nil {
		return c.checkStatus(strict)
	}
	regression := fmt.Errorf("%w: %s", ErrRegression, c.names(c.Failing()))
	switch {
	case len(c.Faults) > 0:
		return errors.New(c.short(strings.Join(c.Faults, "\n")))
	case c.Regressions > 0 && c.TooFew != "":
		return errors.Join(errors.New(c.TooFew), regression)
	case c.Regressions > 0:
		return regression
	case c.TooFew != "":
		return errors.New(c.TooFew)
	case strict && c.Incomplete():
		return ErrUndecided
	}
	return nil
}

// checkCoverage faults a comparison that had nothing to look at, or that was not seen through.
func (c *Comparison) checkCoverage(older, newer Side) {
	switch {
	case len(c.Unmeasured) > 0:
		c.fault("the race was stopped before it had measured %s", human.Names(c.Unmeasured))
	case c.Paired && newer.Setup.Unfinished && c.Undecided > 0 && c.Regressions == 0:
		c.fault("the race was stopped before it had decided %s", human.Count(c.Undecided, "row"))
	case len(c.Faults) > 0 || c.Paired && len(c.Rows) == 0:
	case len(older.Rows) == 0:
		c.fault("%v", older.Empty(older.Name))
	case len(newer.Rows) == 0:
		c.fault("%v", newer.Empty(newer.Name))
	case len(c.Rows) == 0 && len(c.Skipped) > 0 && len(c.Added)+len(c.Vanished) == 0:
	case len(c.Rows) == 0:
		c.fault("%s and %s have no benchmarks in common: one has %s, the other %s",
			older.Name, newer.Name, older.Rows[0].Name, newer.Rows[0].Name)
	case newer.Setup.Shard == nil: // the rows that report a unit may be in another
		c.CheckUnits()
	}
}

func (c *Comparison) checkPrecision() {
	var short []string
	for _, row := range c.Rows {
		for _, m := range row.Gated() {
			if margin := 100 * m.Stats.Margin(); m.Tested && c.New.Setup.FallsShort(margin) {
				short = append(short, record.WithMargin(record.Label(row.Name, m.Unit), margin))
			}
		}
	}
	c.Warn(c.New.Setup.ShortOfPrecision(short)...)
}

// CheckUnits faults a gated unit that no row reports.
func (c *Comparison) CheckUnits() {
	var wanted []string
	var reported []string
	for _, row := range c.Rows {
		for _, unit := range row.wanted {
			if !slices.Contains(wanted, unit) {
				wanted = append(wanted, unit)
			}
		}
		for _, m := range row.all {
			reported = human.Union(reported, m.Unit)
		}
	}
	for _, unit := range wanted {
		if !slices.ContainsFunc(reported, policy.Terms{Units: []string{unit}}.Gates) {
			c.fault("--gate: no benchmark reports %s on both sides", unit)
		}
	}
}

// The errors of a gate that has worked.
var (
	ErrRegression = errors.New("regression found")
	ErrUndecided  = errors.New("--strict: nothing regressed, but not everything was decided")
)
