package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/explain/history"
	"example.com/petri/cmd/petri/internal/lab/measure/experiment"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Contents are all that a report shows.
type Contents struct {
	// Runs start with the folder's own, if it has one.
	Runs []Run
	// Gaps name the shards that are missing.
	Gaps          []string
	histories     []*history.History
	verifications []verification
	graphs        []graph
	// sources are what the user named.
	sources []string
}

// A Run is one race, with all that the terminal said of it.
type Run struct {
	// Folder is "." for the report's own.
	Folder string
	experiment.Result
}

type graph struct {
	flame.Caption
	file string
	// made is when, if the caption does not say.
	made time.Time
	svg  []byte
}

// loadFolder reads the runs and the flame graphs in a folder and below it. Peers, for
// one, are often raced apart, on other inputs or fewer cores.
func loadFolder(dir string) (c Contents, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch full := filepath.Join(dir, name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case entry.IsDir():
			return c.addRun(full, name)
		case path.Ext(name) == ".svg":
			return c.addGraph(full)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.Runs == nil && c.graphs == nil && c.histories == nil && c.verifications == nil {
		err = fmt.Errorf("%s holds no %s and no flame graph; petri bench --out DIR writes one, and so does go test -bench",
			dir, record.FileName)
	}
	return c, err
}

func (c *Contents) addGraph(file string) error {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > flame.MostBytes {
		return nil
	}
	svg, err := os.ReadFile(file)
	if caption, ok := flame.Identify(svg); ok {
		c.graphs = append(c.graphs, graph{caption, file, info.ModTime(), svg})
	}
	return err
}

// titleOf marks a graph that was made before a race in its folder began.
func (c Contents) titleOf(g graph) string {
	made := cmp.Or(g.Date, g.made)
	if slices.ContainsFunc(c.Runs, func(r Run) bool { return r.Out == filepath.Dir(g.file) && made.Before(r.Setup.Date) }) {
		return g.Title + " (from before this run)"
	}
	return g.Title
}

// title names a file, since the folder may hold several.
func (c Contents) title() string {
	var names []string
	for _, source := range c.sources {
		if info, err := os.Stat(source); source == "-" {
			names = append(names, "standard input")
		} else if err == nil && !info.IsDir() || len(c.sources) > 1 {
			names = append(names, filepath.Base(source))
		}
	}
	if names == nil {
		return "petri report"
	}
	return "petri report of " + human.Names(names)
}

func (c *Contents) addRun(dir, name string) error {
	h, err := history.Load(dir)
	if err != nil {
		return err
	}
	if h != nil {
		h.Out = dir
		c.histories = append(c.histories, h)
	}
	v, err := record.LoadVerification(dir)
	if err != nil {
		return err
	}
	if v != nil {
		c.verifications = append(c.verifications, verification{v})
	}
	run, err := experiment.Load(filepath.Join(dir, record.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	c.Runs = append(c.Runs, Run{name, run})
	return err
}

// Load reads several folders or files, or standard input for "-".
func Load(sources ...string) (all Contents, err error) {
	all.sources = sources
	for _, source := range sources {
		var c Contents
		if info, statErr := os.Stat(source); source == "-" || statErr == nil && !info.IsDir() {
			c.Runs = []Run{{Folder: "."}}
			c.Runs[0].Result, err = experiment.Load(source)
		} else {
			c, err = loadFolder(source)
		}
		if err != nil {
			return all, err
		}
		for _, run := range c.Runs {
			if len(sources) > 1 {
				run.Folder = path.Join(filepath.ToSlash(source), run.Folder)
			}
			all.Runs = append(all.Runs, run)
		}
		all.histories = append(all.histories, c.histories...)
		all.verifications = append(all.verifications, c.verifications...)
		all.graphs = append(all.graphs, c.graphs...)
	}
	return all, all.joinShards()
}

func (c *Contents) joinShards() error {
	var shards []experiment.Result
	c.Runs = slices.DeleteFunc(c.Runs, func(run Run) bool {
		if run.Setup.Shard != nil {
			shards = append(shards, run.Result)
		}
		return run.Setup.Shard != nil
	})
	if shards == nil {
		return nil
	}
	whole, gaps, err := experiment.Join(shards)
	c.Gaps = gaps
	c.Runs = slices.Insert(c.Runs, 0, Run{".", whole})
	return err
}

// Comment is the results as one on a pull request.
func (c Contents) Comment() (text string) {
	for _, run := range c.Runs {
		text += run.Document().Markdown()
	}
	for _, v := range c.verifications {
		text += v.document().Markdown()
	}
	for _, h := range c.histories {
		text += h.Document().Markdown()
	}
	return text
}

// Status is nil if every run passes. Otherwise it is the gravest of their errors.
func (c Contents) Status(strict bool) error {
	var regression, undecided error
	var statuses []error
	for _, v := range c.verifications {
		statuses = append(statuses, v.status(strict))
	}
	for _, run := range c.Runs {
		statuses = append(statuses, run.Status(strict))
	}
	for _, err := range statuses {
		switch {
		case errors.Is(err, gate.ErrRegression):
			regression = cmp.Or(regression, err)
		case errors.Is(err, gate.ErrUndecided):
			undecided = cmp.Or(undecided, err)
		case err != nil:
			return err
		}
	}
	return cmp.Or(regression, undecided)
}
