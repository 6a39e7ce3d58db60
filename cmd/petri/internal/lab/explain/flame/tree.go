package flame

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
)

// A bar is a kind of box: a function, a phase of its assembly, or one of its lines.
type bar struct {
	name string
	kind Kind
	// line is set for a source line. Phases and lines stand in the order of the source.
	line  *Place
	order int
}

// A tower is a stack as it is drawn, with its cost on each side.
type tower struct {
	bars []int32
	sides
}

// A drawing is the towers of a study, in the order in which they stand.
type drawing struct {
	bars   []bar
	towers []tower
}

// draw ends each stack with a source line, so that a tight loop is more than one
// bar. The user's last line before a library gets one too, since it pays for the call.
func (s Study) draw() drawing {
	var d drawing
	byName := map[string]int32{}
	number := func(b bar, key string) int32 {
		if _, known := byName[key]; !known {
			byName[key] = int32(len(d.bars))
			d.bars = append(d.bars, b)
		}
		return byName[key]
	}
	// ofFrame has a frame's function, and then any phase and line.
	ofFrame := map[*Frame][]int32{}
	for _, p := range s.profiles() {
		for _, stack := range p.Stacks {
			t := tower{bars: make([]int32, 0, len(stack.Frames)+2), sides: sides{new: stack.Cost, newSamples: stack.Samples}}
			if p != s.New {
				t.sides = sides{old: stack.Cost, oldSamples: stack.Samples}
			}
			payer := stack.ownIndex()
			for i, f := range stack.Frames {
				if ofFrame[f] == nil {
					ofFrame[f] = []int32{number(bar{name: f.Function, kind: f.Kind}, f.Function)}
					if f.phase != "" {
						phase := number(bar{name: f.phase, kind: f.Kind, order: f.Line}, "\x00"+f.Function+f.phase)
						d.bars[phase].order = min(d.bars[phase].order, f.Line)
						ofFrame[f] = append(ofFrame[f], phase)
					}
					if f.Line > 0 {
						ofFrame[f] = append(ofFrame[f], number(bar{f.short(), f.Kind, &f.Place, f.Line}, "\x01"+f.long()))
					}
				}
				if i == payer || i == len(stack.Frames)-1 {
					t.bars = append(t.bars, ofFrame[f]...)
				} else {
					t.bars = append(t.bars, ofFrame[f][0])
				}
			}
			d.towers = append(d.towers, t)
		}
	}
	slices.SortFunc(d.towers, func(a, b tower) int { return slices.CompareFunc(a.bars, b.bars, d.compare) })
	return d
}

func (d drawing) compare(i, j int32) int {
	if i == j {
		return 0
	}
	return cmp.Or(cmp.Compare(d.bars[i].order, d.bars[j].order), cmp.Compare(d.bars[i].name, d.bars[j].name), cmp.Compare(i, j))
}

// A box is a bar's place, in fractions of the whole width. In a difference it is as
// wide as its two costs together, so that code which only one side runs is still seen.
type box struct {
	bar
	sides
	x, share float64
	depth    int
}

func sum(towers []tower) (s sides) {
	for _, t := range towers {
		s = sides{s.old + t.old, s.new + t.new, s.oldSamples + t.oldSamples, s.newSamples + t.newSamples}
	}
	return s
}

// layOut returns the boxes in depth-first order, and how many rows they fill.
func (d drawing) layOut() (boxes []box, rows int) {
	const narrowest, deepest = 0.0002, 500
	whole := 0.0
	var place func(b box, towers []tower) (share float64)
	place = func(b box, towers []tower) float64 {
		b.sides = sum(towers)
		whole = max(whole, b.new+b.old)
		b.share = (b.new + b.old) / whole
		if !(b.share >= narrowest) || b.depth > deepest { // or there are no samples
			return b.share
		}
		boxes = append(boxes, b)
		rows = max(rows, b.depth+1)
		for len(towers) > 0 && len(towers[0].bars) == b.depth {
			towers = towers[1:]
		}
		for x := b.x; len(towers) > 0; {
			next := towers[0].bars[b.depth]
			count := 1
			for count < len(towers) && towers[count].bars[b.depth] == next {
				count++
			}
			x += place(box{bar: d.bars[next], x: x, depth: b.depth + 1}, towers[:count])
			towers = towers[count:]
		}
		return b.share
	}
	place(box{bar: bar{name: "all", kind: Runtime}}, d.towers)
	return boxes, rows
}

// writeFolded writes the text that other flame graph tools read. In a difference,
// each line has the old cost first.
func (d drawing) writeFolded(file io.Writer, difference bool) error {
	// A benchmark's line may cost a fraction of a nanosecond.
	digits := 0
	if sum(d.towers).new < 1000 {
		digits = 3
	}
	w := bufio.NewWriter(file)
	for towers := d.towers; len(towers) > 0; {
		count := 1
		for count < len(towers) && slices.Equal(towers[count].bars, towers[0].bars) {
			count++
		}
		for i, number := range towers[0].bars {
			if i > 0 {
				w.WriteByte(';')
			}
			w.WriteString(d.bars[number].name)
		}
		total := sum(towers[:count])
		if difference {
			fmt.Fprintf(w, " %.*f", digits, total.old)
		}
		fmt.Fprintf(w, " %.*f\n", digits, total.new)
		towers = towers[count:]
	}
	return w.Flush()
}
