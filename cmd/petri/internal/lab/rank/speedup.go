package rank

import (
	"cmp"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

// A Verdict says what a test made of a difference.
type Verdict string

// The verdicts.
const (
	Faster   Verdict = "faster"
	Slower   Verdict = "slower"
	Unclear  Verdict = "no clear difference"
	Untested Verdict = "too few rounds"
)

// A Speedup compares a contestant with another.
type Speedup struct {
	Over string `json:"over"`
	// Ratio is the other's time over this one's. Low and High are its interval.
	Ratio   float64  `json:"ratio"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	P       float64  `json:"p"`
	Verdict Verdict  `json:"verdict"`

	// Tied rows are surely within tie of each other, and near ones likely within near.
	tied, near bool
}

// Clear reports whether one of the two is surely faster.
func (s *Speedup) Clear() bool { return s.Verdict == Faster || s.Verdict == Slower }

const (
	// tie is how close two contestants must surely be for a race to stop on them.
	tie = 0.10
	// near takes its place if all rows share one layout, whose luck alone can come to 15%.
	near = 0.20
	// nearLevel need not be shared among the rows: being near ends their race, but is never claimed.
	nearLevel = stats.Alpha
)

// A Judge compares the rows of a run as it grows.
type Judge struct {
	run *record.Run
	// Plan shares the chance of a false alarm among all the ratios shown.
	Plan stats.Plan
}

// NewJudge needs the run to have all its rows.
func NewJudge(run *record.Run) Judge {
	tests := 0
	for _, table := range run.Tables() {
		tests += max(0, 2*len(table)-3)
	}
	if shard := run.Setup.Shard; shard != nil {
		tests *= shard.Count
	}
	return Judge{run, run.Setup.Plan(tests)}
}

func (j Judge) speedup(row, over *record.Row) *Speedup {
	if over == nil {
		return nil
	}
	s := j.compare(row.ByBlock(record.Time), over.ByBlock(record.Time), over.Engine)
	if j.run.Setup.Gate != nil && (row.Sampler == record.Duet || over.Sampler == record.Duet) {
		s.widen(timesAlone(row), timesAlone(over))
	}
	return s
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
		s.Verdict = Unclear
	}
	s.tied = s.tied && low >= 1-tie && high <= 1+tie
}

// A Change is how a variant differs from the base in one unit, in percent. A
// change from 0 is null.
type Change struct {
	Unit   string   `json:"unit"`
	Change *float64 `json:"change_percent"`
	Low    *float64 `json:"low_percent"`
	High   *float64 `json:"high_percent"`
}

func (j Judge) changes(row, base *record.Row) (changes []Change) {
	plan := j.Plan
	plan.Tests *= len(row.Units())
	for _, unit := range row.Units() {
		old, new := base.ByBlock(unit), row.ByBlock(unit)
		c := stats.Paired(old, new, plan.Level(min(len(old), len(new))))
		if unit != record.Time && c.Sure {
			changes = append(changes,
				Change{unit, stats.Finite(100 * c.Estimate), stats.Finite(100 * c.Low), stats.Finite(100 * c.High)})
		}
	}
	return changes
}

func (j Judge) compare(times, others [][]float64, over string) *Speedup {
	const shortest = 1e-3 // a time of 0 has no ratio
	for _, block := range slices.Concat(times, others) {
		for i := range block {
			block[i] = max(block[i], shortest)
		}
	}
	blocks := min(len(times), len(others))
	level := j.Plan.Level(blocks)
	if j.Plan.Looks != nil && j.run.Setup.Gate == nil && blocks < j.Plan.First() {
		level = 0 // no share of the chance of a false alarm is set aside for so early a look
	}
	c := stats.Paired(times, others, level)
	if j.run.Setup.Rounds == 0 { // go test takes no rounds
		c = stats.Unpaired(slices.Concat(times...), slices.Concat(others...), level)
	}
	s := &Speedup{Over: over, Ratio: 1 + c.Estimate, Low: stats.Finite(1 + c.Low), High: stats.Finite(1 + c.High), P: c.P}
	switch sure := c.Sure || stats.AlwaysTwofold(times, others); {
	case sure && s.Ratio > 1:
		s.Verdict = Faster
	case sure:
		s.Verdict = Slower
	case !c.Tested:
		s.Verdict = Untested
	default:
		s.Verdict, s.tied = Unclear, c.Within(tie)
		s.near = stats.Paired(times, others, nearLevel).Within(near)
	}
	return s
}

// Doubtful returns the rows of a table that need more samples: those in doubt
// against a rival that is shown, or against the next fastest.
func (j Judge) Doubtful(table []*record.Row) (doubtful []*record.Row) {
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

func (j Judge) settled(s *Speedup) bool {
	if j.run.Setup.With != nil { // a setting that gains a few percent is worth knowing
		return s.Clear() || s.tied && *s.Low >= 1-tie/2 && *s.High <= 1+tie/2
	}
	return s.Clear() || s.tied || s.near && !j.run.Setup.Layouts
}
