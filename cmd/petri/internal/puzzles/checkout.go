package puzzles

import (
	"context"
	"errors"
	"fmt"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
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

// BuildPair builds the two sides of a range of the checkout, the new one first.
// The running petri will not do for the working tree: it may be older, or built
// with other flags.
func BuildPair(ctx context.Context, against string, scratch *disk.Scratch) (rng revision.Range, builds []Build, err error) {
	root := Checkout(ctx)
	if root == "" {
		return rng, nil, errors.New("--against needs Go and git, and for the engines it has to run inside a checkout of petri")
	}
	builder := &build.Builder{Dirs: []string{root}, Scratch: scratch}
	rng, err = builder.Range(ctx, against)
	if err != nil {
		return rng, nil, err
	}
	sources, err := builder.Sources(ctx, build.At(rng.New), build.At(&rng.Old))
	if err != nil {
		return rng, nil, err
	}
	for _, source := range sources {
		b := Build{Source: source}
		b.Program, err = b.Command(ctx, source.Path(root), "./cmd/petri")
		if err != nil {
			return rng, nil, fmt.Errorf("cannot build %s: %w", source.Name, err)
		}
		builds = append(builds, b)
	}
	return rng, builds, nil
}
