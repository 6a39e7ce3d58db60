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
	j := Judge{run, stats.Plan{Sequential: run.Setup.Budget > 0}}
	for _, input := range run.Inputs {
		j.Plan.Tests += max(0, 2*len(run.Table(input))-3)
	}
	return j
}

func (j Judge) speedup(row, over *record.Row) *Speedup {
	if over == nil {
		return nil
	}
	return j.compare(row.ByBlock(record.Time), over.ByBlock(record.Time), over.Engine)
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
	if j.Plan.Sequential && j.run.Setup.Gate == nil && blocks < j.Plan.First() {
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
func (j Judge) Doubtful(table []*record.Row) map[*record.Row]bool {
	table = slices.DeleteFunc(slices.Clone(table), func(row *record.Row) bool { return !timed(row) })
	bySpeed := slices.SortedFunc(slices.Values(table), func(a, b *record.Row) int {
		return cmp.Compare(stats.Median(a.Values(record.Time)), stats.Median(b.Values(record.Time)))
	})
	doubtful := map[*record.Row]bool{}
	for i, row := range bySpeed {
		baseline, previous := rivals(row, table)
		for _, other := range append([]*record.Row{baseline, previous}, bySpeed[max(i-1, 0):i]...) {
			if s := j.speedup(row, other); s != nil && !j.settled(s) {
				doubtful[row], doubtful[other] = true, true
			}
		}
	}
	return doubtful
}

func (j Judge) settled(s *Speedup) bool {
	return s.Clear() || s.tied || s.near && !j.run.Setup.Layouts
}
