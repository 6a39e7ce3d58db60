package combat

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/petri/engines/internal/text"
)

// Recognize reports whether a file holds armies, whole or damaged.
func Recognize(data []byte) bool {
	file, err := text.Decode(data)
	if err != nil {
		return false
	}
	for t := firstToken(file); t.word != ""; t = t.next() {
		if army, after, ok := t.heading(); ok && (army == immune || after.next().isUnits()) || t.showsGroup() {
			return true
		}
	}
	return false
}

// Parse reads armies as people save them. Text above and below them is
// skipped, and notes say so. Errors and notes begin with their line number.
func Parse(data []byte) (armies Armies, notes []string, err error) {
	file, err := text.Decode(data)
	if err != nil {
		return Armies{}, nil, err
	}
	first, found := locateArmies(firstToken(file))
	if !found {
		return Armies{}, nil, text.NoContent(file, `army: a heading such as "Immune System:" with groups below it`)
	}
	p := parser{at: first}
	const usual = 10
	p.groups = [2][]Group{make([]Group, 0, usual), make([]Group, 0, usual)}
	p.armies()
	if p.err != nil {
		return Armies{}, nil, p.err
	}
	return Armies{p.groups[immune], p.groups[infection]}, text.Skipped(file, first.start(), p.at.start(), "armies"), nil
}

// locateArmies returns the last heading before the first sign of a group, or
// that sign itself if no heading precedes it.
func locateArmies(t token) (first token, found bool) {
	for ; t.word != ""; t = t.next() {
		if _, after, ok := t.heading(); ok {
			first, found = t, true
			if after.showsGroup() || after.next().isUnits() {
				break
			}
		}
		if t.showsGroup() {
			if !found {
				return t, true
			}
			break
		}
	}
	return first, found
}

// A parser keeps its first error and then does nothing, so that the grammar
// reads straight through.
type parser struct {
	at             token
	lastLine       int // of the token before at
	groupStart     int // where the first token of the current group ends
	groups         [2][]Group
	initiativeLine byInitiative
	err            error
}

func (p *parser) advance() {
	p.lastLine = p.at.line
	p.at.step()
}

func (p *parser) fail(line int, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
}

func (p *parser) unexpected(wanted string) {
	if _, _, heading := p.at.heading(); p.at.end != p.groupStart && p.at.opensLine && (heading || p.at.next().isUnits()) {
		p.fail(p.lastLine, "the group breaks off: expected %s", wanted)
	}
	p.fail(p.at.line, "expected %s, found %s", wanted, p.at.describe())
}

func (p *parser) armies() {
	var headed [2]bool
	army, after, ok := p.at.heading()
	if !ok {
		p.fail(p.at.line, `a group comes before any heading: expected "Immune System:" or "Infection:" above it`)
	}
	for ; ok && p.err == nil; army, after, ok = p.at.heading() {
		if len(p.groups[army.enemy()]) > 0 && headed[army] && !p.groupsFollow() {
			break // a remark below, such as "Infection: 5216"
		}
		if headed[army] {
			p.fail(p.at.line, "a second %s heading", army)
		}
		headed[army], p.lastLine, p.at = true, p.at.line, after
		for p.err == nil && p.at.hasDigit() && (p.at.next().isUnits() || p.groupsFollow()) {
			p.group(army)
		}
	}
	if p.at.word != "" && (!p.at.opensLine || p.groupsFollow()) {
		p.fail(p.at.line, `expected a group ("18 units each with ...") or a heading, found %s`, p.at.describe())
	}
	for s, groups := range p.groups {
		if len(groups) == 0 {
			p.fail(p.at.line, `the %[1]s army is missing: expected "%[1]s:" with at least one group`, side(s))
		}
	}
}

// groupsFollow tells damage within the armies from a remark below them.
func (p *parser) groupsFollow() bool {
	for t := p.at; t.word != ""; t = t.next() {
		if t.showsGroup() {
			return true
		}
	}
	return false
}

func (p *parser) group(army side) {
	line := p.at.line
	p.groupStart = p.at.end
	var g Group
	g.Units = p.number("units")
	if !p.at.isUnits() {
		p.unexpected(`"units"`)
	}
	p.advance()
	p.expect("each", "with")
	g.HitPoints = p.number("hit points")
	p.expect("hit")
	if !p.accept("point") {
		p.expect("points")
	}
	if p.accept("(") {
		p.traits(&g)
	}
	p.expect("with", "an", "attack", "that", "does")
	g.Damage = p.number("damage")
	g.AttackType = p.attackType()
	p.expect("damage", "at", "initiative")
	g.Initiative = p.number("initiative")

	if err := g.validate(); err != nil {
		p.fail(line, "%v", err)
	}
	if other := p.initiativeLine.get(g.Initiative); other > 0 {
		p.fail(p.lastLine, "initiative %d is already that of the group on line %d", g.Initiative, other)
	}
	if len(p.groups[army]) == MaxGroups {
		p.fail(line, "the %s army is over the limit of %d groups", army, MaxGroups)
	}
	p.initiativeLine.set(g.Initiative, p.lastLine)
	p.groups[army] = append(p.groups[army], g)
}

// traits reads up to and including the closing parenthesis.
func (p *parser) traits(g *Group) {
	var list *[]string
	for more := !p.at.is(")"); more && p.err == nil; {
		if weak := p.at.is("weak"); (weak || p.at.is("immune")) && p.at.next().is("to") {
			list = &g.ImmuneTo
			if weak {
				list = &g.WeakTo
			}
			p.advance()
			p.advance()
		} else if list == nil {
			p.unexpected(`"weak to" or "immune to"`)
			return
		}
		*list = append(*list, p.attackType())
		more = p.accept(",")
		if !more && p.accept(";") {
			more, list = !p.at.is(")"), nil
		}
	}
	p.expect(")")
}

func (p *parser) accept(word string) bool {
	if !p.at.is(word) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(words ...string) {
	for _, word := range words {
		if p.err == nil && !p.accept(word) {
			p.unexpected(strconv.Quote(word))
		}
	}
}

func (p *parser) attackType() string {
	if !p.at.isWord() {
		p.unexpected("an attack type")
	}
	defer p.advance()
	return strings.ToLower(p.at.word)
}

func (p *parser) number(what string) int64 {
	n, err := strconv.ParseInt(p.at.word, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		p.unexpected("a whole number for the " + what)
	case n < 0:
		p.fail(p.at.line, "%s %s is negative", what, p.at.describe())
	case n > MaxValue:
		p.fail(p.at.line, "%s %s is over the limit of 10^9", what, p.at.describe())
	case p.at.end != p.groupStart && p.at.opensLine && p.at.next().isUnits() && p.at.next().next().is("each"):
		p.unexpected("a whole number for the " + what) // this one starts the next group
	}
	p.advance()
	return n
}
