package race

// One core cannot show what a benchmark does with two, nor while it waits. These
// are the signs, in what its processes took, that a group has no place in a duet.

import (
	"cmp"
	"math"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// Why a group has pairs. Each follows "it".
const (
	Parallel     = "runs in parallel"
	collecting   = "gives the garbage collector more work on one side"
	blocking     = "waits for part of its time"
	exclusive    = "cannot run beside a copy of itself"
	tooLarge     = "needs too much memory for duets"
	tooShort     = "has samples too short for a duet"
	tooLong      = "would come near --timeout in a duet"
	uneven       = "has samples of very different lengths"
	uncounted    = "cannot be told how often to run"
	distorted    = "behaves differently when the sides share a core"
	steadierPair = "is steadier in pairs on this kernel"
	tooSlow      = "is too slow for the extra runs that check a duet"
	fewRounds    = "has too few rounds to check a duet"
)

// whyNoDuet is what speaks against duets before any is tried, or "".
func (r *Race) whyNoDuet(arms []*Arm) string {
	// A sample has to span many turns on the core.
	const shortest = 3 * time.Millisecond
	var lengths []time.Duration
	for _, a := range arms {
		switch {
		case a.NoDuet != "" && !r.Duets.Forced:
			return a.NoDuet
		case a.Kind == Uncounted:
			return uncounted
		}
		lengths = append(lengths, a.sampleTime())
	}
	slowest := slices.MaxFunc(arms, func(a, b *Arm) int { return cmp.Compare(a.pace.timeOf(a.runs), b.pace.timeOf(b.runs)) })
	longest := slices.Max(lengths)
	switch {
	case slowest.pace.timeOf(slowest.runs) < shortest:
		return tooShort
	case memoryOf(arms) > r.Duets.Memory/2:
		return tooLarge
	case r.Limit > 0 && (longest+goTestRun)*time.Duration(2*len(arms)) > r.Limit:
		return tooLong
	case r.Duets.Forced:
	case r.Rounds > 0 && r.Rounds < 3: // its check would cost more than it saves
		return fewRounds
	case r.outlastsBudget(arms):
		return tooSlow
	case longest > 3*slices.Min(lengths) && !alikeButForQueues(arms): // every arm would take as long as the longest
		return uneven
	}
	return ""
}

// alikeButForQueues reports whether some serial arms' samples would be of like length on an idle machine. On a
// busy one, a single probe may wait for a core several times as long as another.
func alikeButForQueues(arms []*Arm) bool {
	var lengths []float64
	for _, a := range arms {
		probe := a.pace.last
		if !probe.Load.Serial || probe.Load.Cores <= 0 {
			return false
		}
		awake := min(probe.Load.Cores, 1)
		lengths = append(lengths, float64(probe.CPU)/awake*float64(a.runs)/float64(a.pace.runs))
	}
	return slices.Max(lengths) <= 3*slices.Min(lengths)
}

// outlastsBudget reports whether two of some arms would use it up before the first look.
func (r *Race) outlastsBudget(arms []*Arm) bool {
	const firstLook = 8
	quickest := slices.MinFunc(arms, func(a, b *Arm) int { return cmp.Compare(a.sampleTime(), b.sampleTime()) })
	return r.Rounds == 0 && 2*firstLook*quickest.sampleTime() >= r.Budget && quickest.sampleTime() >= goTestRun/2
}

// memoryOf is about the most that a duet of some arms takes.
func memoryOf(arms []*Arm) (bytes int64) {
	for _, a := range arms {
		// The system's figure includes that of petri itself, from which the process was forked.
		peak := cmp.Or(a.pace.last.Load.Peak, a.pace.last.Memory)
		bytes += peak * int64(1+a.runs/max(a.pace.runs, 1))
	}
	return bytes
}

// busyCores is how many an arm's process wanted while its timer ran. For one that does
// not tell, it is how many it got, if the rest of its life kept one busy.
func busyCores(t Taken) float64 {
	if t.Load.Cores > 0 {
		return t.Load.Cores
	}
	const startUp = 2 * time.Millisecond // by so much the runtime's own start may run in parallel, or wait
	excess := t.CPU - t.Wall
	excess -= max(-startUp, min(excess, startUp))
	return 1 + float64(excess)/float64(max(t.timed(), 1))
}

// collects reports whether a sample made enough garbage to have met the collector.
func collects(t Taken) bool { return collectsWithin(t, t.timed()) }

// collectsWithin is collects for a sample of another length.
func collectsWithin(t Taken, length time.Duration) bool {
	const some = 1 << 20
	bytes, _ := t.Value(record.Bytes)
	ns, _ := t.Value(record.Time)
	return bytes*float64(length) > some*ns
}

// busyAlone has busyCores for each of an arm's runs alone.
func (a *Arm) busyAlone() (busy []float64) {
	for _, t := range a.alone {
		busy = append(busy, busyCores(t))
	}
	return busy
}

// serial reports whether each of an arm's runs alone is known to have had one goroutine.
func (a *Arm) serial() bool {
	return !slices.ContainsFunc(a.alone, func(t Taken) bool { return !t.Load.Serial })
}

// weighCores disagrees if the runs alone want more than a duet's one core. The runtime's own threads
// add up to a third of one to a short sample now and then, so a mixed picture needs more runs.
func (d *duetSampler) weighCores() (f stats.Finding) {
	const enough = 7
	suspected := stats.Pending
	if len(d.alone.other) >= enough {
		suspected = stats.Disagrees
	}
	var typical []float64
	for _, a := range d.running {
		// The collector works beside the benchmark, and a duet is true to that.
		most := 1.2
		switch {
		case a.serial(): // only the collector does
			most = math.Inf(1)
		case collects(a.alone[0]) && d.touched():
			most = 1.5
		case collects(a.alone[0]): // the same code gives it the same work
			most = math.Inf(1)
		}
		busy := a.busyAlone()
		if slices.Min(busy) > most {
			return stats.Disagrees
		}
		if stats.Median(busy) > most {
			f = suspected
		}
		typical = append(typical, stats.Median(busy))
	}
	if d.SameWork && d.touched() && slices.Max(typical) > 1.15 && slices.Max(typical)-slices.Min(typical) > 0.2 {
		return suspected // on one side more than on the other
	}
	return f
}

// whyUnfaithful is what the checks so far show against a group's duets, or "".
func (d *duetSampler) whyUnfaithful() string {
	switch {
	case len(d.alone.other) < fewestAlone:
		return ""
	case d.weighCores() == stats.Disagrees:
		if slices.ContainsFunc(d.running, func(a *Arm) bool { return !a.serial() }) {
			return Parallel
		}
		return collecting
	case slices.ContainsFunc(d.running, func(a *Arm) bool { return slices.Max(a.busyAlone()) < 0.8 }):
		return blocking
	case d.waitsForItsCopy():
		return exclusive
	case d.alone.finding == stats.Disagrees:
		return distorted
	case d.race.Duets.Coarse && d.steadierAlone():
		return steadierPair
	}
	return ""
}

// waitsForItsCopy spots a lock. Processes that take turns get equal shares of the core.
func (d *duetSampler) waitsForItsCopy() bool {
	var imbalances []float64
	for _, r := range d.alone.usual {
		var shares []float64
		for _, t := range r {
			shares = append(shares, float64(max(t.CPU, 1))/float64(max(t.Wall, 1)))
		}
		imbalances = append(imbalances, slices.Max(shares)/slices.Min(shares))
	}
	return stats.Median(imbalances) > 1.5
}

func (d *duetSampler) steadierAlone() bool {
	spread := func(rounds []round) float64 {
		return scatter(logRatios(rounds, d.running[1], d.running[0], record.Time))
	}
	return spread(d.alone.other) < spread(d.alone.usual)
}
