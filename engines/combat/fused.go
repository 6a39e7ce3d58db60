// The fused engine makes a blow one instruction.
//
// Like lanes, it fights sixteen boosts at once. But it keeps each group's units as
// floats in a register of AVX-512, where a multiply-add that rounds up does all of a
// blow, and a mask says in which fights:
//
//	boost            32    33    34  ...
//	attacker        912   915   919          units
//	rate           .031  .032  .033          kills for each of them
//	its target?       1     1     0
//	defender        -28   -29     0
//
// So no group is stored or fetched, and nothing is divided. A fight whose rounds have become
// alike skips many of them at a time. Package fused has the details, and the proof that it is exact.

package combat

import (
	"context"
	"math"
	"math/bits"

	"example.com/petri/engines"
	"example.com/petri/engines/combat/internal/fused"
	"example.com/petri/engines/combat/internal/lanes"
)

// fusedEngine uses assembly where the processor allows, unless portable is set.
type fusedEngine struct{ portable bool }

func (fusedEngine) Name() string { return "fused" }
func (fusedEngine) Idea() string {
	return "a blow is one fused multiply-add, on sixteen boosts in AVX-512"
}
func (fusedEngine) BuildsOn() string { return lanesEngine{}.Name() }
func (e fusedEngine) Portable() bool { return e.portable || !fused.Vectorised() }

// Run fights in one lane.
func (e fusedEngine) Run(ctx context.Context, f Fight) (Outcome, error) { return runFight(ctx, e, f) }

func (e fusedEngine) newArena(r *roster) (arena, error) {
	batch, err := e.newBatch(r)
	return oneFusedLane{batch}, err
}

func (e fusedEngine) newBatch(r *roster) (*fused.Batch, error) {
	if r.largestArmy() > fused.MaxGroups {
		return nil, tooManyGroups(e, fused.MaxGroups)
	}
	return fused.New(r.laneGroups(), r.factor, e.portable), nil
}

func tooStrongToFuse(boost int64) error {
	return unsupported(fusedEngine{}, "groups of over %d units or %d effective power, as there are at boost %d",
		fused.MaxUnits, fused.MaxPower, boost)
}

// oneFusedLane is the arena for a single fight, which starts from the full armies.
type oneFusedLane struct{ *fused.Batch }

func (l oneFusedLane) start(_ []int64, boost int64) error {
	if !l.Fits(boost) {
		return tooStrongToFuse(boost)
	}
	l.Start(boost, 1)
	return nil
}

func (l oneFusedLane) advance(rounds int64) int64 { return l.fight(rounds, 0) }
func (l oneFusedLane) count(units []int64)        { l.Count(0, units) }

func (l oneFusedLane) jump(most int64) int64 {
	if most < 2*fusedLook {
		return 0
	}
	return l.fight(fusedLook, most/fusedLook-1)
}

func (l oneFusedLane) fight(rounds, longestStride int64) (done int64) {
	before := l.Rounds(0)
	l.Fight(1, rounds, longestStride)
	return l.Rounds(0) - before
}

// fusedLook is how many rounds pass between two looks at the lanes.
const fusedLook = 24

// A fusedSweep is one goroutine's part of a search.
type fusedSweep struct {
	*Sweep
	batch *fused.Batch
	units []int64
}

func (e fusedEngine) Sweep(ctx context.Context, s *Sweep) error {
	f, err := keep(s, e, func() (*fusedSweep, error) {
		batch, err := e.newBatch(s.roster)
		return &fusedSweep{batch: batch, units: make([]int64, len(s.roster.groups))}, err
	})
	if err != nil {
		return err
	}
	f.Sweep = s
	return s.inBatches(ctx, f.batch.Fits, f.fight, tooStrongToFuse)
}

func (f *fusedSweep) fight(ctx context.Context, first int64, fights int) error {
	pace := pacer{look: fusedLook}
	var longest int64
	for busy := f.batch.Start(first, fights); busy != 0; {
		over, hopeless := f.batch.Fight(busy, fusedLook, longest)
		unboosted := lanes.Set(0)
		if first == 0 {
			unboosted = 1
		}
		for lane := range (over & (f.batch.Wiped() | unboosted)).Lanes {
			f.batch.Count(lane, f.units)
			f.finish(first+int64(lane), f.units, f.batch.Rounds(lane))
		}
		err := engines.Checkpoint(ctx, fusedLook*int64(bits.OnesCount32(uint32(busy))))
		if err != nil {
			return err
		}
		wanted := lanes.Set(1)<<max(0, min(f.end.Load()-first, fused.Count)) - 1
		busy &= wanted &^ (over | hopeless&^unboosted)
		longest = 0
		if pace.leaps(busy, f.batch.Plans(), f.batch.Rounds) {
			longest = math.MaxInt64
		}
	}
	return nil
}
