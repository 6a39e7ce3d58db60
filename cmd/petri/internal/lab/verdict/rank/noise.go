package rank

import (
	"fmt"
	"math"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// A Control is an engine against itself. Any difference is noise.
type Control struct {
	Suite string `json:"puzzle"`
	Input string `json:"input"`
	Speedup
}

func (c Control) String() string {
	verdict := c.Verdict
	if c.Clear() {
		verdict = "a false alarm"
	}
	return fmt.Sprintf("noise floor: %s against itself on %s input %s differs by %s (%s)",
		c.Over, c.Suite, c.Input, human.Percent(math.Abs(c.Ratio-1)), verdict)
}

func (j Ladder) controls() []Control {
	controls := []Control{}
	for _, row := range j.run.Rows {
		if row.Role != record.Control {
			continue
		}
		for _, twin := range j.run.Rows {
			if twin.Role != record.Control && twin.ID == row.ID && timed(row) && timed(twin) {
				controls = append(controls, Control{row.Suite, row.Input, *j.speedup(row, twin)})
			}
		}
	}
	return controls
}

// Beyond these, the machine counts as too noisy.
const (
	noisyDifference = 0.05
	noisySpread     = 0.15
)

// A Noise is how far the times of a run can be trusted.
type Noise struct {
	// Widest is the largest ± of any time, and Where is its row.
	Widest float64
	Where  string
	// Noisy counts the times over the limit, of those with an interval.
	Noisy, Times int
}

// Add takes in one time, which may be nil.
func (n *Noise) Add(where string, time *stats.Summary) {
	spread, known := time.Spread()
	if !known {
		return
	}
	n.Times++
	if spread > noisySpread {
		n.Noisy++
	}
	if spread >= n.Widest {
		n.Widest = spread
		n.Where = where
	}
}

// Warning has one if the machine is too noisy.
func (n Noise) Warning() []string {
	if n.Noisy == 0 {
		return nil
	}
	text := fmt.Sprintf("the machine is too noisy for exact times: %s varies by ±%s", n.Where, human.Percent(n.Widest))
	if n.Noisy > 1 {
		text += fmt.Sprintf(", and %d of %d times by over %s", n.Noisy, n.Times, human.Percent(noisySpread))
	}
	return []string{text + "; stop other work"}
}

// Noise looks at every row that is quoted.
func (r Ranking) Noise() (n Noise) {
	for _, t := range r.Tables {
		for _, row := range t.Rows {
			n.Add(t.rowTitle(row), row.Summary)
		}
	}
	return n
}

func (r Ranking) doubts() (warnings []string) {
	for _, c := range r.Controls {
		if difference := math.Abs(c.Ratio - 1); difference > noisyDifference {
			warnings = append(warnings, fmt.Sprintf(
				"the machine is too noisy for small differences: %s differs from itself by %s; stop other work or raise --rounds",
				c.Over, human.Percent(difference)))
		}
	}
	if rounds := r.Setup.Rounds; rounds > 0 && rounds < 6 && r.Setup.Budget == 0 {
		warnings = append(warnings, fmt.Sprint("an interval needs 6 rounds and a test of significance 4; this run has ", rounds))
	}
	return warnings
}
