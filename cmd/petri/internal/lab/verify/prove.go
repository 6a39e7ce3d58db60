package verify

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/syntax"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/oracle"
	"example.com/petri/cmd/petri/internal/lab/verify/prog"
	"example.com/petri/cmd/petri/internal/lab/verify/search"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// Each finding comes with a plain Go test, which petri runs on both sides, behind the same wall as
// the workers. One whose test proves nothing has been seen all the same, and is reported with the reason.

func (c *comparison) printers() (printers [2]prog.Printer) {
	for i, s := range c.sides {
		inside := slices.ContainsFunc(c.named, func(name string) bool { return !token.IsExported(name) })
		printers[i] = prog.Printer{API: c.plan.API, Side: i, Name: s.Package.Name, Path: s.Package.ImportPath, Inside: inside}
	}
	return printers
}

// findings puts first a function that was itself changed, and then short programs.
func (c *comparison) findings(result search.Result) (all []oracle.Finding) {
	for d := range maps.Values(result.Differences) {
		if f := d.Finding(c.printers()); !c.namesOwnFolder(f.Old + f.New) {
			all = append(all, f)
		}
	}
	length := func(f oracle.Finding) int {
		if c.isChanged(f.Function) {
			return len(f.Call)
		}
		return len(f.Call) + 1<<30
	}
	slices.SortFunc(all, func(a, b oracle.Finding) int { return cmp.Or(length(a)-length(b), cmp.Compare(a.Function, b.Function)) })
	return all
}

func (c *comparison) accepts(f oracle.Finding) bool {
	return c.plan.Accepted(f.Function) || c.plan.Accepted(f.Shown)
}

// namesOwnFolder reports whether a text has the path of a side's copy or of its binary. Those differ, which is no change of theirs.
func (c *comparison) namesOwnFolder(text string) bool {
	folders := []string{c.Old.Side.Mirror(), c.New.Side.Mirror(), c.Scratch.Dir}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(text, folder) })
}

// A proof is one finding's test, in each side's names.
type proof struct {
	name  string
	files [2][]byte
	race  bool
	// flaw says why it proves nothing, if it does not.
	flaw string
}

const passesOnBoth, failsOnBoth = "its test passes on the new side too", "its test fails on the old side too"

func (c *comparison) prove(ctx context.Context, findings []oracle.Finding) {
	proofs := map[int]*proof{}
	for i, f := range findings {
		if !f.Minor {
			proofs[i] = c.write(f)
		}
	}
	all := slices.SortedFunc(maps.Values(proofs), func(a, b *proof) int { return cmp.Compare(a.name, b.name) })
	c.runProofs(ctx, slices.DeleteFunc(slices.Clone(all), func(p *proof) bool { return p.race }))
	c.runProofs(ctx, slices.DeleteFunc(all, func(p *proof) bool { return !p.race }), "-race")
	for i, f := range findings {
		d := record.Difference{Package: c.Path, Function: f.Function, Kind: f.Kind, Call: f.Call, Minor: f.Minor, Race: f.Race, Accepted: c.accepts(f)}
		d.Old, d.New = excerpts(f.Old, f.New)
		d.Runs = c.partsRunBy(f)
		d.File, d.Line = c.placeOf(f.Function)
		switch p := proofs[i]; {
		case p == nil:
		case p.flaw == passesOnBoth && f.Disproved != "":
			d.Kind, d.Minor = f.Disproved, true
		case f.Race && strings.HasPrefix(p.flaw, failsOnBoth):
			d.Kind, d.Minor, d.Old = "has a data race, which may not be new", true, "its test fails too"
		case strings.HasPrefix(p.flaw, failsOnBoth) && address.ReplaceAllString(f.Old, "") == address.ReplaceAllString(f.New, ""):
			d.Kind, d.Minor = "shows an address, which is another in every binary", true
		case p.flaw != "":
			d.Unproved = p.flaw
		default:
			d.Test, d.Unproved = c.save(p)
		}
		c.Differences = append(c.Differences, d)
	}
}

// The address of a function is the same in each process of one binary, so only a test can tell it from a result.
var address = lazy.Compile(`0x[0-9a-f]{5,}|\d{7,}|checksum \w+`)

func (c *comparison) write(f oracle.Finding) *proof {
	names := []string{c.Old.Side.Name, c.New.Side.Name}
	copy(names, c.named)
	comment := fmt.Sprintf("// petri verify found that %s %s.\n// This test passes on %s, and fails on %s.",
		f.Function, f.Kind, human.Printable(names[prog.Old]), human.Printable(names[prog.New]))
	p := &proof{name: gotest.Name(c.New.Dir, f.Function, c.Path+f.Call), race: f.Race}
	for side, test := range f.Tests {
		p.files[side] = test.File(p.name, comment)
	}
	return p
}

func (r *Request) save(p *proof) (path, flaw string) {
	out, err := disk.Folder(r.Out)
	if err == nil {
		r.Out, path = out, filepath.Join(out, record.FoundFolder, gotest.FileOf(p.name))
		err = disk.Write(path, p.files[prog.New])
	}
	if err != nil {
		return "", "its test could not be kept: " + err.Error()
	}
	return path, ""
}

func (c *comparison) runProofs(ctx context.Context, proofs []*proof, flags ...string) {
	if len(proofs) == 0 {
		return
	}
	var binaries [2]string
	err := onBothSides(func(side int) (err error) {
		var files [][]byte
		for _, p := range proofs {
			files = append(files, p.files[side])
		}
		binaries[side], err = c.sides[side].BuildTests(ctx, files, c.tables[side].Borrowed, flags...)
		return err
	})
	for _, p := range proofs {
		switch {
		case err == nil:
			p.flaw = c.flawOf(ctx, p, binaries)
		case len(proofs) > 1: // one is not to spoil the others
			c.runProofs(ctx, []*proof{p}, flags...)
		default:
			p.flaw = "its test does not build: " + gist(err)
		}
	}
}

func (c *comparison) flawOf(ctx context.Context, p *proof, binaries [2]string) string {
	// The wall lets the worker's pipes be used, so nothing else may get their numbers. A test of what is printed needs one.
	from, into, _ := os.Pipe()
	defer from.Close()
	defer into.Close()
	run := func(side int) error {
		command := c.sides[side].Command(binaries[side], c.walls.test...)
		command.Argv = append(command.Argv, "-test.run=^Test"+p.name+"$", "-test.paniconexit0")
		command.Files = []*os.File{from, into}
		command.Limit = time.Minute
		_, err := command.Run(ctx)
		return err
	}
	if err := run(prog.Old); err != nil {
		return failsOnBoth + ": " + gist(err)
	}
	switch err := run(prog.New); {
	case err == nil:
		return passesOnBoth
	case host.DeathOf(err).Death == host.Walled:
		return "its test meets the wall"
	}
	return ""
}

// partsRunBy names the changed declarations of which a finding's program runs a changed statement.
func (c *comparison) partsRunBy(f oracle.Finding) (names []string) {
	for _, i := range f.Ran {
		b := c.sides[prog.New].blocks[i]
		for _, p := range c.change.Parts() {
			if b.heat == search.Hot && slices.ContainsFunc(b.statements, func(s change.Statement) bool { return slices.Contains(p.Statements, s) }) {
				names = human.Union(names, p.Name)
			}
		}
	}
	return names
}

// placeOf is where the new side declares a function, or else its first changed line.
func (c *comparison) placeOf(function string) (file string, line int) {
	for _, file := range slices.Concat(c.sides[prog.New].packages...) {
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok && syntax.NameOf(f) == prog.PlainName(function) {
				return file.name, file.Line(d.Pos())
			}
		}
	}
	for _, p := range c.change.Parts() {
		return p.File, p.Line
	}
	return "", 0
}

// excerpts cut two long texts down to where they part.
func excerpts(old, new string) (string, string) {
	const room, before = 200, 40
	at := 0
	for at < len(old) && at < len(new) && old[at] == new[at] {
		at++
	}
	cut := func(text string) string {
		if max(len(old), len(new)) > room && at > before {
			text = "…" + text[at-before:]
		}
		if len(text) > room {
			text = text[:room] + "…"
		}
		return strings.ToValidUTF8(text, "")
	}
	return cut(old), cut(new)
}
