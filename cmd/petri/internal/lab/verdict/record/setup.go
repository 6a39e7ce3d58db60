package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// Setup says where and how a race ran.
type Setup struct {
	Commit    string `json:"commit"`
	GoVersion string `json:"go"`
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	CPU       string `json:"cpu"`
	// Generation tells processors of one name apart.
	Generation string    `json:"cpu_generation,omitempty"`
	Cores      int       `json:"cores"`
	Date       time.Time `json:"date"`
	Seed       uint64    `json:"seed"`
	// Rounds is the most that any row finished. It is 0 for the output of go test.
	Rounds int `json:"rounds"`
	// SampleTime is how long a sample repeats its job; 0 is one cold run. If
	// Fitted is set, it is only the least, and each row has its own.
	SampleTime time.Duration `json:"sample_time_ns"`
	Fitted     bool          `json:"fitted,omitempty"`
	// Budget is set if rows stopped once they were decided, at one of the Looks.
	Budget time.Duration `json:"budget_ns,omitempty"`
	Looks  []stats.Look  `json:"looks,omitempty"`
	// Precision, if it is set, is how close to its estimate each interval was to come, in points.
	Precision float64 `json:"precision_points,omitempty"`
	// PairedOnly is set if those looks had no other test than the paired one.
	PairedOnly bool `json:"paired_only,omitempty"`
	// Layouts is set if every block of rounds had its own layout of the code.
	Layouts bool `json:"layouts,omitempty"`
	// Unfinished is set until the race has ended by itself.
	Unfinished bool `json:"unfinished,omitempty"`
	// Command is the one that started the race, quoted for a shell.
	Command string `json:"command,omitempty"`
	// Settings are those variables of the environment that change speed.
	Settings map[string]string `json:"settings,omitempty"`
	// Portable is set if petri's own engines were built without assembly.
	Portable bool `json:"portable,omitempty"`
	// Packages counts those that have benchmarks, whether or not this run has their rows.
	Packages int `json:"packages,omitempty"`
	// With are the variants that raced against the base, if any.
	With  []string `json:"with,omitempty"`
	Shard *Shard   `json:"shard,omitempty"`
	Gate  *Gate    `json:"gate,omitempty"`
}

// Processor names the processor, with its generation if that is known.
func (s Setup) Processor() string {
	if s.Generation == "" {
		return s.CPU
	}
	return s.CPU + ", " + s.Generation
}

// DescribeSettings lists them as a shell would take them.
func (s Setup) DescribeSettings(none string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.Settings)) {
		words = append(words, name+"="+shellquote.Join(s.Settings[name]))
	}
	return cmp.Or(strings.Join(words, " "), none)
}

// Describe is a line on all that is known of where the race ran.
func (s Setup) Describe(withCommit bool) string {
	parts := []string{strings.Trim(s.GoVersion+" "+s.OS+"/"+s.Arch, " /"), s.Processor(), s.DescribeSettings("")}
	if commit := ShortCommit(s.Commit); withCommit && commit != "" {
		parts = slices.Insert(parts, 0, "commit "+commit)
	}
	if s.Shard != nil {
		parts = append(parts, "shard "+s.Shard.String())
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// ShortCommit is "" for one that is not known.
func ShortCommit(commit string) string {
	hash, dirty := strings.CutSuffix(commit, "-dirty")
	switch {
	case hash == "" || hash == "unknown":
		return ""
	case dirty:
		return fmt.Sprintf("%.12s with changes", hash)
	}
	return fmt.Sprintf("%.12s", hash)
}

// Plan is how the race shared out its chance of a false alarm among so many tests.
func (s Setup) Plan(tests int) stats.Plan {
	if s.Budget > 0 && s.Looks == nil {
		return stats.Plan{Tests: tests, Looks: stats.Format2Looks(tests)}
	}
	return stats.Plan{Tests: tests, Looks: s.Looks}
}

// A Shard is one of some disjoint parts of a suite, counted from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Gate is in both files of a race between revisions, and ties them together.
type Gate struct {
	Race string `json:"race"`
	// Against names the old side, and New the other, unless that is the working tree.
	Against string `json:"against"`
	New     string `json:"new,omitempty"`
	Policy
	// Before is the old side's policy, if the change has edited that.
	Before *Policy `json:"before,omitempty"`
	// Tests is how many verdicts shared the chance of a false alarm.
	Tests int `json:"tests"`
}

// A Policy says what fails a gate. Package policy applies it.
type Policy struct {
	// Threshold is in percent.
	Threshold float64  `json:"threshold_percent"`
	Units     []string `json:"units"`
	Rules     []Rule   `json:"rules,omitempty"`
	// Accept has a pattern for each known slowdown, or known difference.
	Accept []string `json:"accept,omitempty"`
	// Verify, if it is set, says whether a gate compares results before it times anything, or never.
	Verify *bool `json:"verify,omitempty"`
}

// A Rule overrides a policy for the rows that match its patterns.
type Rule struct {
	Bench   string `json:"bench,omitempty"`
	Package string `json:"package,omitempty"`
	// Func makes it a rule that accepts the differences of some functions, and is about no row.
	Func      string   `json:"func,omitempty"`
	Threshold *float64 `json:"threshold_percent,omitempty"`
	Units     []string `json:"units,omitempty"`
	Skip      *bool    `json:"skip,omitempty"`
	Reason    string   `json:"reason,omitempty"`
}

// FallsShort reports whether an interval with a margin of so many points is wider than was asked for.
func (s Setup) FallsShort(margin float64) bool { return s.Precision > 0 && margin > s.Precision }

// ShortOfPrecision is the warning for rows that do, each given with its margin.
func (s Setup) ShortOfPrecision(rows []string) (warnings []string) {
	if rows == nil {
		return nil
	}
	return []string{fmt.Sprintf("--precision %g was not reached in time by %s; raise --budget", s.Precision, human.Names(rows))}
}

// WithMargin names a row and how far it got.
func WithMargin(name string, margin float64) string {
	return fmt.Sprintf("%s (±%s points)", name, human.Number(margin))
}
