package program

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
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

func printing(status string, parts ...string) Outcome {
	o := Outcome{Status: status, output: newOutput()}
	for _, part := range parts {
		o.output.Write([]byte(part))
	}
	return o
}

func TestOnlyWhatTheOldSideRepeatsIsCompared(t *testing.T) {
	long := strings.Repeat("x", 2*mostKept)
	for name, c := range map[string]struct {
		old  func(run int) Outcome
		new  Outcome
		want string
	}{
		"the same, in other pieces": {func(int) Outcome { return printing(Success, "a\nb\n") }, printing(Success, "a", "\nb\n"), ""},
		"another line":              {func(int) Outcome { return printing(Success, "a\nb\n") }, printing(Success, "a\nc\n"), `line 2 of its output it prints "c", where main prints "b"`},
		"a lost end":                {func(int) Outcome { return printing(Success, "a\nb\n") }, printing(Success, "a\n"), "prints nothing more"},
		"a late difference":         {func(int) Outcome { return printing(Success, long, "a") }, printing(Success, long, "b"), "after the first 1.00 MiB"},
		"another status":            {func(int) Outcome { return printing(Success) }, printing("exit status 2"), "ends with exit status 2"},
		"a failure on both sides":   {func(int) Outcome { return printing("exit status 2") }, printing("exit status 2"), "may not do the work"},
		"a rare order":              {func(run int) Outcome { return printing(Success, fmt.Sprint(run/40)) }, printing(Success, "2"), "was not compared"},
	} {
		runs := 0
		r := &Referee{OldName: "main", RunOld: func(context.Context) (result Result, _ error) {
			runs++
			result.Outcome = c.old(runs)
			result.Usage.Wall = 50 * time.Millisecond
			return result, nil
		}}
		difference, _ := r.Difference(t.Context(), c.new)
		if got := difference + strings.Join(r.Doubts(), ""); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q", name, got)
		}
		if len(c.new.output.start) > mostKept {
			t.Errorf("%s: all of the output was kept", name)
		}
	}
}
