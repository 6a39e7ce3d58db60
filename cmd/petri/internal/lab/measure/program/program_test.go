package program

import (
	"fmt"
	"strings"
	"testing"
)

func TestArgumentsAreSplitAsAShellWould(t *testing.T) {
	for text, want := range map[string]string{
		`query '.a < 3' < "my data.json" -c`: `["query" ".a < 3" "-c"] my data.json`,
		`fmt '<' \| $HOME *.go<in`:           `["fmt" "<" "|" "$HOME" "*.go"] in`,
		``:                                   `[] `,
		`a | b`:                              "no shell",
		`a < b > c`:                          "no shell",
		`a <`:                                "needs a file",
		`a 'b`:                               "Unterminated",
	} {
		r, err := ParseRun(text)
		if got := fmt.Sprintf("%q %s", r.Args, r.Input); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestOnWindowsABackslashIsPartOfAPath(t *testing.T) {
	r, err := parseRun(`-o "my out\" src\<data\in.txt`, "windows")
	if got := strings.Join(append(r.Args, r.Input), "|"); err != nil || got != `-o|my out\|src\|data\in.txt` {
		t.Errorf("got %s, %v", got, err)
	}
}
