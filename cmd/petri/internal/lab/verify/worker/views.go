package worker

import (
	"reflect"
	"slices"
)

// A result may be a view of something older, as a parser's tree is of its buffer. Once a call
// on the older thing has changed it, the view is stale. If that happens on the old side,
// the library never promised what the view holds from then on.

// noteViews follows a step, which has made the slots from fresh on.
func (m *machine) noteViews(o *Outcome, fresh int) {
	o.GivenStale = slices.ContainsFunc(m.touched, func(s *slot) bool { return s.stale })
	for i, s := range m.slots {
		before := s.shown
		s.shown = m.observer.show(s.value.Addr().Interface())
		if i >= fresh || s.shown == before || slices.ContainsFunc(m.touched, s.isSame) {
			continue
		}
		s.stale = s.stale || slices.ContainsFunc(m.touched, func(given *slot) bool { return slices.Index(m.slots, given) < i })
	}
}

// isSame also holds for a pointer that a method has returned for chaining.
func (s *slot) isSame(other *slot) bool {
	address := func(v reflect.Value) uintptr {
		if v.Kind() == reflect.Pointer {
			return v.Pointer()
		}
		return v.Addr().Pointer()
	}
	return address(s.value) == address(other.value)
}
