package race

// The race's length is worked out from what it will do, and not from how fast it has been so far: sizing, checks and the
// last few rows each go at a pace of their own. Until a group has been sized, its arms' hints stand in.

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// Progress is how far some long work has got.
type Progress struct {
	Phase string
	// Done and Total count the phase's steps, if it has any.
	Done, Total int
	Detail      string
}

// A forecast is of the whole race.
type forecast struct {
	began, madeAt time.Time
	whole         time.Duration
	// links is the time of so many layouts.
	links   time.Duration
	layouts int
}

func (f *forecast) addLink(took time.Duration) {
	f.links += took
	f.layouts++
}

func (r *Race) ended() (count int) {
	for _, g := range r.Groups {
		if g.prepared && len(g.running) == 0 {
			count++
		}
	}
	return count
}

func (r *Race) settling() Progress { return r.progress(r.stage()) }

func (r *Race) stage() Progress {
	if live := r.live(); r.Rounds > 0 && len(live) > 0 {
		return Progress{Phase: "rounds", Done: live[0].taken, Total: r.Rounds}
	}
	p := Progress{Phase: "settled", Done: r.ended(), Total: len(r.Groups)}
	if !r.OneLayout && r.Sampler != Counts {
		p.Detail = fmt.Sprint("on layout ", max(r.forecast.layouts, 1))
	}
	return p
}

// progress adds the time that is left. The forecast follows a new estimate slowly, since one row's luck moves that.
func (r *Race) progress(p Progress) Progress {
	const inertia = 20 * time.Second
	f, now := &r.forecast, r.Now()
	elapsed := now.Sub(f.began)
	if since := now.Sub(f.madeAt); f.whole == 0 || since > 200*time.Millisecond {
		left := r.timeLeft()
		weight := min(1, float64(since)/float64(inertia))
		f.whole += time.Duration(weight * float64(elapsed+left-f.whole))
		f.whole = min(max(f.whole, elapsed+left/2), elapsed+2*left)
		f.madeAt = now
	}
	return r.withTimeLeft(p)
}

func (r *Race) withTimeLeft(p Progress) Progress {
	left := max(r.forecast.whole-r.Now().Sub(r.forecast.began), time.Second)
	if left > time.Minute {
		left = left.Round(10 * time.Second)
	}
	p.Detail = strings.TrimSuffix(fmt.Sprintf("about %s left; %s", left.Round(time.Second), p.Detail), "; ")
	return p
}

func (r *Race) timeLeft() (left time.Duration) {
	link := 300 * time.Millisecond
	if r.forecast.layouts > 0 {
		link = r.forecast.links / time.Duration(r.forecast.layouts)
	}
	// Layouts are needed for as long as any group goes on.
	var over []float64
	for _, g := range r.Groups {
		if g.prepared && len(g.running) == 0 {
			continue
		}
		chances := r.chancesToGoOn(g)
		left += r.samplingLeft(g, chances)
		for i, chance := range chances {
			if i == len(over) {
				over = append(over, 1)
			}
			over[i] *= 1 - chance
		}
	}
	for _, chance := range over {
		left += time.Duration((1 - chance) * float64(link))
	}
	return left
}

// chancesToGoOn has one for each further block. It expects half of the open groups to settle at each look.
func (r *Race) chancesToGoOn(g *Group) (chances []float64) {
	switch {
	case g.sampler == Counts:
		return []float64{1, 1}[min(g.blocks(), 1):]
	case g.sampled:
		return []float64{1, 1}
	case r.Rounds > 0:
		return slices.Repeat([]float64{1}, max(1, min(r.Rounds, fixedBlocks)-g.blocks()))
	}
	affordable := int(max(0, r.Budget-g.spent) / r.roundTime(g))
	last := min(g.Plan.Last(), max(g.Plan.Enough(), g.blocks()+affordable))
	chance := 1.0
	for blocks := g.blocks() + 1; blocks <= last; blocks++ {
		chances = append(chances, chance)
		if g.Plan.Next(blocks).Blocks == blocks {
			chance /= 2
		}
	}
	return chances
}

// roundTime is that of all the group's arms, one after the other.
func (r *Race) roundTime(g *Group) (round time.Duration) {
	const start = 5 * time.Millisecond
	for _, a := range g.arms {
		switch {
		case g.sampler == Counts && g.lastRound > 0:
			return g.lastRound
		case g.sampler == Counts: // counters slow it, and a window has many operations unless they are slow
			round += 4*max(a.Hint.Run, min(8*a.Hint.Run, 100*time.Millisecond), start) + 4*a.Hint.SetUp
		case g.prepared && a.pace.runs > 0:
			round += a.sampleTime()
		default:
			round += max(a.Hint.Run, r.SampleTime) + 2*a.Hint.SetUp + start
		}
	}
	return max(round, start)
}

func (r *Race) samplingLeft(g *Group, chances []float64) time.Duration {
	const sizingRounds, checkRounds, proofRounds, longRun = 2, 4, 10, 600 * time.Millisecond
	round := float64(r.roundTime(g))
	var alone, shared float64
	for i, chance := range chances {
		block := round
		if r.Rounds > 0 {
			block *= max(1, float64(r.Rounds)/fixedBlocks)
		} else if g.blocks()+i >= g.Plan.First() { // it then takes its share of the budget
			block = max(round, float64(r.Budget)/float64(g.Plan.Last()))
		}
		shared += chance * block
	}
	if !g.prepared && g.sampler != Counts {
		alone += sizingRounds * round
	}
	if r.Fitted && g.sampler != Counts && (!g.prepared || g.long.finding == stats.Pending) {
		long := WarmSample
		if g.touched() {
			long = longRun
		}
		shared += float64(len(g.arms)) * float64(long)
	}
	if r.Duets == nil || g.sampler == Counts || g.noDuet != "" {
		return time.Duration(alone + shared)
	}
	wanted := checkRounds
	if g.Proof != nil && g.touched() {
		wanted = proofRounds
	}
	alone += float64(max(0, wanted-len(g.arms[0].alone))) * round
	return time.Duration(alone + shared/float64(r.Duets.Cores))
}
