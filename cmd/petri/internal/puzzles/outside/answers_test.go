package outside

import (
	"regexp"
	"strings"
	"testing"
)

var wanted = []string{"5216", "51"}

func TestRightAnswersAsPeoplePrintThem(t *testing.T) {
	for _, output := range []string{
		"5216\n51\n",
		"day 24, first: 5216\r\n\r\nthen 51\r\n",
		"Part 1: 5216 (took 3 ms)\nPart 2: 51 (took 40 ms)\n",
		"part one\n5216\ntrying boost 7\npart two\n51\ndone in 3 s\n",
		"Solution 1 = \x1b[1m5216\x1b[0m in 2 ms\nSolution 2 = 51 in 9 ms\n",
		"solving part 1...\nsolving part 2...\npart_2: 51 units, boost 1570\npart_1: 5216 units\n",
		"[2018-24] Part A: 5216; Part B: 51\n",
		"P1 5216 p2 51\nelapsed_ns=1234.5\n",
	} {
		if a := (Habits{}).judge(output, 1, wanted); a.Failure != nil {
			t.Errorf("%q: %v", output, a.Failure)
		}
	}
}

func TestWrongAnswersQuoteWhatWasRead(t *testing.T) {
	for output, want := range map[string]string{
		"Part 1: 5216\nPart 2: 52 in 3 ms\n":                  `got 5216 and 52, want 5216 and 51|read 52 from "Part 2: 52 in 3 ms"`,
		"Part 1: 5216\ntried 51\nPart 2: 52\n":                "got 5216 and 52|--answers",
		"5216 survive of 20 groups\n51 survive of 4 groups\n": `got 20 and 4|"51 survive of 4 groups"|--answers`,
		"5216\n": "found no answers|--part",
	} {
		a := Habits{}.judge(output, 1, wanted)
		for part := range strings.SplitSeq(want, "|") {
			if a.Failure == nil || !strings.Contains(a.Failure.Detail, part) ||
				a.Misread != strings.Contains(want, "--answers") {
				t.Errorf("%q: got %v, want %s", output, a.Failure, part)
			}
		}
	}
}

func TestHabits(t *testing.T) {
	byPattern := Habits{Answers: regexp.MustCompile(`(\d+) survive`)}
	if a := byPattern.judge("9 survive\n5216 survive of 20\n51 survive of 4\n", 1, wanted); a.Failure != nil {
		t.Error(a.Failure)
	}
	if a := byPattern.judge("5216\n51\n", 1, wanted); a.Failure == nil {
		t.Error("--answers did not replace the usual readings")
	}
	if a := (Habits{WholeProcess: true}).judge("5216\n51\nelapsed_ns=9\n", 1, wanted); a.Failure != nil || a.Elapsed != 1 || !a.WholeProcess {
		t.Errorf("got %+v", a)
	}
	if a := (Habits{Part: 2}).judge("boost 1570\n51\nelapsed_ns=1.5e3\n", 1, wanted[1:]); a.Failure != nil ||
		a.Elapsed != 1500 || a.WholeProcess {
		t.Errorf("got %+v", a)
	}
}
