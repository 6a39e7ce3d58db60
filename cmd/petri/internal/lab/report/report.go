// Package report turns a run's folder into an HTML page and a Markdown twin.
package report

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/chart"
	"example.com/petri/cmd/petri/internal/lab/flame"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/safefile"
)

// A block is one piece of a report; one of its fields is set. Both formats are
// rendered from the same blocks, so they cannot drift apart.
type block struct {
	Heading, Subheading, Text, Warning string
	Table                              human.Table
	Charts                             []figure
	Flame                              *figure
}

type figure struct {
	Path, Title string // the path is relative to the report
	SVG         []byte
	Height      int
}

// Write reads dir and writes the report, and its charts, into it. It returns
// the paths of the two pages.
func Write(dir string) ([]string, error) {
	blocks, err := compose(dir)
	if err != nil {
		return nil, err
	}
	page, err := renderHTML(blocks)
	if err != nil {
		return nil, err
	}
	for _, b := range blocks {
		for _, c := range b.Charts {
			if err := safefile.Write(filepath.Join(dir, c.Path), c.SVG); err != nil {
				return nil, err
			}
		}
	}
	paths := []string{filepath.Join(dir, "report.html"), filepath.Join(dir, "report.md")}
	return paths, cmp.Or(safefile.Write(paths[0], page), safefile.Write(paths[1], renderMarkdown(blocks)))
}

// LoadAll ranks the run in a folder, and then those in its subfolders: peers are
// often raced apart, on other inputs or fewer cores.
func LoadAll(dir string) (runs []rank.Ranking, err error) {
	others, _ := fs.Glob(os.DirFS(dir), "*/"+record.FileName) // the pattern is valid
	for _, path := range append([]string{record.FileName}, others...) {
		run, err := load(filepath.Join(dir, filepath.Dir(path)))
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func load(dir string) (rank.Ranking, error) {
	path := filepath.Join(dir, record.FileName)
	file, err := record.Read(path)
	if err != nil {
		return rank.Ranking{}, err
	}
	if len(file.Run.Rows) == 0 {
		return rank.Ranking{}, fmt.Errorf("%s holds none of petri's benchmarks; petri bench --out DIR writes them", path)
	}
	ranking := rank.New(&file.Run)
	for _, failure := range file.Failures {
		ranking.Warnings = append(ranking.Warnings, "a benchmark failed: "+failure)
	}
	return ranking, nil
}

func compose(dir string) ([]block, error) {
	runs, err := LoadAll(dir)
	if err != nil {
		return nil, err
	}
	ranking := runs[0]
	var blocks []block
	for _, warning := range ranking.Warnings {
		blocks = append(blocks, block{Warning: warning})
	}
	blocks = append(blocks, ladders(ranking)...)
	flames, err := flameGraphs(dir)
	if err != nil {
		return nil, err
	}
	return slices.Concat(blocks, peerRaces(runs), scaling(ranking), tables(ranking), flames, machine(ranking)), nil
}

var puzzles = []bench.Puzzle{bench.Virus, bench.Combat}

// Showcase returns the table that stands for a puzzle: the puzzle-like input's,
// or else the first with times.
func Showcase(r rank.Ranking, puzzle bench.Puzzle) (table rank.Table, ok bool) {
	for _, t := range r.Tables {
		if t.Puzzle == puzzle && t.Baseline != "" && (!ok || t.Name == "puzzle") {
			table, ok = t, true
		}
	}
	return table, ok
}

func ladders(r rank.Ranking) []block {
	var charts []figure
	var summaries []string
	for _, puzzle := range puzzles {
		if t, ok := Showcase(r, puzzle); ok {
			charts = append(charts, figure{Path: fmt.Sprintf("ladder-%s.svg", puzzle), Title: fmt.Sprintf("The %s ladder", puzzle), SVG: chart.Ladder(t).SVG()})
			summaries = append(summaries, t.Summary())
		}
	}
	if charts == nil {
		return nil
	}
	return []block{{Heading: "The ladders"}, {Text: strings.TrimSpace(strings.Join(summaries, " "))}, {Charts: charts}}
}

func peerRaces(runs []rank.Ranking) (blocks []block) {
	for _, r := range runs {
		if len(r.Peers) > 0 {
			blocks = append(blocks, block{Subheading: "On " + human.Count(r.Setup.Cores, "core")}, block{Table: rank.PeerCells(r.Peers)},
				block{Text: "Geometric means of the median per input; the range is over the inputs. " + method(r.Setup)})
		}
	}
	if blocks == nil {
		return nil
	}
	return append([]block{{Heading: "Peers"}}, blocks...)
}

func scaling(r rank.Ranking) []block {
	var charts []figure
	for _, puzzle := range puzzles {
		series := slices.DeleteFunc(slices.Clone(r.Tables), func(t rank.Table) bool { return t.Puzzle != puzzle || t.Size <= 0 || t.Baseline == "" })
		if len(series) > 1 {
			unit := map[bench.Puzzle]string{bench.Virus: "bursts", bench.Combat: "groups a side"}[puzzle]
			charts = append(charts, figure{Path: fmt.Sprintf("scaling-%s.svg", puzzle), Title: fmt.Sprintf("Time and memory against size, %s", puzzle), SVG: chart.Scaling(series, unit).SVG()})
		}
	}
	content := block{Charts: charts}
	if charts == nil {
		content = block{Text: "This run has no series of sizes; petri bench --all adds one for each puzzle."}
	}
	return []block{{Heading: "Time and memory against size"}, content}
}

func tables(r rank.Ranking) []block {
	blocks := []block{{Heading: "Tables"}, {Text: "Medians, with the wider arm of their 95% interval. Memory is what one run allocates in all."}}
	for _, t := range r.Tables {
		blocks = append(blocks, block{Subheading: t.Title()}, block{Table: t.Cells()})
	}
	return blocks
}

func flameGraphs(dir string) (blocks []block, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".svg" {
			return err
		}
		svg, err := os.ReadFile(filepath.Join(dir, path))
		if title, height, ok := flame.Identify(svg); ok {
			blocks = append(blocks, block{Flame: &figure{path, title, svg, height}})
		}
		return err
	})
	if blocks == nil {
		return nil, err
	}
	return append([]block{{Heading: "Flame graphs"}}, blocks...), err
}

func method(s record.Setup) string {
	sample := "one cold run"
	if s.SampleTime > 0 {
		sample = fmt.Sprintf("the mean of the runs that fill %s", s.SampleTime)
	}
	return fmt.Sprintf("%s, shuffled with seed %d; each sample is %s in a fresh process.", human.Count(s.Rounds, "round"), s.Seed, sample)
}

func machine(r rank.Ranking) []block {
	s := r.Setup
	cells := human.Table{{"item", "value"}, {"CPU", s.CPU}, {"system", s.OS + "/" + s.Arch}}
	if s.Rounds == 0 { // output of go test, which records no more
		return []block{{Heading: "The machine"}, {Table: cells}}
	}
	cells = append(cells, human.Table{{"cores", fmt.Sprint(s.Cores)}, {"Go", s.GoVersion}, {"commit", s.Commit}, {"date", s.Date.Format("2006-01-02")}, {"method", method(s)}}...)
	blocks := []block{{Heading: "The machine"}, {Table: cells}}
	for _, c := range r.Controls {
		blocks = append(blocks, block{Text: c.String()})
	}
	return blocks
}
