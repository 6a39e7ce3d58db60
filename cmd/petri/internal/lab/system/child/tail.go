package child

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
)

// A Tail keeps at least the last megabyte, so endless output cannot fill memory.
type Tail struct{ bytes []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 1 << 20
	t.bytes = append(t.bytes, p...)
	if len(t.bytes) > 2*keep {
		t.bytes = append(t.bytes[:0], t.bytes[len(t.bytes)-keep:]...)
	}
	return len(p), nil
}

func (t *Tail) String() string { return string(t.bytes) }

// Excerpt returns the few lines of a failed program's output that say why, and
// the one among them that says it best. Most programs end with the cause; a Go
// panic starts with it.
func Excerpt(output string) (cause string, lines []string) {
	const most = 10
	for line := range strings.Lines(output) {
		if strings.TrimSpace(line) != "" {
			line = strings.ReplaceAll(strings.TrimRight(line, " \r\n"), "\t", "    ")
			lines = append(lines, fmt.Sprintf("%.200s", human.Printable(line)))
		}
	}
	if len(lines) == 0 {
		return "", nil
	}
	panicked := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	})
	if panicked >= 0 {
		return lines[panicked], lines[panicked:min(panicked+most, len(lines))]
	}
	return strings.TrimSpace(lines[len(lines)-1]), lines[max(0, len(lines)-most):]
}

// Quote puts the cause of an event on its line, and any more of the output's
// excerpt below it. The format is for the cause.
func Quote(event, format, output string) string {
	cause, lines := Excerpt(output)
	if len(lines) == 0 {
		return event
	}
	quote := strings.TrimPrefix(event+": ", ": ") + fmt.Sprintf(format, cause)
	if len(lines) > 1 {
		quote += "\n    " + strings.Join(lines, "\n    ")
	}
	return quote
}
