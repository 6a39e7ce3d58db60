package puzzles

import (
	"context"
	"errors"
	"fmt"

	"example.com/petri/cmd/petri/internal/lab/build"
	"example.com/petri/cmd/petri/internal/lab/child"
	"example.com/petri/cmd/petri/internal/lab/race"
)

const module = "example.com/petri"

// Checkout returns the root of the petri checkout around the current folder, or "".
func Checkout(ctx context.Context) string {
	root, _ := child.Command{Argv: []string{"go", "list", "-m", "-f", "{{if .Main}}{{.Dir}}{{end}}", module}}.Output(ctx)
	return root
}

// A Build is petri as made from one side's code.
type Build struct {
	*build.Source
	*build.Program
}

// Side readies a field for the build's engines.
func (b Build) Side(field *race.Field) Side {
	b.Describe(&field.Run)
	return Side{field, b.Program.Path, b.Program}
}

// BuildPair builds the checkout's working tree and one of its revisions, the
// same way. The running petri will not do for the first: it may be older than
// the tree, or built with other flags.
func BuildPair(ctx context.Context, rev, scratch string) (tree, base Build, err error) {
	root := Checkout(ctx)
	if root == "" {
		return tree, base, errors.New("--against needs Go and git, and for the engines it has to run inside a checkout of petri")
	}
	tree.Source, err = build.Tree(ctx, root, scratch)
	if err == nil {
		base.Source, err = tree.At(ctx, root, rev)
	}
	if err != nil {
		return tree, base, err
	}
	for _, b := range []*Build{&base, &tree} {
		b.Program, err = b.Command(ctx, b.Source.Path(root), "./cmd/petri")
		if err != nil {
			return tree, base, fmt.Errorf("cannot build %s: %w", b.Name, err)
		}
	}
	return tree, base, nil
}
