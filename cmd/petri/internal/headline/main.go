// Headline rewrites the tables that quote the record, so that no figure in them
// is typed. It is run by scripts/record:
//
//	headline RESULTS FILE.md...
//
// A table lies between the lines "<!-- record: NAME -->" and "<!-- end -->".
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/petri/bench"
	"example.com/petri/cmd/petri/internal/lab/human"
	"example.com/petri/cmd/petri/internal/lab/rank"
	"example.com/petri/cmd/petri/internal/lab/record"
	"example.com/petri/cmd/petri/internal/lab/report"
	"example.com/petri/cmd/petri/internal/lab/safefile"
	"example.com/petri/cmd/petri/internal/lab/stats"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: headline RESULTS FILE.md...")
	}
	tables, err := tablesOf(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range os.Args[2:] {
		text, err := os.ReadFile(path)
		if err == nil {
			err = safefile.Write(path, rewrite(text, tables))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

var quoted = regexp.MustCompile(`(?s)<!-- record: ([a-z]+) -->\n.*?<!-- end -->`)

func rewrite(text []byte, tables map[string]string) []byte {
	return quoted.ReplaceAllFunc(text, func(old []byte) []byte {
		name := string(quoted.FindSubmatch(old)[1])
		return fmt.Appendf(nil, "<!-- record: %s -->\n%s<!-- end -->", name, tables[name])
	})
}

func tablesOf(dir string) (map[string]string, error) {
	runs, err := report.LoadAll(dir)
	if err != nil {
		return nil, err
	}
	limits, err := record.Read(filepath.Join(dir, "limits.txt"))
	if err != nil {
		return nil, err
	}
	tables := map[string]string{"headline": headline(runs), "limits": report.MarkdownTable(limitsTable(runs[0], limits))}
	for _, puzzle := range []bench.Puzzle{bench.Virus, bench.Combat} {
		if t, ok := report.Showcase(runs[0], puzzle); ok {
			slices.SortFunc(t.Rows, func(a, b rank.Row) int { return a.Rung - b.Rung })
			tables[string(puzzle)] = report.MarkdownTable(t.Cells())
		}
	}
	return tables, nil
}

func headline(runs []rank.Ranking) string {
	cells := human.Table{{"puzzle", "engine", "against", "cores", "petri", "the other", "petri is"}}
	for _, puzzle := range []bench.Puzzle{bench.Virus, bench.Combat} {
		if t, ok := report.Showcase(runs[0], puzzle); ok && t.Rows[0].VsBaseline != nil {
			best := t.Rows[0]
			cells = append(cells, []string{string(puzzle), best.Engine, "the reference, " + t.Baseline, fmt.Sprint(runs[0].Setup.Cores),
				human.Time(best.Median), human.Time(best.Median * best.VsBaseline.Ratio), rank.Times(best.VsBaseline.Ratio)})
		}
		for _, run := range runs {
			for _, p := range run.Peers {
				if p.Puzzle == puzzle {
					cells = append(cells, []string{string(puzzle), p.Engine, p.Solver, fmt.Sprint(run.Setup.Cores), human.Time(p.EngineNs), human.Time(p.SolverNs), rank.Times(p.Ratio)})
				}
			}
		}
	}
	s := runs[0].Setup
	return fmt.Sprintf("%s\nMeasured on %s (%s/%s, %s).\n", report.MarkdownTable(cells), s.CPU, s.OS, s.Arch, s.GoVersion)
}

func limitsTable(run rank.Ranking, limits *record.File) human.Table {
	cells := human.Table{{"job", "engine", "time", "against a tenth the size", "allocations"}}
	previous := map[string]rank.Row{}
	for _, t := range run.Tables {
		for _, row := range t.Rows {
			if t.Size == 0 || row.Summary == nil || row.Engine != "tiled" && row.Engine != "heap" {
				continue
			}
			growth := ""
			if smaller, ok := previous[row.Engine]; ok {
				growth = human.Number(row.Median/smaller.Median) + "x"
			}
			cells, previous[row.Engine] = append(cells, []string{t.Name, row.Engine, row.Summary.String(), growth, fmt.Sprintf("%.0f", *row.Allocs)}), row
		}
	}
	for _, b := range limits.Benchmarks {
		_, name, _ := strings.Cut(b.Name, "input=")
		job, engine, _ := strings.Cut(name, "/engine=")
		if engine, _, _ = strings.Cut(engine, "-"); engine != "sort" && engine != "heap" {
			times := record.Times(b.Samples)
			cells = append(cells, []string{job, engine, stats.Summarize(times).String(), "", fmt.Sprintf("%.0f", b.Samples[0].Allocs)})
		}
	}
	return cells
}
