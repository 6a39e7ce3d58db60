package human

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// Users' text reaches each kind of output through one function here, and stays text.

// Printable is for one line of a terminal, a file or XML. It replaces control
// characters, which XML cannot hold and a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsGraphic(r) {
			return '?'
		}
		return r
	}, text)
}

// Lines is Printable for a message that may have several lines, and tabs.
func Lines(text string) string {
	lines := strings.Split(strings.NewReplacer("\t", "    ", "\r\n", "\n").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

var (
	markdownSyntax = lazy.Compile("[\\\\`*_\\[\\]|#~$]")
	htmlSyntax     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// A backslash does not keep GitHub from making mentions, references and links of these.
	liveOnGitHub = lazy.Compile(`(@|#|:/|www|GH-)([\w/.])`)
)

// Markdown escapes text, and puts it on one line.
func Markdown(text string) string {
	text = Printable(strings.ReplaceAll(Lines(text), "\n", " "))
	text = liveOnGitHub.ReplaceAllString(text, "$1\u200b$2")
	text = htmlSyntax.Replace(markdownSyntax.ReplaceAllString(text, `\$0`))
	return strings.ReplaceAll(text, "\u200b", "&#8203;")
}

// Code is Markdown for a command or a line of source, which can be copied as it is.
func Code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	text = Printable(text)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Shorten cuts the middle of a name, since names differ most at their ends.
func Shorten(name string, most int) string {
	runes := []rune(name)
	if len(runes) <= most {
		return name
	}
	return string(runes[:most/3]) + "…" + string(runes[len(runes)-(most-most/3-1):])
}

// Names lists a few of them, and counts the rest.
func Names(names []string) string {
	const most, longest = 8, 100
	var listed []string
	for _, name := range names[:min(len(names), most)] {
		listed = append(listed, Shorten(name, longest))
	}
	list := strings.Join(listed, ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// FirstLine returns the text up to its first line break.
func FirstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// Union adds the texts that a list lacks.
func Union[T comparable](list []T, texts ...T) []T {
	known := map[T]bool{}
	for _, text := range list {
		known[text] = true
	}
	for _, text := range texts {
		if !known[text] {
			known[text] = true
			list = append(list, text)
		}
	}
	return list
}

// Annotation is the command by which a GitHub Actions runner marks a line, as an error or as a warning.
func Annotation(isError bool, file string, line int, title, message string) string {
	level := "warning"
	if isError {
		level = "error"
	}
	text := func(s string) string { return strings.ReplaceAll(Printable(s), "%", "%25") }
	property := func(s string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(text(s)) }
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s\n", level, property(file), line, property(title), text(message))
}
