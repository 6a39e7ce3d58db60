// Package program runs whole programs in private copies of the current folder, and holds two builds of one to the same output.
package program

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// A Run is one way to call a program.
type Run struct {
	// Text is what the user wrote.
	Text string
	Args []string
	// Input is the file for standard input, or "".
	Input string
	// Env has more variables for it.
	Env []string
}

// ParseRun splits arguments as a shell would. Of all that a shell does beside, it knows only < FILE.
func ParseRun(text string) (Run, error) { return parseRun(text, runtime.GOOS) }

func parseRun(text, goos string) (r Run, err error) {
	r.Text = strings.TrimSpace(text)
	before, after := text, ""
	switch operators := unquoted(text, "<>|;&`", goos); {
	case len(operators) == 0:
	case len(operators) > 1 || text[operators[0]] != '<':
		return r, fmt.Errorf("there is no shell, so it takes only arguments and one < FILE; quote any %c that is an argument's", text[operators[len(operators)-1]])
	default:
		before, after = text[:operators[0]], text[operators[0]+1:]
	}
	r.Args, err = child.Split(before, goos)
	if err != nil || before == text {
		return r, err
	}
	rest, err := child.Split(after, goos)
	if err == nil && (len(rest) == 0 || rest[0] == "") {
		err = errors.New("< needs a file")
	}
	if err != nil {
		return r, err
	}
	r.Input = rest[0]
	r.Args = append(r.Args, rest[1:]...)
	return r, nil
}

// unquoted finds the places of some characters, where a shell would act on them.
func unquoted(text, characters, goos string) (places []int) {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && child.Escapes(goos):
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte(characters, c) >= 0:
			places = append(places, i)
		}
	}
	return places
}
