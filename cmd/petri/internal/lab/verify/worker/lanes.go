package worker

import "sync"

// runLanes is for the race detector. It looks at no value, and the two goroutines share nothing
// of the worker's that is written or locked: either would order their calls, and hide a race.
func (m *machine) runLanes(p Program) Reply {
	r := Reply{Steps: make([]Outcome, len(p))}
	run := func(m *machine, lane uint8) {
		for i, s := range p {
			if s.Lane != lane {
				continue
			}
			results, _ := m.call(s, &r.Steps[i])
			for j := 0; j < len(results) && r.Steps[i].Status == Returned; j++ {
				m.slots = append(m.slots, &slot{id: s.ID + Slot(j), value: addressable(results[j])})
			}
		}
	}
	fork := func(slots []*slot) *machine {
		return &machine{funcs: m.funcs, types: m.types, fields: m.fields, slots: slots[:len(slots):len(slots)], blind: true}
	}
	first := fork(nil)
	run(first, 0)
	var lanes sync.WaitGroup
	for lane := uint8(1); lane <= 2; lane++ {
		lanes.Add(1)
		go func(own *machine, lane uint8) {
			defer lanes.Done()
			run(own, lane)
		}(fork(first.slots), lane)
	}
	lanes.Wait()
	return r
}
