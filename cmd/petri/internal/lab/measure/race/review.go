package race

import (
	"slices"

	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
)

// review weighs a group's checks, and then its results. The group ends once it has all
// its samples, and every check has ended or is past hope.
func (r *Race) review(g *Group) {
	if g.blocks() == 0 || !r.reviewDuets(g) || !r.reviewLength(g) {
		return
	}
	switch {
	case g.sampled:
	case r.Rounds == 0:
		g.dropSettled(r.Budget)
	default:
		g.sampled = g.taken >= r.Rounds
	}
	if !r.reviewProof(g) || !g.sampled || g.checking() {
		return
	}
	// A slow row gets the rounds without which no proof could end, as it gets its blocks.
	const fewest = 12
	g.running = nil
	if ends := g.ends(); g.proof == stats.Pending && (g.spent < r.Budget || len(ends[0].alone) < fewest) {
		g.running = ends
	}
}

// reviewDuets reports whether the group's samples stand.
func (r *Race) reviewDuets(g *Group) bool {
	if g.inDuets() && r.Precision > 0 && !r.Duets.Forced && g.straysFromRunsAlone(r.Precision) {
		g.leaveDuets(distorted)
		return false
	}
	if !g.inDuets() || g.alone.finding != stats.Pending {
		return true
	}
	if len(g.running) < 2 { // the others have failed, so its duets can never be checked
		g.leaveDuets("")
		return false
	}
	g.alone.finding = g.weighRunsAlone()
	reason := g.whyUnfaithful(r.Duets.Coarse)
	switch {
	case reason == "":
	case r.Duets.Forced && reason != exclusive:
		g.alone.finding = stats.Agrees
		r.warnOfForcedDuets(g, reason)
	default:
		g.leaveDuets(reason)
		return false
	}
	return true
}

func (r *Race) warnOfForcedDuets(g *Group, reason string) {
	r.warn("%s %s, so its duets may mislead; --sampler auto would use pairs", g.arms[0].Row.Title(), reason)
}

// reviewLength reports whether the group's samples stand.
func (r *Race) reviewLength(g *Group) bool {
	if g.long.finding != stats.Pending || len(g.long.other) == 0 {
		return true
	}
	var cold bool
	g.long.finding, cold = g.weighLongRuns()
	if g.long.finding == stats.Disagrees {
		g.lengthen(cold)
		return false
	}
	if g.long.finding == stats.Agrees && g.tooNoisyForLongRuns() {
		r.warn("pairs are too noisy here to rule out a slow path that is too rare for a short sample; " +
			"--sample-time 500ms would meet it")
	}
	return true
}

// reviewProof asks again at every look, since the duets may come to lean the other way.
// It reports whether the group's samples stand.
func (r *Race) reviewProof(g *Group) bool {
	ends := g.ends()
	if ends == nil || g.checking() || !slices.ContainsFunc(ends[0].blocks, block.inDuet) {
		g.proof = stats.Agrees
		return true
	}
	betweenLooks := r.Rounds == 0 && g.blocks() > g.Plan.First() && g.Plan.Next(g.blocks()).Blocks != g.blocks()
	if g.proof != stats.Pending && !g.sampled && betweenLooks {
		return true
	}
	g.publish()
	g.proof = g.Proof(ends[0].Row, ends[1].Row)
	switch {
	case g.proof != stats.Disagrees:
	case r.Duets.Forced:
		r.warnOfForcedDuets(g, distorted)
	default:
		g.leaveDuets(distorted)
		return false
	}
	return true
}
