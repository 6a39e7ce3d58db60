// The heap engine never compares all pairs, so a round costs n log n.
//
// An attacker wants the strongest free enemy that is weak to it, or failing
// that the strongest that is not immune. So ranking each army once gives both
// the order in which it chooses and the order in which it is chosen. A heap does
// that ranking, but any sort would: the gain is in what follows. Each attack type
// gets a queue of the ranks that are weak to it:
//
//	ranking        0 1 2 3 4 5 6      strongest first
//	weak to fire     1     4   6      take from the front until one is free
//	weak to cold   0       4
//
// For plain damage, each attack type keeps its place in the ranking, and all
// share links that jump over taken targets. An immune group is passed once per
// type, so the cost follows the number of traits, not types times groups.

package combat

import "context"

type heapEngine struct{}

func (heapEngine) Name() string { return "heap" }
func (heapEngine) Idea() string {
	return "ranks each army once, and takes targets from queues: n log n a round"
}
func (heapEngine) BuildsOn() string { return sortEngine{}.Name() }

func (e heapEngine) Run(ctx context.Context, f Fight) (Outcome, error) { return runFight(ctx, e, f) }

func (heapEngine) newArena(r *roster) (arena, error) { return newHeapFight(r), nil }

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
	*h = (*h)[:last]
	if last > 0 {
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
	weakTo   [][]int // ranks, per attack type
	head     []int   // of each of those queues
	place    []int   // in the ranking, per attack type
	nextFree []int   // per rank; a free rank points at itself
}

func newHeapFight(r *roster) *heapFight {
	n, kinds := len(r.groups), max(r.kinds[immune], r.kinds[infection])
	return &heapFight{
		roster: r,
		units:  make([]int64, n), damage: make([]int64, n), targets: make([]int, n), factors: make([]int64, n),
		weakTo: make([][]int, kinds), head: make([]int, kinds),
		place: make([]int, kinds), nextFree: make([]int, n),
	}
}

func (h *heapFight) start(units []int64, boost int64) error {
	copy(h.units, units)
	for i := range h.groups {
		h.damage[i] = h.groups[i].boostedDamage(boost)
	}
	return nil
}

func (h *heapFight) count(units []int64) { copy(units, h.units) }

func (h *heapFight) advance(rounds int64) (done int64) {
	for ; done < rounds && h.plan(); done++ {
		var deaths int64
		for attacker := range h.groups {
			deaths += h.strike(attacker)
		}
		if deaths == 0 {
			break
		}
	}
	return done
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
		h.weakTo[kind], h.head[kind], h.place[kind] = h.weakTo[kind][:0], 0, 0
	}
	for rank, defender := range defenders {
		h.nextFree[rank] = rank
		for _, kind := range h.groups[defender].weakTo {
			h.weakTo[kind] = append(h.weakTo[kind], rank)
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
	for _, rank := range h.weakTo[kind][h.head[kind]:] {
		h.head[kind]++
		if h.nextFree[rank] == rank {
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
