package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// testFiles lists a folder's _test.go files and its testdata.
func testFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name == "testdata" || strings.HasSuffix(name, "_test.go") {
			names = append(names, name)
		}
	}
	return names
}

// lendTests puts the new side's tests of a package into a revision's checkout.
// There is nothing to restore if the revision lacks the package.
func (p *Project) lendTests(pkg *Package, to *Side) (restore func() error, err error) {
	relative := p.New.Relative(pkg.Dir)
	dir := filepath.Join(to.Root(), relative)
	// A large folder that git ignores is only a link to the working tree's.
	resolved, _ := filepath.EvalSymlinks(dir)
	if relative == "" || to.Revision == nil || resolved != dir {
		return nil, nil
	}
	aside, err := os.MkdirTemp(to.Aside, "tests-")
	move := func(from, to string) (err error) {
		for _, name := range testFiles(from) {
			err = cmp.Or(err, os.Rename(filepath.Join(from, name), filepath.Join(to, name)))
		}
		return err
	}
	if err == nil {
		err = move(dir, aside)
	}
	for _, name := range testFiles(pkg.Dir) {
		err = cmp.Or(err, disk.Copy(filepath.Join(pkg.Dir, name), filepath.Join(dir, name)))
	}
	return func() error {
		for _, name := range testFiles(dir) {
			os.RemoveAll(filepath.Join(dir, name))
		}
		return move(aside, dir)
	}, err
}

// buildOwnTests is for a package in which the borrowed tests did not build. It may
// turn out not to be wanted with its own, and then its side lacks it.
func (p *Project) buildOwnTests(ctx context.Context, lent *Package, cause error) error {
	side := lent.Side
	_, complaints := child.Excerpt(cause.Error())
	p.Warn("--same-tests: the new tests of %s do not build on %s, so it keeps its own: %s",
		lent.Twin, side.Name, complaints[min(1, len(complaints)-1)]) // the first line only names the package
	err := lent.restore()
	if err != nil {
		return err
	}
	delete(side.packages, lent.Twin)
	matched, err := side.List(ctx, lent.Dir, ".")
	if err != nil || len(matched) == 0 || !p.wants(matched[0]) {
		return err
	}
	own := p.newPackage(side, matched[0], lent.Twin)
	side.packages[own.Twin] = own
	return own.build(ctx)
}

// HasNewTests reports whether the package has been given the new side's tests.
func (pkg *Package) HasNewTests() bool { return pkg.restore != nil }
