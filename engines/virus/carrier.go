package virus

import "strings"

type carrier struct {
	at      Point
	heading Heading
}

var forward = [4]Point{Up: {0, -1}, Right: {1, 0}, Down: {0, 1}, Left: {-1, 0}}

func (p Point) plus(q Point) Point  { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) times(n int64) Point { return Point{p.X * n, p.Y * n} }

// move turns the carrier and takes it one node forward.
func (c *carrier) move(turn Heading) {
	c.heading = (c.heading + turn) % 4
	c.at = c.at.plus(forward[c.heading])
}

// A transition is what a burst does on a node of one state.
type transition struct {
	turn       Heading // quarter turns to the right
	next       State
	infections uint8 // 0 or 1, so that counting needs no branch
	marks      int8  // the change in the number of marked nodes
}

// transitions has room for any State, so that indexing needs no bounds check.
type transitions [256]transition

func (t *transitions) compile(rule Rule) {
	for state, letter := range []byte(rule) {
		t[state] = transition{turn: Heading(strings.IndexByte("NRUL", letter)), next: State((state + 1) % len(rule))}
	}
	t[rule.Infected()-1].infections = 1
	t[0].marks, t[len(rule)-1].marks = 1, -1
}
