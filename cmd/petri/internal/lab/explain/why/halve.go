package why

// The cause of a loss is the least of a change whose undoing gives most of that loss back. It is found by halving, as in
// delta debugging. The parts come in order of suspicion, and a half is one of suspicion, not of their number:
//
//	a b c d e f     undo a b: nothing comes back
//	    c d e f     undo c: it all comes back
//
// That trusts one part to be the cause. If the last one left is not, several are, and each half is searched
// with the other undone. At the end all the rest is undone at once. If that too gives the loss back, the loss needs
// two edits together, and the second is among the rest.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/source/change"
)

// most is the share of a loss that a cause has to account for.
const most = 0.7

// A trial is what came of undoing some parts.
type trial struct {
	// undone has those too without which they did not build. It is nil if nothing helped.
	undone []*change.Hunk
	// share is how much of the loss came back.
	share float64
	// broken is set if the build did not do its job, which says nothing of whether the cause was among the parts.
	broken bool
}

// A halving is one search.
type halving struct {
	// parts start with the likeliest.
	parts     []*change.Hunk
	suspicion map[*change.Hunk]float64
	// try remembers its results. It fails only when the search has to end.
	try func(ctx context.Context, parts []*change.Hunk) (trial, error)
	// left are the parts among which the cause is thought to lie so far.
	left []*change.Hunk
}

// A cause is some parts, each with what its own undoing gives.
type cause struct {
	members []trial
	// share is that of all together.
	share float64
	// either is set if undoing any one member is enough, since the loss needs them all.
	either bool
}

func (h *halving) split(parts []*change.Hunk) (likelier, rest []*change.Hunk) {
	total, sum, at := 0.0, 0.0, 0
	for _, p := range parts {
		total += h.suspicion[p]
	}
	for ; at < len(parts)-1 && (at == 0 || sum+h.suspicion[parts[at]]/2 < total/2); at++ {
		sum += h.suspicion[parts[at]]
	}
	return parts[:at:at], parts[at:]
}

// find returns no members if the experiments show none.
func (h *halving) find(ctx context.Context) (c cause, err error) {
	found, err := h.findAmong(ctx, h.parts)
	if err != nil || found == nil {
		return c, err
	}
	together, err := h.try(ctx, found)
	if err != nil {
		return c, err
	}
	if sound := h.withoutBroken(ctx, found); len(sound) > 0 && len(sound) < len(found) {
		if t, err := h.try(ctx, sound); err == nil && t.share >= most {
			together, found = t, sound
		}
	}
	c.share = together.share
	if len(found) > 1 {
		return h.apportion(ctx, c, found), nil
	}
	first := h.tighten(ctx, together)
	c = cause{members: []trial{first}, share: first.share}
	if second, ok := h.findPartner(ctx, first); ok {
		c.members = append(c.members, second)
		c.either = true
	}
	return c, nil
}

// withoutBroken drops the parts that cannot be undone alone. Two that only work together get into a cause side by side, guilty or not.
func (h *halving) withoutBroken(ctx context.Context, parts []*change.Hunk) []*change.Hunk {
	return slices.DeleteFunc(slices.Clone(parts), func(p *change.Hunk) bool {
		t, _ := h.try(ctx, []*change.Hunk{p})
		return t.broken
	})
}

func (h *halving) findAmong(ctx context.Context, parts []*change.Hunk) ([]*change.Hunk, error) {
	const mostMembers = 8
	h.left = parts
	for len(h.left) > 1 {
		likelier, rest := h.split(h.left)
		t, err := h.try(ctx, likelier)
		if err != nil {
			return nil, err
		}
		if t.share > 1-most && t.share < most { // the halves share it
			break
		}
		h.left = rest
		if t.share >= most {
			h.left = likelier
		}
	}
	t, err := h.try(ctx, h.left)
	if err != nil {
		return nil, err
	}
	if t.share < most {
		h.left = parts
	}
	found, err := h.least(ctx, nil, h.left)
	if err == nil {
		t, err = h.try(ctx, found)
	}
	if err != nil || t.share < most || len(found) > mostMembers {
		return nil, err
	}
	return found, nil
}

// least returns the fewest of some parts that are enough, beside others that are held undone. All of them together are.
func (h *halving) least(ctx context.Context, held, parts []*change.Hunk) ([]*change.Hunk, error) {
	if len(parts) == 1 {
		return parts, nil
	}
	likelier, rest := h.split(parts)
	for _, half := range [][]*change.Hunk{likelier, rest} {
		t, err := h.try(ctx, slices.Concat(held, half))
		if err != nil {
			return nil, err
		}
		if t.share >= most {
			return h.least(ctx, held, half)
		}
	}
	first, err := h.least(ctx, slices.Concat(held, rest), likelier)
	if err != nil {
		return nil, err
	}
	second, err := h.least(ctx, slices.Concat(held, first), rest)
	return slices.Concat(first, second), err
}

// apportion tries each of some parts that share a loss, for as long as time lasts. The greatest share comes first.
func (h *halving) apportion(ctx context.Context, c cause, parts []*change.Hunk) cause {
	for _, p := range parts {
		t, err := h.try(ctx, []*change.Hunk{p})
		if err != nil || t.undone == nil {
			t = trial{undone: []*change.Hunk{p}, share: math.NaN()}
		}
		c.members = append(c.members, t)
	}
	slices.SortStableFunc(c.members, func(a, b trial) int { return cmp.Compare(b.share, a.share) })
	return c
}

// tighten is for a part that was undone with others. One of those may be the cause, and build without it.
func (h *halving) tighten(ctx context.Context, t trial) trial {
	const mostTries = 4
	tries := 0
	for _, p := range h.parts {
		if p.Kind == change.Support || !slices.Contains(t.undone[1:], p) || tries == mostTries {
			continue
		}
		tries++
		own, err := h.try(ctx, []*change.Hunk{p})
		if err == nil && own.share >= most && len(own.undone) < len(t.undone) {
			t = own
		}
	}
	return t
}

// findPartner looks for another part whose undoing gives the same loss back.
func (h *halving) findPartner(ctx context.Context, first trial) (second trial, ok bool) {
	rest := slices.DeleteFunc(slices.Clone(h.parts), func(p *change.Hunk) bool {
		return p.Kind == change.Support || slices.Contains(first.undone, p)
	})
	takesFirst := func(t trial) bool { return slices.Contains(t.undone, first.undone[0]) }
	if len(rest) == 0 {
		return second, false
	}
	if all, err := h.try(ctx, rest); err != nil || all.share < most || takesFirst(all) {
		return second, false
	}
	found, err := h.findAmong(ctx, rest)
	if err != nil || len(found) != 1 {
		return second, false
	}
	second, err = h.try(ctx, found)
	return second, err == nil && !takesFirst(second)
}
