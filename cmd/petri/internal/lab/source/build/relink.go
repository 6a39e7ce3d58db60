package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/measure/count"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

const layoutFlag = "-randlayout="

// A linkStep is the go command's own call of the linker.
type linkStep struct{ env, argv []string }

// relink repeats go's call of the linker, which takes half as long as letting go
// find that nothing needs compiling. That call reads from go's cache, and if the
// cache has been cleaned, go has to fill it again.
func (p *Program) relink(ctx context.Context, seed uint32) error {
	if p.step != nil {
		// The last of two equal flags counts, and the package comes after them all.
		argv := slices.Insert(slices.Clone(p.step.argv), len(p.step.argv)-1, "-s", fmt.Sprint(layoutFlag, seed), "-o", p.Path)
		// The linker frees little, so its collections are wasted unless memory runs short.
		env := slices.Concat(p.source.env, p.toolchain.env, p.step.env, []string{"GOGC=off", "GOMEMLIMIT=1GiB"})
		_, err := child.Command{Argv: argv, Dir: p.dir, Env: env}.Run(ctx)
		if err == nil {
			return nil
		}
	}
	return p.link(ctx, seed)
}

// link has go build the program, and notes how it called the linker. Seed 0 is the
// usual layout. The debugger's tables are left out: they take most of a link's
// time, and profiles do not need them.
func (p *Program) link(ctx context.Context, seed uint32) error {
	own := "-w"
	if p.toolchain.canShuffle() {
		own += fmt.Sprint(" ", layoutFlag, seed)
	}
	// go takes the last -ldflags whose pattern matches, so petri's own go into each.
	var rest []string
	for _, theirs := range append([]string{""}, p.source.ldflags...) {
		rest = append(rest, "-ldflags="+strings.TrimSpace(theirs+" "+own))
	}
	rest = append(rest, "-o", p.Path, p.target)
	var log strings.Builder
	command := p.source.goCommand(p.dir, slices.Concat(p.command, []string{"-x", "-work"}, rest)...)
	command.Stderr = &log
	_, err := command.Run(ctx)
	p.step = findLinkStep(log.String())
	p.Uncounted = count.Uncounted(log.String())
	if err != nil { // again, for a complaint that is not buried in commands
		_, err = p.source.Go(ctx, p.dir, slices.Concat(p.command, rest)...)
	}
	if err != nil && ctx.Err() == nil {
		return errors.New(strings.NewReplacer(p.realNames...).Replace(err.Error()))
	}
	return err
}

// Go prints a variable's value in single quotes if it can, and a word bare if
// it can. Otherwise it quotes them as strconv does, which is not a shell's way.
const quoted = `"(?:\\.|[^"\\])*"`

var (
	printedVariable = lazy.Compile(`^(\w+)=(?:'([^']*)'|(` + quoted + `)) `)
	printedWord     = lazy.Compile(quoted + `|[^ ]+`)
	printedWork     = lazy.Compile(`(?m)^WORK=(.*)$`)
	printedLink     = lazy.Compile(`(?m)^.* -importcfg .*` + layoutFlag + `.*$`)
)

// findLinkStep reads what go printed with -x and -work. It is nil if go did not link.
func findLinkStep(log string) *linkStep {
	work, line := printedWork.FindStringSubmatch(log), printedLink.FindString(log)
	if work == nil || line == "" {
		return nil
	}
	var step linkStep
	for m := printedVariable.FindStringSubmatch(line); m != nil; m = printedVariable.FindStringSubmatch(line) {
		step.env = append(step.env, m[1]+"="+m[2]+unquote(m[3]))
		line = line[len(m[0]):]
	}
	for _, word := range printedWord.FindAllString(line, -1) {
		step.argv = append(step.argv, strings.ReplaceAll(unquote(word), "$WORK", work[1]))
	}
	return &step
}

func unquote(word string) string {
	if !strings.HasPrefix(word, `"`) {
		return word
	}
	plain, _ := strconv.Unquote(word)
	return plain
}

// Restore gives the program the usual layout again, and the symbols that a disassembler needs.
func (p *Program) Restore(ctx context.Context) error { return p.link(ctx, 0) }
