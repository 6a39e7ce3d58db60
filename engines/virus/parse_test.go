package virus_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/petri/engines"
	"example.com/petri/engines/virus"
)

const cleanMap = "..#\n#..\n...\n"

func savedMaps() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("..#\r\n#..\r\n...\r\n")
	return map[string]string{
		"clean":            cleanMap,
		"no final newline": "..#\n#..\n...",
		"CRLF":             "..#\r\n#..\r\n...\r\n",
		"CR":               "..#\r#..\r...\r",
		"byte order mark":  "\ufeff" + cleanMap,
		"UTF-16":           utf16,
		"blank lines":      "\n..#\n\n \n#..\n...\n\n",
		"indented":         "\t..#\n    #..  \n\u00a0...\u200b\n",
		"spaced":           ". . #\n#\u2003. .\n. . .\n",
		"marked start":     ". . #\n#[.].\n. . .\n",
		"noted: title":     "# My input, day 22...\n" + cleanMap,
		"noted: fence":     "```text\n" + cleanMap + "```\n",
		"noted: answers":   "5587\n" + cleanMap + "5  # iterations=7\n-\n",
	}
}

func TestParseSavedForms(t *testing.T) {
	for name, input := range savedMaps() {
		m, notes, err := virus.Parse([]byte(input))
		if err != nil || m.String() != cleanMap || (len(notes) > 0) != strings.HasPrefix(name, "noted") {
			t.Errorf("%s: got %q, notes %q, %v", name, m, notes, err)
		}
	}
}

var damagedMaps = map[string]string{
	"":                          "empty",
	" \n\n":                     "empty",
	"Please log in to get it\n": "line 1: this is the site's",
	"\nhello\n":                 `line 2: found "hello", but no map`,
	"..#\n#.\n...\n":            "line 2: ragged row: it has 2 nodes where the map is 3 wide",
	".#\n#..\n...\n":            "line 1: ragged",
	"..#\n#..\n..":              "line 3: ragged",
	"..#\n#x.\n...\n":           `line 2: 'x' at node 2`,
	"..#\nnote\n#..\n...\n":     `line 2: 'n'`,
	"x.#\n#..\n...\n":           `line 1: 'x'`,
	"..#\n#..\n..o\n":           `line 3: 'o'`,
	"..# the top row\n#..\n...": `line 1: 't'`,
	"..#\n#..\n":                "mark the start node",
	"[.].\n.[#]\n":              "line 2: a second start",
	"[.][.]\n":                  "line 1: a second start",
	"..[\n...\n...\n":           `line 1: '['`,
}

func TestParseRefusals(t *testing.T) {
	for input, want := range damagedMaps {
		if _, _, err := virus.Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", input, err, want)
		}
	}
	if _, _, err := virus.Parse(make([]byte, engines.MaxInputBytes+1)); err == nil ||
		!strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v, want the size limit", err)
	}
}

func TestFourStateNodes(t *testing.T) {
	m, _, err := virus.Parse([]byte("..\nW[F]\n"))
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := virus.Walk(t.Context(), virus.Problem{Map: m, Rule: "LNRU", Bursts: 1})
	if err != nil || r.Heading != virus.Down || r.Marked != 1 {
		t.Errorf("got %+v, %v; want the carrier to reverse on F and clean it", r, err)
	}
	if err := virus.Part1(m).Validate(); err == nil || !strings.Contains(err.Error(), "line 2: W and F") {
		t.Errorf("under LR got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, input := range savedMaps() {
		f.Add([]byte(input))
	}
	for input := range damagedMaps {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _, err := virus.Parse(data)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "line ") && message != "the input is empty" {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		if err := virus.Part2(m).Validate(); err != nil {
			t.Fatalf("parsed an invalid map: %v", err)
		}
		if again, notes, err := virus.Parse([]byte(m.String())); err != nil || len(notes) > 0 ||
			again.String() != m.String() {
			t.Fatalf("%q reads back as %q, notes %q, %v", m, again, notes, err)
		}
	})
}
