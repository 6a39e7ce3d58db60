package combat

import (
	"strings"
	"unicode/utf8"

	"example.com/petri/engines/internal/text"
)

// A token is a word or a punctuation mark, and a position from which to read
// on. Line breaks are only spaces, so wrapped and run-together groups need no
// special case. At the end of the file the word is empty.
type token struct {
	word string
	file string
	end  int // offset of the byte after the word
	line int
	// opensLine is set for the first token on a line.
	opensLine bool
}

func firstToken(file string) token {
	t := token{file: file, line: 1}.next()
	t.opensLine = true
	return t
}

func (t token) start() int { return t.end - len(t.word) }

func isPunctuation(c byte) bool { return c == '(' || c == ')' || c == ',' || c == ';' || c == ':' }

func isLowerOrDigit(c byte) bool { return c-'a' < 26 || c-'0' < 10 }

// spaceAt returns the length of the space at offset i, or 0.
func spaceAt(file string, i int) int {
	if c := file[i]; c > ' ' && c < utf8.RuneSelf {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(file[i:]); text.IsSpace(r) {
		return size
	}
	return 0
}

func (t token) next() token {
	t.step()
	return t
}

// step moves on to the next token, in place.
func (t *token) step() {
	file, start, line := t.file, t.end, t.line
	if start < len(file) && file[start] == ' ' { // nearly always
		start++
	}
	for start < len(file) && !isLowerOrDigit(file[start]) {
		size := spaceAt(file, start)
		if size == 0 {
			break
		}
		if file[start] == '\n' {
			line++
		}
		start += size
	}
	if start == len(file) {
		t.word, t.end, t.opensLine = "", start, false // its line stays the last with text
		return
	}
	end := start + 1
	if !isPunctuation(file[start]) {
		for end < len(file) && (isLowerOrDigit(file[end]) ||
			file[end] != ' ' && !isPunctuation(file[end]) && spaceAt(file, end) == 0) {
			end++
		}
	}
	t.word, t.end, t.line, t.opensLine = file[start:end], end, line, line > t.line
}

// is compares with a lower-case ASCII word, ignoring case.
func (t token) is(word string) bool {
	return t.word == word || len(t.word) == len(word) && strings.EqualFold(t.word, word)
}

func (t token) isUnits() bool  { return t.is("units") || t.is("unit") }
func (t token) isWord() bool   { return t.word != "" && !isPunctuation(t.word[0]) }
func (t token) hasDigit() bool { return strings.ContainsAny(t.word, "0123456789") }

// heading reads "Immune System:" or "Infection:", whose colon may be missing.
func (t token) heading() (army side, after token, ok bool) {
	switch {
	case t.is("infection"):
		army, after = infection, t.next()
	case t.is("immune") && t.next().is("system"):
		army, after = immune, t.next().next()
	default:
		return 0, t, false
	}
	if after.is(":") {
		return army, after.next(), true
	}
	return army, after, after.opensLine || after.word == "" || after.next().isUnits()
}

// showsGroup reports whether t can only be part of a group, whole or damaged.
// A remark such as "part 1: 5216 units" or a template without numbers is not.
func (t token) showsGroup() bool {
	if t.is("at") {
		return t.next().is("initiative") && t.next().next().hasDigit()
	}
	if !t.hasDigit() {
		return false
	}
	second := t.next()
	third := second.next()
	if second.isUnits() {
		return t.opensLine || third.is("each")
	}
	brokenOff := t.opensLine && !second.opensLine && second.word != "" && third.word == "" &&
		strings.HasPrefix("units", strings.ToLower(second.word))
	return brokenOff || second.is("hit") && third.is("points")
}

// describe names the token in a message.
func (t token) describe() string {
	if t.word == "" {
		return "the end of the file"
	}
	return text.Quote(t.word)
}
