package program

import (
	"bytes"
	"fmt"
	"hash/maphash"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// Success is the Status of a program that ended well.
const Success = "exit status 0"

// An Outcome is what a caller of a program can see.
type Outcome struct {
	Status string
	// Complaint is from the end of its standard error, which is not compared.
	Complaint string
	output    *output
}

// An output may be of any length. Only its start is kept, to be quoted.
type output struct {
	start  []byte
	length int64
	digest maphash.Hash
}

const mostKept = 1 << 20

var seed = maphash.MakeSeed()

func newOutput() *output {
	o := &output{}
	o.digest.SetSeed(seed)
	return o
}

func (o *output) Write(text []byte) (int, error) {
	o.start = append(o.start, text[:min(len(text), mostKept-len(o.start))]...)
	o.length += int64(len(text))
	return o.digest.Write(text)
}

func (o *output) same(other *output) bool {
	return o.length == other.length && o.digest.Sum64() == other.digest.Sum64()
}

// describe quotes the first line in which it differs from an older one.
func (o *output) describe(old *output, oldName string) string {
	at := 0
	for at < min(len(o.start), len(old.start)) && o.start[at] == old.start[at] {
		at++
	}
	if at == mostKept {
		return fmt.Sprintf("its output differs from that of %s after the first %s; it has %d bytes, and that has %d",
			oldName, human.Bytes(mostKept), o.length, old.length)
	}
	const before, most = 40, 120
	from := max(bytes.LastIndexByte(o.start[:at], '\n')+1, at-before)
	quote := func(text []byte) string {
		if from == len(text) {
			return "nothing more"
		}
		line, _, ended := bytes.Cut(text[from:min(len(text), from+most)], []byte("\n"))
		if !ended && len(line) < most {
			return fmt.Sprintf("%q, without a newline", line)
		}
		return fmt.Sprintf("%q", line)
	}
	return fmt.Sprintf("in line %d of its output it prints %s, where %s prints %s",
		1+bytes.Count(o.start[:at], []byte("\n")), quote(o.start), oldName, quote(old.start))
}
