package record

import (
	"cmp"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

var (
	// A panic may follow the name that go test has printed before it ran the benchmark.
	crashLine  = lazy.Compile(`^(?:(Benchmark\S*)\s.*?)?((?:panic|fatal error): .*)`)
	crashFrame = lazy.Compile(`^\S*\.(Benchmark\w*)[.(]`)
	endLine    = lazy.Compile(`^FAIL\b`)
)

// failuresIn returns what the output of go test says of each failed benchmark. Its closing FAIL counts only if nothing else does.
func failuresIn(lines []string) (failures []string) {
	var endings []string
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "# ") { // petri's own comments may quote one
			continue
		}
		if at := strings.Index(line, "--- FAIL"); at >= 0 {
			failures = append(failures, strings.TrimSuffix(line[at:]+": "+messageAround(lines, i), ": "))
		} else if match := crashLine.FindStringSubmatch(line); match != nil {
			failures = append(failures, strings.TrimPrefix(cmp.Or(match[1], crashedIn(lines[i:]))+": "+match[2], ": "))
		} else if endLine.MatchString(line) {
			endings = append(endings, line)
		}
	}
	if failures == nil {
		return endings
	}
	return failures
}

var logLine = lazy.Compile(`^\s+\S+\.go:\d+: `)

// messageAround is the last that a benchmark logged. It comes under the line that says it failed or, with -v, above.
func messageAround(lines []string, failed int) string {
	last := failed - 1
	for i := failed + 1; i < len(lines) && strings.HasPrefix(lines[i], "    ") && !strings.Contains(lines[i], "--- "); i++ {
		if logLine.MatchString(lines[i]) {
			last = i
		}
	}
	if last < 0 || !logLine.MatchString(lines[last]) {
		return ""
	}
	return human.Shorten(strings.TrimSpace(lines[last]), 300)
}

// crashedIn finds the benchmark in the stack trace that follows a panic.
func crashedIn(lines []string) string {
	const longestTrace = 200
	for _, line := range lines[:min(len(lines), longestTrace)] {
		if match := crashFrame.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return ""
}
