// Package text holds what both parsers know about files as people save them.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/petri/engines"
)

// Decode returns the file's text, with every line ending as "\n".
func Decode(data []byte) (string, error) {
	if len(data) > engines.MaxInputBytes {
		return "", fmt.Errorf("the input is over the limit of %d MiB", engines.MaxInputBytes>>20)
	}
	// Most files need no decoding, and a cold run would pay for the decoder's pages and buffers.
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		var err error
		data, _, err = transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
		if err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

// IsSpace is unicode.IsSpace plus the zero-width spaces that web pages leave.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// Quote quotes the start of s for a message.
func Quote(s string) string {
	const most = 40
	runes := 0
	for i := range s {
		if runes++; runes > most {
			return strconv.Quote(s[:i]) + "..."
		}
	}
	return strconv.Quote(s)
}

// firstLine returns the first line of s that is not blank and how many lines
// precede it, or "" if there is none.
func firstLine(s string) (line string, before int) {
	for line := range strings.Lines(s) {
		line = strings.TrimFunc(line, IsSpace)
		if line != "" {
			return line, before
		}
		before++
	}
	return "", 0
}

// Skipped returns the notes for the text that a parser passed over: all that
// lies before offset start or after offset end.
func Skipped(text string, start, end int, content string) (notes []string) {
	if line, before := firstLine(text[:start]); line != "" {
		notes = append(notes, fmt.Sprintf("line %d: skipped the text above the %s, starting %s", before+1, content,
			Quote(line)))
	}
	if line, before := firstLine(text[end:]); line != "" {
		notes = append(notes, fmt.Sprintf("line %d: skipped the text below the %s, starting %s", LineAt(text, end)+before,
			content, Quote(line)))
	}
	return notes
}

// LineAt returns the number of the line that holds the given offset.
func LineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// NoContent explains a file in which a parser found nothing that it wanted.
func NoContent(text, wanted string) error {
	line, before := firstLine(text)
	switch {
	case line == "":
		return errors.New("the input is empty")
	case strings.Contains(strings.ToLower(text), "please log in"):
		return fmt.Errorf(`line %d: this is the site's "please log in" page, not a puzzle input; log in and save the input again`, before+1)
	}
	return fmt.Errorf("line %d: found %s, but no %s", before+1, Quote(line), wanted)
}
