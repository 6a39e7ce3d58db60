package prog

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Random bytes get past no parser. So a text starts as one that the package's tests hold,
// and is edited in ways that tend to keep a document valid: a token is replaced by its like,
// a part is repeated, two documents are spliced.
//
// Limits inside a parser take long documents, in which the parts must often differ. Growing
// numbers each copy of a part, and may end with the part itself again:
//
//	a = 1      becomes      a = 1, a0 = 1, a1 = 1, ... a128 = 1, a = 1

const longestText = 1 << 17

var awkward = []string{
	"0", "1", "9", "-", "+", ".", "e", "E", "_", "a", "f", "g", "z", "A", "F", "G", "Z", "/", ":", "@", "[", "`", "{", "\\", "\"", "'", " ", ",",
	"\n", "\r\n", "\r", "\t", "\v", "\x00", "\x1f", "\x7f", "\x80", "\xff", "é", "世", "\u0301", "\u200d", "😀", "\ufffd", "\u00a0", "\u0085",
	"\u2003", "İ", "ſ", "\\u0041", "\\ud83d", "\\ude00", "\\n",
}

// numeralForms are mostly the plain one.
var numeralForms = []string{"%d", "%d", "%d", "%d", "%d", "%#x", "0%d", "%+d"}

// text is for a parameter of the function that is being called.
func (g *Generator) text() string {
	all, own := g.seeds.texts, g.seeds.byName[g.calling]
	var s string
	switch roll := g.Roll(); {
	case len(g.liked) > 0 && g.Chance(mostly):
		s = Pick(g.Dice, g.liked)
	case len(g.seeds.nearTests) > 0 && g.Chance(nearTestChance):
		g.cursor = Pick(g.Dice, g.seeds.nearTests)
		s = all[g.cursor]
	case roll.Takes(runWeight):
		return strings.Repeat(string([]byte{byte(g.runValue(0xff))}), g.runLength())
	case roll.Takes(nearTextWeight) && len(g.seeds.near.words) > 0:
		s = Pick(g.Dice, g.seeds.near.words)
	case roll.Takes(objectWeight) && len(g.seeds.words) > 0:
		s = "{" + g.member() + "}"
	case roll.Takes(numeralWeight):
		return fmt.Sprintf(Pick(g.Dice, numeralForms), int64(g.number()))
	case roll.Takes(noiseWeight) || len(all) == 0:
		s = g.noise()
	case roll.Takes(saidWeight) && len(g.said) > 0:
		s = Pick(g.Dice, g.said)
	case roll.Takes(learnedWeight) && len(g.learned) > 0:
		s = Pick(g.Dice, g.learned)
	case roll.Takes(nextSeedWeight) && len(g.said) > 0: // a test's next argument stands near its last, and mostly after it
		g.cursor = max(0, g.cursor+Pick(g.Dice, []int{-2, -1, -1, 0, 1, 1, 2, 3, 4, 5})) % len(all)
		s = all[g.cursor]
	case roll.Takes(ownTestsWeight) && len(own) > 0:
		g.cursor = Pick(g.Dice, own)
		s = all[g.cursor]
	default:
		g.cursor = g.IntN(len(all))
		s = all[g.cursor]
	}
	if g.Chance(sometimes) {
		s = g.edit(s)
	}
	g.said = append(g.said, s)
	g.echoes = append(g.echoes, uint64(len(s)))
	return s
}

func (g *Generator) noise() string {
	b := make([]byte, Pick(g.Dice, []int{g.IntN(5), g.IntN(40), 4<<g.IntN(5) + g.IntN(3) - 1}))
	// Few letters make equal neighbours likely, and all of them make that unlikely.
	letters := Pick(g.Dice, []string{"", "", "ab", "0123456789", "09", "0123456789abcdefABCDEF", "abc ", "\x00\xff"})
	for i := range b {
		b[i] = byte(g.Uint32())
		if letters != "" {
			b[i] = letters[int(b[i])%len(letters)]
		}
	}
	if letters == "" && g.Chance(evenly) {
		for i := range b {
			b[i] = ' ' + b[i]%95
		}
	}
	return string(b)
}

// word is something short to put into a text.
func (g *Generator) word() string {
	switch roll := g.Roll(); {
	case roll.Takes(nearWordWeight) && len(g.seeds.near.words) > 0:
		return Pick(g.Dice, g.seeds.near.words)
	case roll.Takes(nearCharacterWeight) && len(g.seeds.near.numbers) > 0:
		return character(Pick(g.Dice, g.seeds.near.numbers) + g.nudge())
	case roll.Takes(nearNumeralWeight) && len(g.seeds.near.numbers) > 0:
		return fmt.Sprintf(Pick(g.Dice, []string{"%d", "%02d", "%02x", "%04X"}), Pick(g.Dice, g.seeds.near.numbers)+g.nudge())
	case roll.Takes(seedWordWeight) && len(g.seeds.words) > 0:
		return Pick(g.Dice, g.seeds.words)
	case roll.Takes(binaryWeight):
		return g.binaryNumber()
	case roll.Takes(anyByteWeight):
		return string([]byte{byte(g.Uint32())})
	case roll.Takes(anyCharacterWeight):
		return character(g.number())
	}
	return Pick(g.Dice, awkward)
}

// binaryNumber is a length or a count, as a binary format has it.
func (g *Generator) binaryNumber() string {
	n, width := g.number(), 2<<g.IntN(3)
	return string(Pick(g.Dice, [][]byte{
		binary.AppendUvarint(nil, n), binary.LittleEndian.AppendUint64(nil, n)[:width], binary.BigEndian.AppendUint64(nil, n)[8-width:],
	}))
}

func character(n uint64) string {
	if n < utf8.RuneSelf {
		return string([]byte{byte(n)})
	}
	return string(rune(n % (unicode.MaxRune + 1)))
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_'
}
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// runAt is the stretch of bytes of some kind at or after a place, or else an empty one at the end.
func runAt(s string, at int, is func(byte) bool) (from, to int) {
	for from = at; from < len(s) && !is(s[from]); from++ {
	}
	for to = from; to < len(s) && is(s[to]); to++ {
	}
	for from > 0 && from < to && is(s[from-1]) {
		from--
	}
	return from, to
}

// part is a stretch that may stand for itself: a line, an item of a list, a word, or a few bytes.
func (g *Generator) part(s string) (from, to int, separator string) {
	at := g.IntN(len(s) + 1)
	switch roll := g.Roll(); {
	case roll.Takes(lineWeight):
		from, to = runAt(s, at, func(c byte) bool { return c != '\n' })
		return from, to, "\n"
	case roll.Takes(listItemWeight):
		from, to = runAt(s, at, func(c byte) bool { return !strings.Contains(",\n[]{}()", string(c)) })
		return from, to, ","
	case roll.Takes(wordWeight):
		from, to = runAt(s, at, isWordByte)
		if to < len(s) {
			separator = s[to : to+1]
		}
		return from, to, Pick(g.Dice, []string{separator, separator, " ", "."})
	}
	return at, min(len(s), at+1+g.IntN(4)), ""
}

func (g *Generator) other() string {
	if len(g.learned) > 0 && g.Chance(sometimes) || len(g.seeds.texts) == 0 {
		return Pick(g.Dice, append(g.learned[:len(g.learned):len(g.learned)], "a"))
	}
	if g.Chance(evenly) {
		return g.seeds.texts[(g.cursor+g.IntN(20))%len(g.seeds.texts)]
	}
	return Pick(g.Dice, g.seeds.texts)
}

// edit makes a few changes.
func (g *Generator) edit(s string) string {
	for s = g.editOnce(s); g.Chance(sometimes); {
		s = g.editOnce(s)
	}
	return s[:min(len(s), longestText)]
}

func (g *Generator) editOnce(s string) string {
	at := Pick(g.Dice, []int{0, len(s), max(len(s)-1, 0), g.IntN(len(s) + 1), g.IntN(len(s) + 1), g.IntN(len(s) + 1)})
	next := min(at+1, len(s))
	switch roll := g.Roll(); {
	case strings.Contains(s, `":`) && g.Chance(retypeChance):
		return g.retype(s, at)
	case roll.Takes(combineWeight):
		return g.combine(s)
	case roll.Takes(insertWeight):
		return s[:at] + g.word() + s[at:]
	case roll.Takes(replaceWeight):
		return s[:at] + g.word() + s[next:]
	case roll.Takes(overwriteWeight): // fields of a fixed width stay so
		word := g.word()
		return s[:at] + word + s[min(len(s), at+len(word)):]
	case roll.Takes(rewordWeight) && len(g.seeds.near.words) > 0:
		return g.reword(s, at)
	case roll.Takes(flipWeight) && at < len(s):
		return s[:at] + string([]byte{Pick(g.Dice, []byte{s[at] + 1, s[at] - 1, s[at] ^ 0x20, s[at] ^ 1<<g.IntN(8)})}) + s[next:]
	case roll.Takes(deleteWeight):
		return s[:at] + s[min(len(s), at+1+g.IntN(2)*g.IntN(8)):]
	case roll.Takes(truncateWeight):
		from, to := runAt(s, g.IntN(len(s)+1), func(c byte) bool { return c != '\n' })
		return Pick(g.Dice, []string{s[:at], s[at:], s[from:to], s[:to], s[from:]})
	case roll.Takes(renumberWeight):
		from, to := runAt(s, at%(len(s)+1), isDigit)
		return s[:from] + g.digits(s[from:to]) + s[to:]
	case roll.Takes(dropWeight):
		from, to, _ := g.part(s)
		return s[:from] + s[min(to+g.IntN(2), len(s)):]
	case roll.Takes(spliceWeight): // a part of this text, or of another, in place of one
		from, to, _ := g.part(s)
		donor := Pick(g.Dice, []string{s, g.other()})
		start, end, _ := g.part(donor)
		return s[:from] + donor[start:end] + s[to:]
	case roll.Takes(adjoinWeight): // or beside one
		_, to, _ := g.part(s)
		donor := Pick(g.Dice, []string{s, s, g.other()})
		start, end, separator := g.part(donor)
		return s[:to] + separator + donor[start:end] + s[to:]
	case roll.Takes(appendWeight):
		return s + Pick(g.Dice, []string{"", "\n", " "}) + g.other()
	case roll.Takes(stutterWeight): // a field of binary data comes to equal the one before
		width := min(1<<g.IntN(4), at, len(s)-at)
		return s[:at] + s[at-width:at] + s[at+width:]
	case roll.Takes(growWeight):
		return g.grow(s)
	case roll.Takes(nestWeight):
		return g.nest(s)
	}
	return g.stretch(s, at)
}

func isOperator(c byte) bool { return strings.IndexByte("&|+-*/%<>=!^~?", c) >= 0 }

// reword puts one of the change's own words in place of a word or an operator. It may do so wherever that stands.
func (g *Generator) reword(s string, at int) string {
	from, to := runAt(s, at, Pick(g.Dice, []func(byte) bool{isWordByte, isOperator}))
	word := Pick(g.Dice, g.seeds.near.words)
	if from < to && g.Chance(sometimes) {
		return strings.Replace(s, s[from:to], word, 8)
	}
	return s[:from] + word + s[to:]
}

// combine sets a text beside itself, a little otherwise. A rewrite or a cache often takes two things that are nearly alike.
func (g *Generator) combine(s string) string {
	from, to := 0, len(s)
	if at := g.IntN(len(s) + 1); strings.Contains(s[at:], "(") && g.Chance(evenly) { // or a call in it
		opened := at + strings.IndexByte(s[at:], '(')
		from = len(strings.TrimRightFunc(s[:opened], unicode.IsLetter))
		to = closing(s, opened)
	}
	word := g.word()
	if len(g.seeds.near.words) > 0 && g.Chance(often) {
		word = Pick(g.Dice, g.seeds.near.words)
	}
	both := s[from:to] + " " + word + " " + g.editOnce(s[from:to])
	return Pick(g.Dice, []string{both, s[:from] + both + s[to:]})
}

var (
	jsonKey    = lazy.Compile(`"\s*:\s*`)
	jsonScalar = lazy.Compile(`^("(\\.|[^"\\])*"|[^,\]}\s]*)`)
	jsonValues = []string{"null", "true", "0", "-1", "1234567890", "1.5", "1e3", `""`, `"a"`, "[]", "[1]", "{}", `{"a":1}`}
)

// member is one of a JSON object, under a key that the package knows.
func (g *Generator) member() string {
	return strconv.Quote(Pick(g.Dice, g.seeds.words)) + ":" + Pick(g.Dice, jsonValues)
}

// retype gives a key of some JSON a value of another kind, or adds a member.
func (g *Generator) retype(s string, at int) string {
	if opened := strings.IndexByte(s[at:], '{') + 1; opened > 0 && len(g.seeds.words) > 0 && g.Chance(sometimes) {
		return s[:at+opened] + g.member() + "," + s[at+opened:]
	}
	from := Pick(g.Dice, jsonKey.FindAllStringIndex(s, 50))[1]
	to := from + len(jsonScalar.FindString(s[from:]))
	if strings.HasPrefix(s[from:], "[") || strings.HasPrefix(s[from:], "{") {
		to = closing(s, from)
	}
	return s[:from] + Pick(g.Dice, jsonValues) + s[to:]
}

// digits stand in for a number in a text.
func (g *Generator) digits(old string) string {
	n, _ := strconv.ParseUint(old, 10, 64)
	switch roll := g.Roll(); {
	case roll.Takes(leadingZeroWeight):
		return "0" + old
	case roll.Takes(notationWeight):
		return fmt.Sprintf(Pick(g.Dice, []string{"%#x", "-%d", "+%d", "%d.5", "%de-9", "%d_0"}), n)
	case roll.Takes(sameDigitWeight):
		return strings.Repeat(Pick(g.Dice, []string{"9", "0", "1"}), 1+g.IntN(22))
	case roll.Takes(overflowWeight): // just past 64 bits
		return "1844674407370955161" + strconv.Itoa(5+g.IntN(3))
	case roll.Takes(sameWidthWeight): // fields of dates keep their width
		return fmt.Sprintf("%0*d", len(old), g.nearby(n)%uint64(math.Pow10(min(max(len(old), 1), 18))))
	case roll.Takes(nearDigitsWeight) && len(g.seeds.near.numbers) > 0:
		return fmt.Sprintf("%0*d", min(len(old), 2+2*g.IntN(2)), Pick(g.Dice, g.seeds.near.numbers)+g.nudge())
	case g.Chance(often):
		return strings.TrimPrefix(strconv.FormatInt(int64(g.nearby(n)), 10), "-")
	}
	return strconv.FormatUint(g.nearby(n), 10)
}

func (g *Generator) grow(s string) string {
	from, to, separator := g.part(s)
	part := s[from:to]
	copies := min(g.length(600), longestText/(len(part)+5))
	_, named := runAt(part, 0, isWordByte)
	numbered := g.Chance(often)
	grown := []byte(s[:to])
	for i := range copies {
		grown = append(append(grown, separator...), part[:named]...)
		if numbered {
			grown = strconv.AppendInt(grown, int64(i), 10)
		}
		grown = append(grown, part[named:]...)
	}
	if g.Chance(evenly) {
		grown = append(append(grown, separator...), part...)
	}
	return string(grown) + s[to:]
}

var brackets = [][2]string{{"[", "]"}, {"(", ")"}, {`{"a":`, "}"}, {"{a=", "}"}}

// nest wraps a part in brackets, again and again.
func (g *Generator) nest(s string) string {
	from, to, _ := g.part(s)
	pair := Pick(g.Dice, brackets)
	if opened := strings.LastIndexAny(s[:from], "[{("); opened >= 0 && g.Chance(evenly) { // a part that has brackets already
		from, to = opened, closing(s, opened)
	}
	depth := Pick(g.Dice, []int{1, 2, g.length(1 << 10)})
	return s[:from] + strings.Repeat(pair[0], depth) + s[from:to] + strings.Repeat(pair[1], depth) + s[to:]
}

// closing is the place after the bracket that closes another.
func closing(s string, opened int) int {
	depth := 0
	for i := opened; i < len(s); i++ {
		depth += strings.Count("[{(", s[i:i+1]) - strings.Count("]})", s[i:i+1])
		if depth == 0 {
			return i + 1
		}
	}
	return len(s)
}

// stretch repeats a few bytes: some number of times, or until the whole has some length.
func (g *Generator) stretch(s string, at int) string {
	unit := cmp.Or(s[at:min(len(s), at+1+g.IntN(2)*g.IntN(4))], "a")
	size := g.length(Pick(g.Dice, []int{64, 64, 300, 300, 5000, 1 << 16}))
	if g.Chance(rarely) {
		size = 1<<16 + g.IntN(4) - 1
	}
	if g.Chance(evenly) {
		size = max(size-len(s), 1)
	}
	return s[:at] + strings.Repeat(unit, size/len(unit)+1)[:size] + s[at:]
}
