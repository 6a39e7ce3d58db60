// The lanes engine fights sixteen boosts at once.
//
// Within one fight, each choice waits for the one before and branches on it.
// Across boosts the work is independent and the same, so it goes side by side in
// AVX2 registers, with comparisons and blends where the branches were:
//
//	boost          32   33   34  ...   47
//	group 1 units  912  915  919 ...  951     one register
//	group 2 units    0    0   14 ...  207
//
// A lane stops when its fight is over or hopeless, and a group leaves when it is
// dead in every lane. The sixteen stay in step, without refilling, because close
// boosts lose the same groups and so the rounds get cheaper as they go. The last
// few fights, for which a whole register is no bargain, are handed to keys. As a second step, a lane
// whose rounds have become alike leaps over many of them.
// Package lanes has the details.

package combat

import (
	"context"
	"math/bits"

	"example.com/petri/engines"
	"example.com/petri/engines/combat/internal/lanes"
)

// lanesEngine uses assembly where the processor allows, unless portable is set.
type lanesEngine struct{ portable bool }

func (lanesEngine) Name() string     { return "lanes" }
func (lanesEngine) Idea() string     { return "sixteen boosts at once in AVX2 lanes, without a branch" }
func (lanesEngine) BuildsOn() string { return keysEngine{}.Name() }
func (e lanesEngine) Portable() bool { return e.portable || !lanes.Vectorised() }

// Run fights in one lane.
func (e lanesEngine) Run(ctx context.Context, f Fight) (Outcome, error) { return runFight(ctx, e, f) }

func (e lanesEngine) newArena(r *roster) (arena, error) {
	batch, err := e.newBatch(r)
	return oneLane{batch}, err
}

func (e lanesEngine) newBatch(r *roster) (*lanes.Batch, error) {
	if r.largestArmy() > lanes.MaxGroups {
		return nil, tooManyGroups(e, lanes.MaxGroups)
	}
	return lanes.New(r.laneGroups(), r.factor, e.portable), nil
}

func (r *roster) laneGroups() []lanes.Group {
	groups := make([]lanes.Group, len(r.groups))
	for i := range r.groups {
		m := &r.groups[i]
		groups[i] = lanes.Group{Immune: m.side == immune, Units: r.units[i], HitPoints: m.hitPoints, Damage: m.damage}
	}
	return groups
}

func tooStrongForLanes(boost int64) error {
	return unsupported(lanesEngine{}, "groups of over %d units, %d damage or %d effective power, as there are at boost %d",
		lanes.MaxUnits, lanes.MaxDamage, lanes.MaxPower, boost)
}

// oneLane is the arena for a single fight, which starts from the full armies.
type oneLane struct{ *lanes.Batch }

func (l oneLane) start(_ []int64, boost int64) error {
	if !l.Fits(boost) {
		return tooStrongForLanes(boost)
	}
	l.Start(boost, 1)
	return nil
}

func (l oneLane) advance(rounds int64) int64 {
	l.Compact()
	_, done := l.Run(1, rounds)
	return done
}

func (l oneLane) count(units []int64) { l.Count(0, units) }

// A laneSweep is one goroutine's part of a search.
type laneSweep struct {
	*Sweep
	batch *lanes.Batch
	// tail is nil if keys cannot take these armies.
	tail  *referee
	units []int64
}

// tailFights cost less one by one than side by side.
const tailFights = 2

func (e lanesEngine) newSweep(r *roster) (*laneSweep, error) {
	batch, err := e.newBatch(r)
	if err != nil {
		return nil, err
	}
	l := &laneSweep{batch: batch, units: make([]int64, len(r.groups))}
	tail, err := newReferee(keysEngine{brief: true}, r)
	if err == nil {
		l.tail = tail
	}
	return l, nil
}

func (e lanesEngine) Sweep(ctx context.Context, s *Sweep) error {
	l, err := keep(s, e, func() (*laneSweep, error) { return e.newSweep(s.roster) })
	if err != nil {
		return err
	}
	l.Sweep = s
	return s.inBatches(ctx, l.batch.Fits, l.fight, tooStrongForLanes)
}

// inBatches fights the sweep's boosts sixteen at a time, and refuses the first that does not fit.
func (s *Sweep) inBatches(ctx context.Context, fits func(boost int64) bool, fight func(ctx context.Context, first int64, fights int) error,
	refuse func(boost int64) error) error {
	for first, end := s.takeBatches(); first < end; first, end = s.takeBatches() {
		for ; first < end && s.Wants(first); first += lanes.Count {
			last := min(first+lanes.Count, end)
			fitting := last
			for fitting > first && !fits(fitting-1) {
				fitting--
			}
			err := fight(ctx, first, int(fitting-first))
			if err != nil {
				return err
			}
			if fitting < last {
				return refuse(fitting)
			}
		}
	}
	return nil
}

// takeBatches takes the first two together. Fights grow longer towards the smallest win, so
// those are the shortest, and another core does better to start on the third.
func (s *Sweep) takeBatches() (first, end int64) {
	if s.next.Load() == 0 {
		return s.Take(2 * lanes.Count)
	}
	return s.Take(lanes.Count)
}

func (l *laneSweep) fight(ctx context.Context, first int64, fights int) error {
	busy := l.batch.Start(first, fights)
	pace := pacer{look: roundsPerLook}
	var rounds int64
	roundsIn := func(lane int) int64 { return rounds + l.batch.Skipped(lane) }
	for ; busy != 0; l.batch.Compact() {
		over, done := l.batch.Run(busy, roundsPerLook-rounds%roundsPerLook)
		rounds += done
		for lane := range over.Lanes {
			l.batch.Count(lane, l.units)
			l.finish(first+int64(lane), l.units, roundsIn(lane))
		}
		busy = l.drop(busy, over)
		if over != 0 {
			rounds++
		}
		if rounds%roundsPerLook != 0 {
			continue
		}
		err := engines.Checkpoint(ctx, roundsPerLook*int64(bits.OnesCount32(uint32(busy))))
		if err != nil {
			return err
		}
		busy = l.drop(busy, l.lost(busy, first, rounds))
		leaps := pace.leaps(busy, l.batch.Plans(), roundsIn)
		l.batch.Leap(leaps)
		if l.tail != nil && !leaps && bits.OnesCount32(uint32(busy)) <= tailFights {
			settled, err := l.handOver(ctx, busy, first, rounds)
			if err != nil {
				return err
			}
			busy = l.drop(busy, settled)
		}
	}
	return nil
}

func (l *laneSweep) drop(busy, done lanes.Set) lanes.Set {
	for lane := range done.Lanes {
		l.batch.Drop(lane)
	}
	return busy &^ done
}

// lost returns lanes that need not go on. Lower boosts mostly give out first, so
// only now and then does it look past one that has not.
func (l *laneSweep) lost(busy lanes.Set, first, rounds int64) (lost lanes.Set) {
	thorough, looking := rounds%(16*roundsPerLook) == 0, true
	for lane := range busy.Lanes {
		boost := first + int64(lane)
		if !looking && l.Wants(boost) || boost == 0 {
			continue
		}
		l.batch.Count(lane, l.units)
		if l.givesUp(boost, l.units) {
			lost |= 1 << lane
		} else {
			looking = thorough
		}
	}
	return lost
}

// handOver finishes on keys the fights that it can take, and returns their lanes.
func (l *laneSweep) handOver(ctx context.Context, busy lanes.Set, first, rounds int64) (settled lanes.Set, err error) {
	for lane := range busy.Lanes {
		l.batch.Count(lane, l.units)
		if l.tail.settle(ctx, l.Sweep, first+int64(lane), l.units, rounds+l.batch.Skipped(lane)) == nil {
			settled |= 1 << lane
		}
	}
	return settled, ctx.Err()
}
