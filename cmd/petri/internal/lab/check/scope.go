package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/source/revision"
)

// scope fills in what the user has left out: the old side, and a pattern for each module that the change reaches.
func (r *Request) scope(ctx context.Context) error {
	dir := "."
	if len(r.Packages.Patterns) > 0 {
		dir = project.FolderOf(r.Packages.Patterns[0])
	}
	repository, err := revision.Open(ctx, dir)
	if err != nil {
		return err
	}
	r.Against = cmp.Or(r.Against, repository.Base(ctx))
	r.Packages.Against = r.Against
	if len(r.Packages.Patterns) > 0 {
		return nil
	}
	spec, _ := revision.ParseSpec(r.Against) // the command has checked it
	rng, err := repository.Range(ctx, spec)
	if err != nil {
		return fmt.Errorf("--against: %w", err)
	}
	files, modules, err := repository.Touched(ctx, rng)
	if err != nil {
		return err
	}
	for _, folder := range reachedModules(repository.Root, files, modules) {
		r.Packages.Patterns = append(r.Packages.Patterns, filepath.Join(repository.Root, folder, "..."))
	}
	if r.Packages.Patterns == nil {
		return errors.New("this repository has no go.mod, so there is no Go module to check")
	}
	return nil
}

// reachedModules are the folders of those that hold a changed file, and of those that may be built with one of these from
// its folder. If there are none, it is the first module, so that the result can say so.
func reachedModules(root string, files, modules []string) (reached []string) {
	var folders []string
	for _, module := range modules {
		folder := path.Dir(module)
		isPassedOver := folder != "." && slices.ContainsFunc(strings.Split(folder, "/"), build.PassesOver)
		if _, err := os.Stat(filepath.Join(root, folder)); err == nil && !isPassedOver {
			folders = append(folders, folder)
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for _, file := range files {
		for _, folder := range slices.Backward(folders) {
			if folder == "." || strings.HasPrefix(file, folder+"/") {
				reached = human.Union(reached, folder)
				break
			}
		}
	}
	read := func(folder string) *modfile.File {
		text, _ := os.ReadFile(filepath.Join(root, folder, "go.mod"))
		parsed, err := modfile.Parse("go.mod", text, nil)
		if err != nil || parsed.Module == nil { // go will say what is wrong with it
			return &modfile.File{Module: &modfile.Module{}}
		}
		return parsed
	}
	_, noWorkspace := os.Stat(filepath.Join(root, "go.work"))
	for i := 0; i < len(reached); i++ {
		changed := read(reached[i]).Module.Mod.Path
		for _, folder := range folders {
			user := read(folder)
			replaces := slices.ContainsFunc(user.Replace, func(r *modfile.Replace) bool { return r.Old.Path == changed && r.New.Version == "" })
			requires := slices.ContainsFunc(user.Require, func(r *modfile.Require) bool { return r.Mod.Path == changed })
			if replaces || requires && noWorkspace == nil {
				reached = human.Union(reached, folder)
			}
		}
	}
	if reached == nil {
		return folders[:min(1, len(folders))]
	}
	return reached
}
