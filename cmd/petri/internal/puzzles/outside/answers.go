package outside

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/puzzles/sample"
)

var (
	elapsedLine = lazy.Compile(`^elapsed_ns=(\d{1,18}(\.\d*)?([eE][-+]?\d{1,2})?)$`)
	colourCode  = lazy.Compile("\x1b\\[[0-9;]*m")
	integer     = lazy.Compile(`-?\d+`)
	labels      = [2]*lazy.Regexp{label("1|one", "i|a", "first"), label("2|two", "ii|b", "second")}
)

// label matches "Part 1", "part_one", "Solution #1", "p1", "Part A", "first star" and the like.
func label(number, letter, ordinal string) *lazy.Regexp {
	const noun = `(?:part|solution|answer|result|star|puzzle|problem|task)`
	return lazy.Compile(fmt.Sprintf(`(?i)\b(?:(?:%s|pt\.?|p)[ _#-]*(?:%s)|part[ _-]?(?:%s)|%s %[1]s)\b`, noun,
		number, letter, ordinal))
}

// A finding is an answer, and the line that it stands on.
type finding struct{ answer, line string }

// parts lists the answers that the solver owes.
func (h Habits) parts(a bench.Answer) []string {
	both := []string{a.Part1, a.Part2}
	if h.Part == 0 {
		return both
	}
	return both[h.Part-1 : h.Part]
}

func (h Habits) judge(output string, elapsed time.Duration, wanted []string) Attempt {
	a := Attempt{Elapsed: elapsed, WholeProcess: true}
	var lines []string
	for line := range strings.Lines(colourCode.ReplaceAllString(output, "")) {
		line = strings.TrimSpace(line)
		if match := elapsedLine.FindStringSubmatch(line); match != nil && !h.WholeProcess {
			ns, _ := strconv.ParseFloat(match[1], 64)
			a.Elapsed, a.WholeProcess = time.Duration(max(1, min(ns, 1e18))), false
		} else if match == nil && line != "" {
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines, "\n")
	readings := [][]finding{h.afterLabels(text), onLastLines(lines, len(wanted))}
	if h.Answers != nil {
		readings = [][]finding{byPattern(h.Answers, text, len(wanted))}
	}
	var closest []finding // the reading with the most right answers
	for _, reading := range readings {
		a.Said = cmp.Or(a.Said, h.answerOf(reading))
		if reading != nil && (closest == nil || matches(reading, wanted) > matches(closest, wanted)) {
			closest = reading
		}
	}
	a.Got = h.answerOf(closest)
	if matches(closest, wanted) == len(wanted) {
		return a
	}
	numbers := integer.FindAllString(text, -1)
	a.Misread = !slices.ContainsFunc(wanted, func(answer string) bool { return !slices.Contains(numbers, answer) })
	a.Failure = h.complain(closest, lines, wanted)
	if a.Misread {
		a.Failure.Detail += "\n  the right numbers stand elsewhere in its output; " +
			"if they are its answers, say how to find them with --answers REGEXP"
	}
	return a
}

func matches(reading []finding, wanted []string) (right int) {
	for i, f := range reading {
		if f.answer == wanted[i] {
			right++
		}
	}
	return right
}

func (h Habits) answerOf(reading []finding) bench.Answer {
	switch {
	case reading == nil:
		return bench.Answer{}
	case h.Part == 1:
		return bench.Answer{Part1: reading[0].answer}
	case h.Part == 2:
		return bench.Answer{Part2: reading[0].answer}
	}
	return bench.Answer{Part1: reading[0].answer, Part2: reading[1].answer}
}

// complain quotes the lines that were read.
func (h Habits) complain(reading []finding, lines, wanted []string) *record.Failure {
	if reading == nil {
		detail := fmt.Sprintf("found no answers in its output, which ends %.100q", lines[max(0, len(lines)-2):])
		if h.Part == 0 {
			detail += "\n  if it solves one part only, say which with --part"
		}
		return &record.Failure{Status: record.Crashed, Detail: detail}
	}
	right := make([]finding, len(wanted))
	for i, answer := range wanted {
		right[i].answer = answer
	}
	failure := sample.WrongAnswer(h.answerOf(reading), h.answerOf(right))
	for _, f := range reading {
		failure.Detail += fmt.Sprintf("\n  read %.30s from %.100q", f.answer, f.line)
	}
	return failure
}

// onLastLines reads the last integer on each of the last lines, or returns nil.
func onLastLines(lines []string, count int) (reading []finding) {
	if len(lines) < count {
		return nil
	}
	for _, line := range lines[len(lines)-count:] {
		numbers := integer.FindAllString(line, -1)
		if numbers == nil {
			return nil
		}
		reading = append(reading, finding{numbers[len(numbers)-1], line})
	}
	return reading
}

// afterLabels reads the first integer after the last label of each part, or returns nil.
func (h Habits) afterLabels(text string) (reading []finding) {
	for i, label := range labels {
		if h.Part != 0 && h.Part != i+1 {
			continue
		}
		places := label.FindAllStringIndex(text, -1)
		if places == nil {
			return nil
		}
		after := places[len(places)-1][1]
		number := integer.FindStringIndex(text[after:])
		if number == nil {
			return nil
		}
		reading = append(reading, findingAt(text, after+number[0], after+number[1]))
	}
	return reading
}

// byPattern reads the first group of the last matches, or returns nil.
func byPattern(pattern *regexp.Regexp, text string, count int) (reading []finding) {
	found := slices.DeleteFunc(pattern.FindAllStringSubmatchIndex(text, -1), func(match []int) bool {
		return match[2] < 0
	})
	if len(found) < count {
		return nil
	}
	for _, match := range found[len(found)-count:] {
		reading = append(reading, findingAt(text, match[2], match[3]))
	}
	return reading
}

func findingAt(text string, start, end int) finding {
	line := human.FirstLine(text[strings.LastIndexByte(text[:start], '\n')+1:])
	return finding{strings.TrimSpace(text[start:end]), line}
}
