// Package build makes programs from a working tree or from its revisions, with the user's own go command.
// Every side is a private copy, the working tree too, so no code that petri runs starts in the user's folder.
package build

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A Source is the code of one variant, ready to be built.
type Source struct {
	Variant
	Commit string
	// Borrowed are the working tree's ignored paths that it was given.
	Borrowed []string
	// Aside is a folder on the file system of its copy.
	Aside string
	// Runner, TestFlags and Skip are what GOFLAGS has for a test binary.
	Runner, TestFlags []string
	Skip              string

	builder  *Builder
	checkout revision.Checkout
	// dir holds its programs. Those of all sources are as long, which keeps their stacks aligned alike.
	dir      string
	env      []string
	flags    []string
	ldflags  []string
	gcflags  string
	overlay  map[string]string
	toolexec []string
	// inputs are the files that its flags name, and profile is that of -pgo.
	inputs  []string
	profile string
	// top is the Go of the builder's folder. toolchains are by folder, and used by release.
	top        *Toolchain
	toolchains sync.Map
	used       map[string]*Toolchain
	programs   atomic.Int64
	// returned were borrowed, but did not compile.
	returned []string
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *Source) readEnv(ctx context.Context) (err error) {
	dir := s.builder.Dirs[0]
	for !exists(s.Path(dir)) { // the folder may be new
		dir = filepath.Dir(dir)
	}
	s.top, err = s.toolchainAt(ctx, s.Path(dir))
	if err != nil {
		return err
	}
	err = s.readFlags(s.top.settings["GOFLAGS"])
	if tags := s.builder.Tags; tags != "" {
		for _, flag := range s.Flags {
			if name, value, _ := splitFlag(flag); name == "tags" {
				tags += "," + value
			}
		}
		s.flags = append(s.flags, "-tags="+strings.ReplaceAll(tags, " ", ","))
	}
	return err
}

// Path returns where this side has an absolute path of the working tree.
func (s *Source) Path(original string) string {
	// Only the way to the repository is resolved: a link inside it may differ between revisions.
	if resolved, err := filepath.EvalSymlinks(original); err == nil && !disk.Within(s.checkout.Root, original) {
		original = resolved
	}
	return s.checkout.Path(original)
}

// Root is the top of this side's copy: that of the repository or, without a revision to compare, of the module.
func (s *Source) Root() string { return s.checkout.Path(s.checkout.Root) }

// Original is the reverse of Path.
func (s *Source) Original(path string) string { return s.checkout.Original(path) }

// Relative returns one of this side's paths from its Root, with slashes, or "" if it lies outside.
func (s *Source) Relative(path string) string { return disk.Relative(s.Root(), path) }

// inWorkingTree reports whether a revision's build reaches into the working tree.
func (s *Source) inWorkingTree(path string) bool {
	return s.Revision != nil && disk.Within(s.checkout.Root, path) && !s.builder.Scratch.Holds(path)
}

// Describe notes in a run what built it, and what a reader should know of that.
func (s *Source) Describe(run *record.Run) {
	run.Setup.Commit = cmp.Or(s.Commit, "unknown")
	s.describeGo(run)
	if s.checkout.Sparse {
		run.Warn("this is a sparse checkout, so only the packages in it were compared")
	}
	if s.checkout.Pointers != nil {
		run.Warn("the working tree has only Git LFS pointers for %s, so both sides read those and not the content; run git lfs pull",
			human.Names(s.checkout.Pointers))
	}
	if s.builder.elsewhere {
		run.Warn("the benchmarks ran on another file system than that of the working tree, so one that uses files " +
			"may have another time there; set TMPDIR to a folder on the same one")
	}
}

// Remove frees the disk of the checkout and the programs.
func (s *Source) Remove() {
	os.RemoveAll(s.dir)
	os.RemoveAll(s.Aside)
	disk.RemoveAll(string(s.checkout.Mirror))
}

// Mirror is the private folder that stands for the root of the file system.
func (s *Source) Mirror() string { return string(s.checkout.Mirror) }
