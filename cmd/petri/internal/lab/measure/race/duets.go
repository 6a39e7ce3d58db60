package race

// Duets are a shortcut, and their sampler answers for it. It chooses whether a block may have them, takes the runs
// alone that they are held against (alone.go), and turns their times into those of runs alone (scale.go).
// Where it does not play, a group's arms run in turn, which needs neither check nor correction.

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/duet"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// Duets take a round's samples at once, and several rounds at a time.
type Duets struct {
	duet.Machine
	// Play calls all of takes at once, and returns when they have. The longest would take about each alone.
	Play func(ctx context.Context, takes []func(context.Context), each time.Duration) error
	// Forced keeps a group in duets that are not faithful, with a warning.
	Forced bool
}

// A duetSampler is one group's.
type duetSampler struct {
	*Group
	playing bool
	// whyNot is why the group has pairs. If it is final, duets are not tried again.
	whyNot string
	final  bool
	// alone holds the duets' ratios against those of runs alone, and proof is the latest answer of Gate.Proof.
	alone check
	proof stats.Finding
}

// choose is asked for every block, since a ladder's arms become alike as its slow ones stop.
func (d *duetSampler) choose() {
	if d.race.Duets == nil || d.race.Way == record.Counts || d.final || d.sampled {
		return
	}
	reason := ""
	if len(d.running) > 1 {
		reason = d.race.whyNoDuet(d.running)
	}
	suitable := reason == "" && len(d.running) > 1
	if !suitable && d.pending() { // duets that have been checked stay
		d.leave(reason)
	}
	d.playing = suitable
	d.whyNot = reason
}

// pending reports whether its duets have yet to pass their check.
func (d *duetSampler) pending() bool { return d.playing && d.alone.finding == stats.Pending }

// company is how many of a round's arms have shared a core, or 0.
func (d *duetSampler) company(r round) int {
	if d.playing {
		return len(r)
	}
	return 0
}

// A clash is an arm's failure in a duet, which may be the duet's fault.
type clash struct {
	row     *record.Row
	failure *record.Failure
}

func (c clash) Error() string { return c.row.Title() + " " + c.failure.Error() }

// Go gives free pages back to the system at moments that no two processes share, and then faults them in again. In a row
// that makes much garbage, that is most of the noise. Where both sides run the same code it tells nothing, so their duets keep the pages.
const keepPages = "GODEBUG=madvdontneed=0,"

// play is a sampler.
func (d *duetSampler) play(ctx context.Context, attempts []*attempt) (longest time.Duration, err error) {
	if !d.playing {
		return inTurn(ctx, attempts)
	}
	var takes []func(context.Context)
	var each time.Duration
	for _, t := range attempts {
		takes = append(takes, t.run)
		each = max(each, t.arm.pace.setUp+t.arm.pace.timeOf(t.runs))
	}
	if d.SameWork && !d.touched() {
		ctx = child.WithEnv(ctx, keepPages+os.Getenv("GODEBUG"))
	}
	err = d.race.Duets.Play(ctx, takes, each)
	if err != nil {
		return 0, err
	}
	for _, t := range attempts {
		longest = max(longest, t.taken.Wall)
		// No neighbour excuses a wrong answer, nor a crash of a program that shares nothing.
		failure, failed := errors.AsType[*record.Failure](t.err)
		if failed && failure.Status != record.Wrong && failure.Status != record.Crashed {
			err = clash{t.arm.Row, failure}
			t.err = nil
		}
	}
	return longest, err
}

// reset starts its checks again.
func (d *duetSampler) reset() {
	d.alone = check{finding: stats.Pending}
	d.proof = stats.Agrees
	for _, a := range d.arms {
		a.alone = nil
	}
}

// leave drops the group's duets, and gives it pairs from now on.
func (d *duetSampler) leave(reason string) {
	kept := d.blocks()
	for _, a := range d.arms {
		if first := slices.IndexFunc(a.blocks, block.inDuet); first >= 0 {
			kept = min(kept, first)
		}
	}
	checkedInDuets := kept < min(d.blocks(), blocksToKnowTheNoise) && d.long.finding == stats.Agrees
	d.rewind(kept)
	if checkedInDuets { // what is said of duets that are dropped says nothing of pairs
		d.startLongCheck()
	}
	d.playing = false
	d.whyNot = reason
	d.final = true
}

// distrust leaves the duets, unless the user has forced them. It reports whether the group's samples stand.
func (d *duetSampler) distrust(reason string) bool {
	if !d.race.Duets.Forced || reason == exclusive {
		d.leave(reason)
		return false
	}
	d.race.warn("%s %s, so its duets (both sides on one core) may mislead; --sampler auto would run them in turn", d.arms[0].Row.Title(), reason)
	return true
}

// review weighs the runs alone so far. It reports whether the group's samples stand.
func (d *duetSampler) review() bool {
	switch r := d.race; {
	case d.playing && r.Precision > 0 && !r.Duets.Forced && d.straysFromRunsAlone(r.Precision):
		return d.distrust(distorted)
	case !d.pending():
		return true
	case len(d.running) < 2: // the others have failed, so its duets can never be checked
		d.leave("")
		return false
	}
	d.alone.finding = d.weighRunsAlone()
	if reason := d.whyUnfaithful(); reason != "" {
		d.alone.finding = stats.Agrees // forced duets have been warned of, and others are gone
		return d.distrust(reason)
	}
	return true
}
