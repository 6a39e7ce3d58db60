package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/gate"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// Contents are all that a report shows.
type Contents struct {
	// Runs start with the folder's own, if it has one.
	Runs   []Run
	graphs []graph
}

// A Run is one race, with all that the terminal said of it.
type Run struct {
	// Folder is "." for the report's own.
	Folder string
	rank.Ranking
	// Comparison is nil unless the race was against a revision.
	Comparison *gate.Comparison
	Faults     []string

	base record.Setup
}

type graph struct {
	flame.Caption
	path string // from the report
	svg  []byte
}

// Load reads the runs and the flame graphs in a folder and below it. Peers, for
// one, are often raced apart, on other inputs or fewer cores.
func Load(dir string) (c Contents, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch full := filepath.Join(dir, name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case entry.IsDir():
			return c.addRun(full, name)
		case path.Ext(name) == ".svg":
			svg, err := os.ReadFile(full)
			if caption, ok := flame.Identify(svg); ok {
				c.graphs = append(c.graphs, graph{caption, name, svg})
			}
			return err
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.Runs == nil && c.graphs == nil {
		err = fmt.Errorf("%s holds no %s and no flame graph; petri bench --out DIR writes one, and so does go test -bench",
			dir, record.FileName)
	}
	return c, err
}

func (c *Contents) addRun(dir, name string) error {
	run, err := LoadFile(filepath.Join(dir, record.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	run.Folder = name
	c.Runs = append(c.Runs, run)
	return err
}

// LoadFile reads one file of results, or standard input for "-". A base file
// beside it makes it a gated run.
func LoadFile(file string) (Run, error) {
	tree, err := record.Read(file)
	if err != nil {
		return Run{}, err
	}
	run := Run{Folder: ".", Ranking: rank.New(tree), Faults: tree.Faults()}
	if len(tree.Rows) == 0 && tree.Identical == nil && run.Faults == nil {
		return run, fmt.Errorf("%s holds no benchmark results", file)
	}
	base, err := record.Read(filepath.Join(filepath.Dir(file), record.BaseFileName))
	if errors.Is(err, fs.ErrNotExist) || filepath.Base(file) != record.FileName {
		if tree.Setup.Gate != nil {
			run.Warnings = append(run.Warnings, "this run was a gate, but its verdict needs its "+record.BaseFileName)
		}
		return run, nil
	}
	if err != nil {
		return run, err
	}
	c := gate.CompareFolder(base, tree)
	c.Warn(run.Warnings...)
	run.Comparison, run.Warnings, run.Faults = &c, c.Warnings, c.Problems()
	run.base = base.Setup
	return run, nil
}
