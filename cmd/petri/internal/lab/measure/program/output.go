package program

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"strconv"
	"strings"
)

// An output is what a program has printed, or written to one file. It may be of any length, so only its
// start is kept, to be quoted. The rest is a hash of each line.
type output struct {
	lines []uint64
	start []string
	// hide takes petri's own folders out of a line.
	hide *strings.Replacer

	kept    int
	pending []byte
}

const (
	// mostKept are the bytes that can be quoted. Past mostLines, all the rest counts as one line.
	mostKept, mostLines = 1 << 20, 1 << 22
	// longestLine is where a line is cut in two, as in a file that is not text.
	longestLine = 1 << 16
)

var seed = maphash.MakeSeed()

func (o *output) Write(text []byte) (int, error) {
	o.pending = append(o.pending, text...)
	rest := o.pending
	for {
		end := bytes.IndexByte(rest[:min(len(rest), longestLine)], '\n') + 1
		if end == 0 && len(rest) >= longestLine {
			end = longestLine
		}
		if end == 0 {
			o.pending = append(o.pending[:0], rest...)
			return len(text), nil
		}
		o.add(rest[:end])
		rest = rest[end:]
	}
}

// end takes a last line that lacks its newline.
func (o *output) end() *output {
	if len(o.pending) > 0 {
		o.add(o.pending)
	}
	o.pending = nil
	return o
}

func (o *output) add(line []byte) {
	if o.hide != nil && bytes.IndexByte(line, filepath.Separator) >= 0 {
		line = []byte(o.hide.Replace(string(line)))
	}
	if o.kept < mostKept {
		o.start = append(o.start, string(line))
		o.kept += len(line)
	}
	hash := maphash.Bytes(seed, line)
	if last := len(o.lines) - 1; last == mostLines {
		o.lines[last] = maphash.Comparable(seed, [2]uint64{o.lines[last], hash})
	} else {
		o.lines = append(o.lines, hash)
	}
}

// quote shows a line, counted from 0. A long one is cut near the place where it parts from another.
func (o *output) quote(line int, other string) string {
	const before, most = 40, 120
	switch {
	case line >= len(o.lines):
		return "nothing more"
	case line >= len(o.start):
		return "a line that is too far down to quote"
	}
	text, same := o.start[line], 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	text = text[max(0, same-before):]
	text, ended := strings.CutSuffix(text[:min(len(text), most)], "\n")
	if !ended && len(text) < most && line == len(o.lines)-1 {
		return fmt.Sprintf("%q, without a newline", text)
	}
	return strconv.Quote(text)
}

// text is "" for a line that was not kept.
func (o *output) text(line int) string {
	if line >= len(o.start) {
		return ""
	}
	return o.start[line]
}
