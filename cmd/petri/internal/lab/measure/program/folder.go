package program

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A program is run hundreds of times, two at once, and in forms that nobody wrote. So it never runs in the
// user's folder, but in a view: a private copy, which is put back after every run.
//
// Looking at every file after every run would take longer than a small tool does. So in a large folder only
// the first run of each build gets that look, and it is made alone. What it has touched, and what the
// arguments name, is hot: looked at after every run. The rest is shared among the views by hard links, and is
// looked at once more when the race has ended.
//
// Some paths still lead to the user's own files: absolute ones, links out of the folder, and files that
// are too large to copy. Those are watched during each first run.

// A Folder is the current one, as every run finds it.
type Folder struct {
	scratch string
	skip    func(path string) bool
	// here is its real path, and typed the one that the shell has for it.
	here, typed string
	// tops are copied, and watched are the user's paths that a run could still reach.
	tops, watched []string
	// named are those of the arguments.
	named []string

	mu sync.Mutex
	// hot and written have the user's paths. What has been written is never shared.
	hot, written map[string]bool
	views, idle  []*view
}

// NewFolder makes its views in scratch. They leave out petri's results, which go to out.
func NewFolder(scratch *disk.Scratch, out string, runs []Run) (f *Folder, err error) {
	f = &Folder{hot: map[string]bool{}, written: map[string]bool{}}
	f.typed, err = os.Getwd()
	if err == nil {
		f.here, err = filepath.EvalSymlinks(f.typed)
	}
	if err != nil {
		return nil, err
	}
	f.scratch, _ = scratch.Beside(f.here+string(filepath.Separator), out) // by a name that is not that of the sources' folder
	tops := []string{f.here}
	f.watched = []string{repositoryAround(f.here)}
	for _, run := range runs {
		for _, word := range append([]string{run.Input}, run.Args...) {
			_, value, _ := strings.Cut(word, "=")
			tops = append(tops, f.name(word)...)
			tops = append(tops, f.name(value)...)
		}
	}
	f.tops = disk.Outermost(tops)
	f.skip = scratch.OwnFiles(out, tops...)
	return f, nil
}

// name notes a word that may be a path. It returns what has to be copied for it.
func (f *Folder) name(word string) (tops []string) {
	word = strings.TrimSuffix(word, "...") // as in a pattern of go's
	path := f.inView(word, "")
	switch isAbsolute := filepath.IsAbs(path); {
	case word == "":
	case isAbsolute && !disk.Within(f.here, path):
		if !disk.Within(path, f.here) && !disk.Within(path, f.scratch) && !systemFiles.MatchString(path) {
			f.watched = append(f.watched, filepath.Clean(path))
		}
	default:
		if !isAbsolute {
			path = filepath.Join(f.here, path)
		}
		f.named = append(f.named, filepath.Clean(path))
		if _, err := os.Lstat(path); err == nil && !disk.Within(path, f.scratch) {
			return []string{filepath.Clean(path)}
		}
	}
	return nil
}

var systemFiles = lazy.Compile(`^/(dev|proc|sys)(/|$)`)

// repositoryAround is the folder itself if it is in none, or in one that takes in all of the user's home.
func repositoryAround(dir string) string {
	home, _ := os.UserHomeDir()
	for top := dir; top != filepath.Dir(top) && top != home; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// inView turns an absolute path into the current folder to a view's, also after a flag's "=".
func (f *Folder) inView(word string, m disk.Mirror) string {
	flag, path := "", word
	if at := strings.Index(word, "="); at >= 0 && !filepath.IsAbs(word) {
		flag, path = word[:at+1], word[at+1:]
	}
	for _, here := range []string{f.here, f.typed} {
		if rest, ok := strings.CutPrefix(path, here); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
			return flag + m.Path(f.here) + rest
		}
	}
	return word
}

// Prepare makes views for so many runs at once, so that no sample has to wait for one.
func (f *Folder) Prepare(runs int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.views) < runs {
		err := f.addView()
		if err != nil {
			return err
		}
	}
	return nil
}

// take returns a view that nothing else uses, until it is given to putBack.
func (f *Folder) take() (*view, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.idle) == 0 {
		err := f.addView()
		if err != nil {
			return nil, err
		}
	}
	v := f.idle[0]
	f.idle = f.idle[1:]
	return v, nil
}

// fewFiles can all be looked at in about a millisecond.
const fewFiles = 500

func (f *Folder) addView() error {
	v := &view{Mirror: disk.Mirror(filepath.Join(f.scratch, fmt.Sprintf("view%04d", views.Add(1))))}
	copier := disk.Copier{Room: disk.UsualRoom, Skip: func(path string) bool { return f.skip(path) || isObjectStore(path) }}
	if len(f.views) > 0 {
		first := f.views[0]
		copier.Twin = func(path string) string {
			info := first.files[first.Path(path)]
			if info == nil || f.written[path] || f.hot[path] && info.Size() < disk.LargeFile {
				return ""
			}
			return first.Path(path)
		}
	}
	for _, top := range f.tops {
		shared, err := v.Copy(top, copier)
		if err != nil {
			return fmt.Errorf("cannot copy %s for the program to run in: %w", top, err)
		}
		f.watched = human.Union(f.watched, shared...)
	}
	for _, top := range f.tops {
		v.Link(filepath.Dir(top))
		for _, store := range objectStores {
			if _, err := os.Stat(filepath.Join(top, ".git", store)); err == nil {
				disk.Lend(filepath.Join(top, ".git", store), v.Path(filepath.Join(top, ".git", store)))
			}
		}
	}
	v.files = disk.Snap(nil, string(v.Mirror))
	for path, info := range v.files {
		if info.IsDir() {
			v.settle(path)
		}
	}
	if len(f.views) == 0 {
		f.findHot(v)
	}
	f.views = append(f.views, v)
	f.idle = append(f.idle, v)
	return nil
}

var views atomic.Int64

// objectStores are the large parts of a .git, to which git only adds.
var objectStores = []string{"objects", "lfs", "modules"}

func isObjectStore(path string) bool {
	return filepath.Base(filepath.Dir(path)) == ".git" && slices.Contains(objectStores, filepath.Base(path))
}

func (f *Folder) findHot(v *view) {
	var copied, named []string
	for own := range v.files {
		path := v.Original(own)
		holds := func(folder string) bool {
			return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
		}
		switch {
		case slices.Contains(f.named, path) || v.files[own].IsDir() && disk.Within(path, f.here):
			f.hot[path] = true
		case isGits(path):
		case slices.ContainsFunc(f.named, holds):
			named = append(named, path)
		case slices.ContainsFunc(f.tops, holds):
			copied = append(copied, path)
		}
	}
	if len(copied) > fewFiles {
		copied = nil
	}
	if len(named) > fewFiles {
		named = nil
	}
	for _, path := range slices.Concat(copied, named) {
		f.hot[path] = true
	}
}

func isGits(path string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), ".git")
}

// touched returns the view's paths that a run has changed: any, or only those that are hot.
func (f *Folder) touched(v *view, thoroughly bool) []string {
	if thoroughly {
		return v.changed(maps.Keys(v.files))
	}
	f.mu.Lock()
	var hot []string
	for path := range f.hot {
		hot = append(hot, v.Path(path))
	}
	f.mu.Unlock()
	return v.changed(slices.Values(hot))
}

// putBack undoes a run, and makes what it has touched hot.
func (f *Folder) putBack(v *view, touched []string, alone bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	spread := false // to the other views, through a hard link
	for _, own := range touched {
		if info, path := v.files[own], v.Original(own); info != nil {
			isShared := !f.written[path] && (!f.hot[path] || info.Size() >= disk.LargeFile)
			spread = spread || isShared && info.Mode().IsRegular()
			f.hot[path], f.written[path] = true, true
		}
	}
	if spread && alone {
		for _, other := range f.idle {
			disk.RemoveAll(string(other.Mirror))
		}
		f.views, f.idle = []*view{v}, nil
	}
	f.idle = append(f.idle, v)
	return v.restore(touched)
}

// Strays lists the files that some run has changed unseen, so that later ones may have had other work.
func (f *Folder) Strays() (names []string) {
	for _, v := range f.views {
		for _, own := range f.touched(v, true) {
			if !isGits(own) {
				names = human.Union(names, f.nameOf(v.Original(own)))
			}
		}
	}
	return names
}

// nameOf is a path as the user would give it.
func (f *Folder) nameOf(path string) string {
	name, err := filepath.Rel(f.here, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(name)
}

// guard makes a run during which nothing else of petri's does. It fails if the run has changed a file of the user's.
func (f *Folder) guard(run func() error) error {
	undo := disk.Guard(func(path string) bool { return f.skip(path) || filepath.Base(path) == ".git" }, f.watched...)
	err := run()
	if changed := undo(); changed != nil {
		return fmt.Errorf("the program %w. petri runs it hundreds of times, and two at once, so it stops here. "+
			"Only what a relative path names, up to %s, is given to each run as a copy", changed, human.Bytes(disk.UsualRoom))
	}
	return err
}
