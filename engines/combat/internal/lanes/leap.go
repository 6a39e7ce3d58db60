package lanes

// Lanes leap along a stretch of rounds that are alike, just as in package fused, whose leap.go has the idea and its proof.

import "math"

// LongestStride keeps a call's skips within 16 bits.
const LongestStride = 255

// Leap says whether lanes try to skip rounds from now on. That makes each round about a third dearer.
func (b *Batch) Leap(on bool) {
	if b.leaping = on; !on { // the losses that a stride goes by will be out of date
		b.strides = row{}
	}
}

// Skipped is how many more rounds a lane has had since Start than Run has counted.
func (b *Batch) Skipped(lane int) int64 { return b.skipped[lane%Count] }

// Plans counts the rounds in which some lane's ranking has changed, since it was last called.
// The portable round does not count them, and so leaps whenever it may.
func (b *Batch) Plans() (plans int64) {
	plans, b.plans = b.plans, 0
	return plans
}

func (b *Batch) addSkips() {
	for lane, skips := range b.skips {
		b.skipped[lane] += int64(skips)
	}
	b.skips = [Count]int16{}
}

func (f *field) slots(yield func(*slot) bool) {
	for side := range f.armies {
		for i := range f.armies[side].size {
			if !yield(&f.armies[side].slots[i]) {
				return
			}
		}
	}
}

// stride takes a lane's losses away so many times, without fighting.
func (f *field) stride(lane int) {
	f.overflow[lane] = 0
	for s := range f.slots {
		lost := int(s.losses[lane]) * int(f.strides[lane])
		f.overflow[lane] |= uint16(lost >> 16)
		s.before[lane] = s.units[lane]
		s.units[lane] -= min(s.units[lane], uint16(lost&math.MaxUint16))
		s.moved[lane] = s.units[lane]
	}
}

// checkStride keeps a lane's stride if the round after it was like the last ordinary one, and else goes back.
// It reports whether the fight goes on.
func (f *field) checkStride(lane int, deaths bool) bool {
	stride, alike := f.strides[lane], f.overflow[lane] == 0
	for s := range f.slots {
		lost := s.moved[lane] - s.units[lane]
		alike = alike && lost == s.losses[lane] && s.bid[lane] == s.steady[lane]
		if stride == 0 {
			s.losses[lane], s.steady[lane] = lost, s.bid[lane]
		}
	}
	f.strides[lane] = stride / 2
	if alike && deaths {
		f.strides[lane] = min(2*stride+1, LongestStride)
	}
	if alike || stride == 0 {
		f.skips[lane] += int16(stride)
		return deaths
	}
	for s := range f.slots {
		s.units[lane] = s.before[lane]
	}
	f.skips[lane]--
	return true
}
