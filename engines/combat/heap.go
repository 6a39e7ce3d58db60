// The heap engine never compares all pairs, so a round costs n log n.
//
// An attacker wants the strongest free enemy that is weak to it, or failing
// that the strongest that is not immune. So one heap ranks each army, which
// gives both the order in which it chooses and the order in which it is chosen.
// Then each attack type gets a heap of the ranks that are weak to it:
//
//	ranking        0 1 2 3 4 5 6      strongest first
//	weak to fire     1     4   6      pop until one is free
//	weak to cold   0       4
//
// For plain damage, each attack type keeps its place in the ranking, and all
// share links that jump over taken targets. An immune group is passed once per
// type, so the cost follows the number of traits, not types times groups.

package combat

import (
	"context"

	"example.com/petri/engines"
)

type heapEngine struct{}

func (heapEngine) Name() string { return "heap" }
func (heapEngine) Idea() string {
	return "heaps for the choosing order and for targets: n log n a round"
}

func (heapEngine) Run(ctx context.Context, f Fight) (Outcome, error) {
	if err := f.Validate(); err != nil {
		return Outcome{}, err
	}
	h := newHeapFight(newRoster(f.Armies))
	h.reset(f.Boost)
	rounds, ending := int64(0), Undecided
	for ; (f.MaxRounds <= 0 || rounds < f.MaxRounds) && h.plan(); rounds++ {
		if err := engines.Checkpoint(ctx, 1); err != nil {
			return Outcome{}, err
		}
		var deaths int64
		for attacker := range h.groups {
			deaths += h.strike(attacker)
		}
		if deaths == 0 {
			ending = Stalemate
			break
		}
	}
	return h.outcome(func(group int) int64 { return h.units[group] }, rounds, ending), nil
}

// A heapItem comes out first if its key is larger or, on a tie, its index less.
type heapItem struct {
	key   int64
	index int
}

func (a heapItem) before(b heapItem) bool {
	return a.key > b.key || a.key == b.key && a.index < b.index
}

// A binaryHeap is not container/heap, whose interface calls would cost more
// than the comparisons.
type binaryHeap []heapItem

func (h binaryHeap) heapify() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i, h[i])
	}
}

func (h binaryHeap) sink(hole int, item heapItem) {
	for child := 2*hole + 1; child < len(h); hole, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(item) {
			break
		}
		h[hole] = h[child]
	}
	h[hole] = item
}

func (h *binaryHeap) pop() (index int) {
	index, last := (*h)[0].index, len(*h)-1
	item := (*h)[last]
	if *h = (*h)[:last]; last > 0 {
		h.sink(0, item)
	}
	return index
}

const noTarget = -1

type heapFight struct {
	*roster
	units, damage []int64
	targets       []int
	factors       []int64
	ranking       [2][]int // living groups, strongest first

	// Scratch space for one round.
	byPower  [2]binaryHeap
	weakTo   []binaryHeap // ranks, per attack type
	place    []int        // in the ranking, per attack type
	nextFree []int        // per rank; a free rank points at itself
}

func newHeapFight(r *roster) *heapFight {
	n, kinds := len(r.groups), max(r.kinds[immune], r.kinds[infection])
	return &heapFight{
		roster: r,
		units:  make([]int64, n), damage: make([]int64, n), targets: make([]int, n), factors: make([]int64, n),
		weakTo: make([]binaryHeap, kinds), place: make([]int, kinds), nextFree: make([]int, n),
	}
}

func (h *heapFight) reset(boost int64) {
	for i := range h.groups {
		h.units[i], h.damage[i] = h.groups[i].units, h.groups[i].boostedDamage(boost)
	}
}

func (h *heapFight) power(group int) int64 { return h.units[group] * h.damage[group] }

// plan chooses every target, and reports whether both armies still stand.
func (h *heapFight) plan() bool {
	for i := range h.groups {
		h.targets[i] = noTarget
		if s := h.groups[i].side; h.units[i] > 0 {
			h.byPower[s] = append(h.byPower[s], heapItem{h.power(i), i})
		}
	}
	for s := range h.byPower {
		h.byPower[s].heapify()
		h.ranking[s] = h.ranking[s][:0]
		for len(h.byPower[s]) > 0 {
			h.ranking[s] = append(h.ranking[s], h.byPower[s].pop())
		}
	}
	h.choose(immune)
	h.choose(infection)
	return len(h.ranking[immune]) > 0 && len(h.ranking[infection]) > 0
}

func (h *heapFight) choose(s side) {
	defenders := h.ranking[s.enemy()]
	for kind := range h.kinds[s] {
		h.weakTo[kind], h.place[kind] = h.weakTo[kind][:0], 0
	}
	for rank, defender := range defenders {
		h.nextFree[rank] = rank
		for _, kind := range h.groups[defender].weakTo {
			h.weakTo[kind] = append(h.weakTo[kind], heapItem{index: rank}) // in order, so already a heap
		}
	}
	h.nextFree[len(defenders)] = len(defenders)

	for _, attacker := range h.ranking[s] {
		if h.damage[attacker] == 0 {
			continue
		}
		if rank, factor := h.bestTarget(h.groups[attacker].kind, defenders); rank < len(defenders) {
			h.targets[attacker], h.factors[attacker] = defenders[rank], factor
			h.nextFree[rank] = rank + 1
		}
	}
}

// bestTarget returns len(defenders) if the attack can damage no free group.
func (h *heapFight) bestTarget(kind int, defenders []int) (rank int, factor int64) {
	for weak := &h.weakTo[kind]; len(*weak) > 0; {
		if rank := weak.pop(); h.nextFree[rank] == rank {
			return rank, 2
		}
	}
	rank = h.firstFree(h.place[kind])
	for rank < len(defenders) && h.groups[defenders[rank]].factor(kind) == 0 {
		rank = h.firstFree(rank + 1)
	}
	h.place[kind] = rank
	return rank, 1
}

// firstFree follows the links from a rank, and halves the path as it goes.
func (h *heapFight) firstFree(rank int) int {
	for next := h.nextFree; next[rank] != rank; rank = next[rank] {
		next[rank] = next[next[rank]]
	}
	return rank
}

// strike carries out one group's attack and returns the units that it killed.
func (h *heapFight) strike(attacker int) int64 {
	defender := h.targets[attacker]
	if defender == noTarget {
		return 0
	}
	killed := min(h.factors[attacker]*h.power(attacker)/h.groups[defender].hitPoints, h.units[defender])
	h.units[defender] -= killed
	return killed
}
