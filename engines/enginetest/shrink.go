package enginetest

import (
	"iter"
	"slices"
	"strings"

	"example.com/petri/engines/combat"
	"example.com/petri/engines/virus"
)

// ShrinkMap returns a small map on which fails still holds. It crops evenly, so
// a start in the middle stays there.
func ShrinkMap(m virus.Map, fails func(virus.Map) bool) virus.Map {
	return shrink(m, smallerMaps, fails)
}

// ShrinkArmies returns small valid armies on which fails still holds.
func ShrinkArmies(a combat.Armies, fails func(combat.Armies) bool) combat.Armies {
	return shrink(a, smallerArmies, fails)
}

// shrink takes smaller problems that still fail until there is none. After a
// success it goes on from the same place in the list, not from the top, which
// saves trying the same hopeless cuts again and again.
func shrink[P any](p P, smaller func(P) iter.Seq[P], fails func(P) bool) P {
	for resume := 0; ; {
		place, found := 0, false
		for candidate := range smaller(p) {
			if place >= resume && fails(candidate) {
				p, found = candidate, true
				break
			}
			place++
		}
		switch {
		case found:
			resume = place
		case resume > 0:
			resume = 0
		default:
			return p
		}
	}
}

// below yields numbers from least up toward n, in halving steps.
func below(n, least int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for step := n - least; step > 0 && yield(n-step); step /= 2 {
		}
	}
}

func smallerMaps(m virus.Map) iter.Seq[virus.Map] {
	return func(yield func(virus.Map) bool) {
		width, height := len(m.Rows[0]), len(m.Rows)
		across, down := max(m.StartColumn, width-1-m.StartColumn), max(m.StartRow, height-1-m.StartRow)
		for reach := range below(int64(max(across, down)), 0) {
			if !yield(crop(m, int(reach), int(reach))) {
				return
			}
		}
		if across > 0 && !yield(crop(m, across-1, down)) || down > 0 && !yield(crop(m, across, down-1)) {
			return
		}
		withRow := func(y int, row string) virus.Map {
			changed := m
			changed.Rows = slices.Clone(m.Rows)
			changed.Rows[y] = row
			return changed
		}
		clean := strings.Repeat(".", width)
		for y, row := range m.Rows {
			if row != clean && !yield(withRow(y, clean)) {
				return
			}
		}
		for y, row := range m.Rows {
			for x := range width {
				if row[x] != '.' && !yield(withRow(y, row[:x]+"."+row[x+1:])) {
					return
				}
			}
		}
	}
}

// crop keeps the nodes within so many columns and rows of the start.
func crop(m virus.Map, across, down int) virus.Map {
	left, top := max(m.StartColumn-across, 0), max(m.StartRow-down, 0)
	cropped := virus.Map{StartColumn: m.StartColumn - left, StartRow: m.StartRow - top}
	for _, row := range m.Rows[top:min(m.StartRow+down+1, len(m.Rows))] {
		cropped.Rows = append(cropped.Rows, row[left:min(m.StartColumn+across+1, len(row))])
	}
	return cropped
}

func smallerArmies(a combat.Armies) iter.Seq[combat.Armies] {
	return func(yield func(combat.Armies) bool) {
		sides := [2][]combat.Group{a.Immune, a.Infection}
		replace := func(side, from, to int, groups ...combat.Group) bool {
			changed := sides
			changed[side] = slices.Concat(sides[side][:from], groups, sides[side][to:])
			return yield(combat.Armies{Immune: changed[0], Infection: changed[1]})
		}
		for side, army := range sides {
			for size := len(army) / 2; size > 0; size /= 2 {
				for from := 0; from+size <= len(army); from += size {
					if !replace(side, from, from+size) {
						return
					}
				}
			}
		}
		for side, army := range sides {
			for i, g := range army {
				for _, simpler := range simplerGroups(g) {
					if !replace(side, i, i+1, simpler) {
						return
					}
				}
			}
		}
	}
}

func simplerGroups(g combat.Group) (simpler []combat.Group) {
	add := func(change func(*combat.Group)) {
		changed := g
		change(&changed)
		simpler = append(simpler, changed)
	}
	for i := range g.WeakTo {
		add(func(c *combat.Group) { c.WeakTo = slices.Concat(g.WeakTo[:i], g.WeakTo[i+1:]) })
	}
	for i := range g.ImmuneTo {
		add(func(c *combat.Group) { c.ImmuneTo = slices.Concat(g.ImmuneTo[:i], g.ImmuneTo[i+1:]) })
	}
	for n := range below(g.Units, 1) {
		add(func(c *combat.Group) { c.Units = n })
	}
	for n := range below(g.HitPoints, 1) {
		add(func(c *combat.Group) { c.HitPoints = n })
	}
	for n := range below(g.Damage, 1) { // damage 0 would be a different kind of case
		add(func(c *combat.Group) { c.Damage = n })
	}
	return simpler
}
