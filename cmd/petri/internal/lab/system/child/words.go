package child

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// Escapes reports whether a backslash escapes the next character in what users type on a system.
// On Windows it would escape a path away.
func Escapes(goos string) bool { return goos != "windows" }

// Split follows the shell's quoting, for a user of that system.
func Split(command, goos string) ([]string, error) {
	const standIn = "\x00" // no argument can hold it
	if !Escapes(goos) {
		command = strings.ReplaceAll(command, `\`, standIn)
	}
	words, err := shellquote.Split(command)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, standIn, `\`)
	}
	return words, err
}
