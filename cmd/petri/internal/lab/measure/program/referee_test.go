package program

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

func textOf(parts ...string) *output {
	o := &output{hide: strings.NewReplacer("/private/01", "")}
	for _, part := range parts {
		o.Write([]byte(part))
	}
	return o.end()
}

func printing(parts ...string) Outcome { return Outcome{Status: Success, printed: textOf(parts...)} }

func writing(name string, content *output) Outcome {
	o := printing()
	o.written = map[string]*output{name: content}
	return o
}

func always(o Outcome) func(int) Outcome { return func(int) Outcome { return o } }

func TestOnlyWhatTheOldSideRepeatsIsCompared(t *testing.T) {
	long := strings.Repeat("x", 2*mostKept)
	failing := Outcome{Status: "exit status 2", printed: textOf()}
	timed := func(run int) Outcome { return printing("sum 10\n", fmt.Sprintln("took", run), "done\n") }
	shuffled := func(run int) Outcome { return printing([]string{"a\nb\nc\n", "c\na\nb\n"}[run%2]) }
	for name, c := range map[string]struct {
		old                   func(run int) Outcome
		new                   Outcome
		difference, unchecked string
	}{
		"the same, in other pieces": {always(printing("a\nb\n")), printing("a", "\nb\n"), "", ""},
		"a path of petri's":         {always(printing("in /work\n")), printing("in /priv", "ate/01/work\n"), "", ""},
		"another line":              {always(printing("a\nb\n")), printing("a\nc\n"), `its output has "c" in line 2, where main has "b"`, ""},
		"a lost end":                {always(printing("a\nb\n")), printing("a\n"), "has nothing more in line 2", ""},
		"a longer end":              {always(printing("a\n")), printing("a\nb\n"), "where main has nothing more", ""},
		"a lost newline":            {always(printing("a\n")), printing("a"), "without a newline", ""},
		"another order":             {always(printing("a\nb\n")), printing("b\na\n"), `has "b" in line 1`, ""},
		"a late difference":         {always(printing(long, "a")), printing(long, "b"), "too far down to quote", ""},
		"another status":            {always(printing()), failing, "ends with exit status 2", ""},
		"a failure on both sides":   {always(failing), failing, "", "may not do the work"},
		"only another time":         {timed, printing("sum 10\ntook 99\ndone\n"), "", "line 2 of its output"},
		"an answer before the time": {timed, printing("sum 11\ntook 0\ndone\n"), `has "sum 11" in line 1, where main has "sum 10"`, "line 2"},
		"an answer after the time":  {timed, printing("sum 10\ntook 0\nlost\n"), `has "lost" in line 3, where main has "done"`, "line 2"},
		"a line beside the time":    {timed, printing("sum 10\ntook 0\noops\ndone\n"), "has 4 lines, where main has 3", "line 2"},
		"only a map's order":        {shuffled, printing("b\nc\na\n"), "", "the order of its output"},
		"a map's wrong entry":       {shuffled, printing("b\nx\na\n"), `has "c" 0 times, where main has it 1 time`, "the order"},
		"a rare variation":          {func(run int) Outcome { return printing(fmt.Sprint(run / 40)) }, printing("2"), "", "line 1"},
		"a wrong file":              {always(writing("sum", textOf("1\n"))), writing("sum", textOf("2\n")), `the sum that it writes has "2" in line 1`, ""},
		"a file that is left out":   {always(writing("sum", textOf("1\n"))), printing(), "it does not change sum, which main writes", ""},
		"a file too many":           {always(printing()), writing("sum", nil), "it removes sum, which main does not change", ""},
		"files of any name":         {func(run int) Outcome { return writing(fmt.Sprint(run), textOf()) }, writing("x", textOf()), "", "the names of the files"},
	} {
		runs := 0
		r := &Referee{Name: "main", Again: func(context.Context) (result Result, _ error) {
			runs++
			result.Outcome = c.old(runs)
			result.Usage.Wall = 50 * time.Millisecond
			return result, nil
		}}
		r.Note(c.old(0))
		difference, _ := r.Difference(t.Context(), c.new)
		for _, said := range [][2]string{{difference, c.difference}, {strings.Join(r.Unchecked(), "; "), c.unchecked}} {
			if got, want := said[0], said[1]; !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
		if c.new.printed.kept > mostKept+longestLine {
			t.Errorf("%s: all of the output was kept", name)
		}
	}
}
