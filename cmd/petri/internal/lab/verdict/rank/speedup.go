package rank

import (
	"cmp"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/judge"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Speedup compares a contestant with another.
type Speedup struct {
	Over string `json:"over"`
	// Ratio is the other's time over this one's. Low and High are its interval.
	Ratio   float64       `json:"ratio"`
	Low     *float64      `json:"low"`
	High    *float64      `json:"high"`
	P       float64       `json:"p"`
	Verdict judge.Verdict `json:"verdict"`
	// Level is set for a sure difference that could be the luck of the one layout on which it was measured.
	Level bool `json:"level,omitempty"`

	// Tied rows are surely within tie of each other, and near ones likely within near.
	tied, near bool
}

// Clear reports whether one of the two is surely faster.
func (s *Speedup) Clear() bool { return s.Verdict.Changed() }

const (
	// tie is how close two contestants must surely be for a race to stop on them.
	tie = 0.10
	// luck is how much of a difference one layout of the code can make by itself.
	luck = 0.15
	// near takes the place of tie if all rows share one layout.
	near = 0.20
	// nearLevel need not be shared among the rows: being near ends their race, but is never claimed.
	nearLevel = stats.Alpha
)

// A Ladder compares the rows of a run as it grows.
type Ladder struct {
	run *record.Run
	// Its Plan shares the chance of a false alarm among all the ratios shown.
	judge.Judge
}

// NewLadder needs the run to have all its rows.
func NewLadder(run *record.Run) Ladder {
	tests := 0
	for _, table := range run.Tables() {
		tests += max(0, 2*len(table)-3)
	}
	if shard := run.Setup.Shard; shard != nil {
		tests *= shard.Count
	}
	return Ladder{run, judge.New(tests, run)}
}

func (j Ladder) speedup(row, over *record.Row) *Speedup {
	if over == nil {
		return nil
	}
	c := j.Contrast(row, over, record.Time, 0)
	s := &Speedup{
		Over: over.Engine, Ratio: 1 + c.Stats.Estimate, Low: stats.Finite(1 + c.Stats.Low), High: stats.Finite(1 + c.Stats.High),
		P: c.Stats.P,
	}
	times, others := row.ByBlock(record.Time), over.ByBlock(record.Time)
	// A sure change has a verdict at a threshold of 0, unless a check holds it back.
	switch sure := c.Verdict.Changed() || c.Unproved == "" && stats.AlwaysTwofold(times, others); {
	case sure && s.Ratio > 1:
		s.Verdict = judge.Faster
	case sure:
		s.Verdict = judge.Slower
	case !c.Tested || c.Unproved != "":
		s.Verdict = judge.Untested
	default:
		s.Verdict = judge.Unclear
		s.tied = c.Stats.Within(tie)
		s.near = stats.Paired(times, others, nearLevel).Within(near)
	}
	if s.Clear() && !c.Tested { // so few blocks have no other interval than from their least ratio to their greatest
		widest := stats.Paired(times, others, 0)
		s.Low, s.High = stats.Finite(1+widest.Low), stats.Finite(1+widest.High)
	}
	if j.run.Setup.Gate != nil && (row.Sampler == record.Duet || over.Sampler == record.Duet) {
		s.widen(timesAlone(row), timesAlone(over))
	}
	s.Level = j.isLevel(s.Ratio, s.Verdict)
	return s
}

func (j Ladder) isLevel(ratio float64, v judge.Verdict) bool {
	return v.Changed() && !j.run.Setup.Layouts && max(ratio, 1/ratio) <= 1+luck
}

// A Change is how a variant differs from the base in one unit.
type Change struct {
	Unit string `json:"unit"`
	judge.Percents
}

func (j Ladder) changes(row, base *record.Row) (changes []Change) {
	j.Plan.Tests *= len(row.Units())
	for _, unit := range row.Units() {
		if unit == record.Time || base.Values(unit) == nil {
			continue
		}
		if c := j.Contrast(base, row, unit, 0); c.Verdict.Changed() {
			changes = append(changes, Change{unit, c.Percents})
		}
	}
	return changes
}

func timesAlone(row *record.Row) []float64 {
	if times := record.Amounts(row.Alone, record.Time); times != nil {
		return times
	}
	return row.Values(record.Time)
}

// widen is for rows of a gate, whose duets were with their old selves. Only their
// few runs alone relate them to each other, so the interval has to span those.
func (s *Speedup) widen(times, others []float64) {
	low := slices.Min(others) / slices.Max(times)
	high := slices.Max(others) / slices.Min(times)
	if s.Low != nil && s.High != nil {
		s.Low = stats.Finite(min(*s.Low, low))
		s.High = stats.Finite(max(*s.High, high))
	}
	if s.Clear() && low <= 1 && high >= 1 {
		s.Verdict = judge.Unclear
	}
	s.tied = s.tied && low >= 1-tie && high <= 1+tie
}

// Doubtful returns the rows of a table that need more samples: those in doubt
// against a rival that is shown, or against the next fastest.
func (j Ladder) Doubtful(table []*record.Row) (doubtful []*record.Row) {
	table = slices.DeleteFunc(slices.Clone(table), func(row *record.Row) bool { return !timed(row) })
	bySpeed := slices.SortedFunc(slices.Values(table), func(a, b *record.Row) int {
		return cmp.Compare(stats.Median(a.Values(record.Time)), stats.Median(b.Values(record.Time)))
	})
	for i, row := range bySpeed {
		baseline, previous := rivals(row, table)
		if j.run.Setup.With != nil {
			previous = nil
		}
		for _, other := range append([]*record.Row{baseline, previous}, bySpeed[max(i-1, 0):i]...) {
			if s := j.speedup(row, other); s != nil && !j.settled(s) {
				doubtful = append(doubtful, row, other)
			}
		}
	}
	return doubtful
}

func (j Ladder) settled(s *Speedup) bool {
	if j.run.Setup.With != nil { // a setting that gains a few percent is worth knowing
		return s.Clear() || s.tied && *s.Low >= 1-tie/2 && *s.High <= 1+tie/2
	}
	return s.Clear() || s.tied || s.near && !j.run.Setup.Layouts
}

// margin is how far a row's interval reaches, in points: that of its change from the baseline or, if it has no rival,
// that of its own median.
func (j Ladder) margin(row *record.Row, table []*record.Row) (points float64, baseline *record.Row) {
	if baseline, _ = rivals(row, table); baseline != nil {
		return 100 * j.Contrast(baseline, row, record.Time, 0).Stats.Margin(), baseline
	}
	if len(table) > 1 {
		return 0, nil
	}
	spread, _ := stats.Summarize(row.Values(record.Time)).Spread()
	return 100 * spread, row
}

// Imprecise returns the rows of a table that need more samples to reach the run's precision.
func (j Ladder) Imprecise(table []*record.Row) (rows []*record.Row) {
	j.eachImprecise(table, func(row, baseline *record.Row, _ float64) { rows = append(rows, row, baseline) })
	return rows
}

func (j Ladder) eachImprecise(table []*record.Row, found func(row, baseline *record.Row, margin float64)) {
	table = slices.DeleteFunc(slices.Clone(table), func(row *record.Row) bool { return !timed(row) || j.run.Setup.Precision == 0 })
	for _, row := range table {
		if margin, baseline := j.margin(row, table); j.run.Setup.FallsShort(margin) {
			found(row, baseline, margin)
		}
	}
}

// shortOfPrecision is for a run that is no gate.
func (j Ladder) shortOfPrecision() []string {
	var short []string
	for _, table := range j.run.Tables() {
		j.eachImprecise(table, func(row, _ *record.Row, margin float64) { short = append(short, record.WithMargin(row.Name, margin)) })
	}
	return j.run.Setup.ShortOfPrecision(short)
}
