package flame

import (
	"cmp"
	"slices"
)

// A node is a frame of the graph. In a difference it is as wide as its two costs
// together, so that code which only one side runs is still seen.
type node struct {
	name string
	kind Kind
	// line is set for a tip, which is a source line of its parent.
	line     *Place
	new, old float64
	children map[string]*node
}

func (n *node) width() float64 { return n.new + n.old }

func (s Study) tree() *node {
	root := &node{name: "all", kind: Runtime, children: map[string]*node{}}
	for _, p := range s.profiles() {
		for _, stack := range p.Stacks {
			path := []*node{root}
			for depth, name := range stack.names() {
				parent := path[depth]
				if parent.children[name] == nil {
					frame := &stack.Frames[min(depth, len(stack.Frames)-1)]
					parent.children[name] = &node{name: name, kind: frame.Kind, children: map[string]*node{}}
					if depth == len(stack.Frames) {
						parent.children[name].line = &frame.Place
					}
				}
				path = append(path, parent.children[name])
			}
			for _, n := range path {
				if p == s.New {
					n.new += stack.Cost
				} else {
					n.old += stack.Cost
				}
			}
		}
	}
	return root
}

// A box is a node's place, in fractions of the whole width.
type box struct {
	*node
	x, share float64
	depth    int
}

// layOut returns the boxes in depth-first order, and how many rows they fill.
func layOut(root *node) (boxes []box, rows int) {
	const narrowest = 0.0002
	var place func(n *node, x float64, depth int)
	place = func(n *node, x float64, depth int) {
		share := n.width() / root.width()
		if !(share >= narrowest) { // or there are no samples
			return
		}
		boxes, rows = append(boxes, box{n, x, share, depth}), max(rows, depth+1)
		var children []*node
		for _, child := range n.children {
			children = append(children, child)
		}
		slices.SortFunc(children, func(a, b *node) int {
			return cmp.Or(cmp.Compare(a.lineNumber(), b.lineNumber()), cmp.Compare(a.name, b.name))
		})
		for _, child := range children {
			place(child, x, depth+1)
			x += child.width() / root.width()
		}
	}
	place(root, 0, 0)
	return boxes, rows
}

func (n *node) lineNumber() int {
	if n.line == nil {
		return 0
	}
	return n.line.Line
}
