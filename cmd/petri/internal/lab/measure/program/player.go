package program

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// A Player is one build of a program.
type Player struct {
	// Path has the name that go build gives it, in a folder of its own.
	Path  string
	Env   []string
	Limit time.Duration
	// Source is the private folder in which it was built, if any. What is below that stands for the user's own path.
	Source string
	// Stderr, unless it is nil, gets all of the standard error.
	Stderr io.Writer

	launcher *Launcher
	folder   *Folder
	// home stands for the root, in the paths of the user's home and cache.
	home disk.Mirror
}

// Enter gives a player a home of its own.
func (f *Folder) Enter(p *Player, l *Launcher) error {
	dir, err := os.MkdirTemp(f.scratch, "home")
	if err != nil {
		return err
	}
	p.launcher, p.folder, p.home = l, f, disk.Mirror(dir)
	// Whoever looks the program up by its name has to find this side.
	p.Env = append(p.homeSettings(), append(p.Env, "PATH="+filepath.Dir(p.Path)+string(filepath.ListSeparator)+os.Getenv("PATH"))...)
	return nil
}

// homeSettings name an empty cache, and a home that has links to all of the user's. Only what bears the program's name is a copy.
func (p *Player) homeSettings() (settings []string) {
	home, noHome := os.UserHomeDir()
	cache, noCache := os.UserCacheDir()
	if noCache == nil && os.MkdirAll(p.home.Path(cache), 0o700) == nil {
		settings = append(settings, "XDG_CACHE_HOME="+p.home.Path(cache), "LocalAppData="+p.home.Path(cache))
	}
	if noHome != nil || runtime.GOOS == "windows" || os.MkdirAll(p.home.Path(filepath.Join(home, ".cache")), 0o700) != nil {
		return settings
	}
	config, _ := os.UserConfigDir()
	name := filepath.Base(p.Path)
	for _, own := range []string{filepath.Join(home, "."+name), filepath.Join(home, "."+name+"rc"), filepath.Join(config, name)} {
		if _, err := os.Stat(own); err == nil && filepath.IsAbs(own) {
			p.home.Copy(own, disk.Copier{Room: disk.UsualRoom})
		}
	}
	for _, folder := range []string{config, filepath.Dir(cache)} {
		if folder != home && disk.Within(home, folder) && os.MkdirAll(p.home.Path(folder), 0o700) == nil {
			defer p.home.Link(folder)
		}
	}
	defer p.home.Link(home) // once all of its own folders are there
	if disk.Within(home, config) {
		settings = append(settings, "XDG_CONFIG_HOME="+p.home.Path(config))
	}
	return append(settings, "HOME="+p.home.Path(home))
}

// Run may be called while others run.
func (p *Player) Run(ctx context.Context, r Run) (Result, error) { return p.run(ctx, r, false) }

// RunAlone is for the first run, while nothing else runs. It finds out what the program touches, and fails
// if that is a file of the user's.
func (p *Player) RunAlone(ctx context.Context, r Run) (result Result, err error) {
	err = p.folder.Prepare(1) // which finds the links to watch
	if err == nil {
		err = p.folder.guard(func() error {
			result, err = p.run(ctx, r, true)
			return err
		})
	}
	return result, err
}

// A Crash is the program's fault, and any other error of a run is not.
type Crash struct {
	Cause     error
	Complaint string
}

func (c *Crash) Error() string { return c.Cause.Error() }

func (p *Player) run(ctx context.Context, r Run, alone bool) (result Result, err error) {
	temp, err := disk.Temp()
	if err != nil {
		return result, err
	}
	defer disk.RemoveAll(temp)
	v, err := p.folder.take()
	if err != nil {
		return result, err
	}
	private := []string{filepath.Dir(p.Path) + string(filepath.Separator), "", string(v.Mirror), "", string(p.home), "", temp, os.TempDir()}
	if p.Source != "" {
		private = append(private, p.Source, "")
	}
	hide := strings.NewReplacer(private...)
	printed := &output{hide: hide}
	var complaint child.Tail
	command := child.Command{
		Argv: []string{p.Path}, Dir: v.Path(p.folder.here), Env: slices.Concat(disk.TempSettings(temp), r.Env, p.Env),
		Stdout: printed, Stderr: cmp.Or[io.Writer](p.Stderr, &complaint), Limit: p.Limit,
	}
	for _, word := range r.Args {
		command.Argv = append(command.Argv, p.folder.inView(word, v.Mirror))
	}
	result, err = p.launcher.launch(ctx, command, p.folder.inView(r.Input, v.Mirror))
	result.Complaint = child.Quote("", "%s", hide.Replace(complaint.String()))
	if err != nil && ctx.Err() == nil {
		err = &Crash{err, result.Complaint}
	}
	touched := p.folder.touched(v, alone)
	result.printed = printed.end()
	result.written = v.outputs(touched, p.folder.nameOf, hide)
	return result, cmp.Or(p.folder.putBack(v, touched, alone), err)
}
