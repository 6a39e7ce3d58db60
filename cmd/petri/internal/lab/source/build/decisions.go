package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Decision is what the compiler made of one line.
type Decision struct {
	// Kind is record.Inline for a function that it can inline, record.Escape for a
	// value that it moved to the heap, and record.Bounds for a check that it kept.
	Kind record.Cause
	// File is from the repository's root.
	File string
	Line int
	// Subject is the function or the value.
	Subject string
}

var diagnostic = lazy.Compile(
	`^(.+\.go):(\d+):\d+: (?:can inline (\S+)|moved to heap: (.+)|(.+) escapes to heap|(Found Is\w*InBounds)|leaking param: (\w+))$`)

// Leak is the kind of a decision that a parameter escapes.
const Leak record.Cause = "leak"

// Decisions compiles the editable packages that a package's tests use, and asks why.
func (s *Source) Decisions(ctx context.Context, pkg *Package) (all []Decision, err error) {
	flags := slices.Clone(s.flags)
	var targets []string
	for _, part := range pkg.Parts {
		path := part.PlainPath()
		isTest := strings.HasSuffix(path, ".test") || part.ForTest != "" && strings.HasSuffix(path, "_test")
		if slices.ContainsFunc(part.Files(), isPlainGo) && !isTest && !slices.Contains(targets, path) {
			targets = append(targets, path)
			flags = append(flags, "-gcflags="+path+"="+strings.TrimSpace(s.gcflags+" -m -d=ssa/check_bce"))
		}
	}
	if targets == nil {
		return nil, nil
	}
	overlay, err := overlayFlag(s.overlay, filepath.Join(s.dir, "overlay.json"))
	if err != nil {
		return nil, err
	}
	var log strings.Builder
	command := s.goCommand(pkg.seenFrom, slices.Concat([]string{"build", "-buildvcs=false", "-o", os.DevNull}, flags, overlay, targets)...)
	command.Stderr = &log
	_, err = command.Run(ctx)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot ask the compiler for its decisions: %s", child.Quote(err.Error(), "%s", log.String()))
	}
	folders := pkg.Folders()
	folder := ""
	for line := range strings.Lines(log.String()) {
		line = strings.TrimSpace(line)
		if path, ok := strings.CutPrefix(line, "# "); ok {
			folder = folders[path]
		}
		m := diagnostic.FindStringSubmatch(line)
		// A path is as seen from wherever go first compiled the package, so only its name is sure.
		if m == nil || !exists(filepath.Join(folder, filepath.Base(m[1]))) || strings.HasPrefix(m[1], pkg.Go.Root) {
			continue
		}
		d := Decision{Kind: record.Escape, File: s.Relative(filepath.Join(folder, filepath.Base(m[1]))), Subject: m[3] + m[4] + m[5] + m[7]}
		d.Line, _ = strconv.Atoi(m[2])
		if m[3] != "" {
			d.Kind = record.Inline
		} else if m[6] != "" {
			d.Kind = record.Bounds
		} else if m[7] != "" {
			d.Kind = Leak
		}
		all = append(all, d)
	}
	return all, err
}

func isPlainGo(file string) bool {
	return filepath.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go")
}
