// Headline rewrites the tables that quote the record, so that no figure in them
// is typed. It is run by scripts/record:
//
//	headline RESULTS FILE.md...
//
// A table lies between the lines "<!-- record: NAME -->" and "<!-- end -->".
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/render/report"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/rank"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verdict/stats"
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
			err = disk.Write(path, rewrite(text, tables))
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
	contents, err := report.Load(dir)
	if err != nil {
		return nil, err
	}
	limits, err := record.Read(filepath.Join(dir, "limits.txt"))
	if err != nil {
		return nil, err
	}
	var commands []rank.Peer
	if run, err := record.Read(filepath.Join(dir, "commands.txt")); err == nil {
		commands = rank.New(run).Peers
	} else if !errors.Is(err, fs.ErrNotExist) { // a record without peers has none
		return nil, err
	}
	runs := contents.Runs
	tables := map[string]string{"headline": headline(runs, commands), "limits": limitsTable(runs[0], limits).Markdown()}
	for _, showcase := range runs[0].Showcases() {
		tables[showcase[0].Suite] = showcase[0].Rungs().Markdown()
	}
	return tables, nil
}

func headline(runs []report.Run, commands []rank.Peer) string {
	cells := human.Table{{"puzzle", "petri is", "than", "build", "cores", "petri", "the other"}}
	for _, showcase := range runs[0].Showcases() {
		t := showcase[0]
		if best := t.Rows[0]; best.VsBaseline != nil {
			cells = append(cells, []string{
				t.Suite, best.VsBaseline.String(), "the reference, " +
					t.Baseline, "plain", fmt.Sprint(runs[0].Setup.Cores),
				human.Time(best.Median) + " (" + best.Engine + ")", human.Time(t.Rows[len(t.Rows)-1].Median),
			})
		}
		for _, run := range runs {
			cells = append(cells, fastestPeer(run, t.Suite)...)
		}
		cells = append(cells, fastestCommand(commands, t.Suite, runs[0].Setup.Cores)...)
	}
	s := runs[0].Setup
	return fmt.Sprintf("%s\nMeasured on %s (%s/%s, %s), and on no other processor.\n", cells.Markdown(), s.Processor(),
		s.OS, s.Arch, s.GoVersion)
}

// fastestPeer returns a row for the peer that petri leads least, if the run has any.
func fastestPeer(run report.Run, suite string) human.Table {
	peers := slices.DeleteFunc(slices.Clone(run.Peers), func(p rank.Peer) bool { return p.Suite != suite })
	if len(peers) == 0 {
		return nil
	}
	p, build := slices.MinFunc(peers, func(a, b rank.Peer) int { return cmp.Compare(a.Ratio, b.Ratio) }), "plain"
	if run.Setup.Portable {
		build = "portable"
	}
	return human.Table{{
		suite, p.Claim(), p.Solver, build, fmt.Sprint(run.Setup.Cores),
		human.Time(p.EngineNs) + " (" + p.Engine + ")", human.Time(p.SolverNs),
	}}
}

// fastestCommand returns a row for petri-solve against the peer that it leads least, each from start to exit.
func fastestCommand(commands []rank.Peer, suite string, cores int) human.Table {
	const own = "petri-solve"
	ours := slices.IndexFunc(commands, func(p rank.Peer) bool { return p.Suite == suite && p.Solver == own })
	peers := slices.DeleteFunc(slices.Clone(commands), func(p rank.Peer) bool { return p.Suite != suite || p.Solver == own })
	if ours < 0 || len(peers) == 0 {
		return nil
	}
	p := slices.MinFunc(peers, func(a, b rank.Peer) int { return cmp.Compare(a.SolverNs, b.SolverNs) })
	ns := commands[ours].SolverNs
	ratio := rank.Peer{Ratio: p.SolverNs / ns}
	return human.Table{{
		suite + ", start to exit", ratio.Claim(), p.Solver, "plain", fmt.Sprint(cores),
		human.Time(ns) + " (" + own + ")", human.Time(p.SolverNs),
	}}
}

func limitsTable(run report.Run, limits *record.Run) human.Table {
	cells := human.Table{{"job", "engine", "time", "against a tenth the size", "allocations"}}
	previous := map[string]rank.Row{}
	for _, t := range run.Tables {
		for _, row := range t.Rows {
			if t.Size == 0 || row.Summary == nil || !slices.Contains(scaled, row.Engine) {
				continue
			}
			growth := ""
			if smaller, ok := previous[row.Engine]; ok {
				growth = human.Number(row.Median/smaller.Median) + "x"
			}
			previous[row.Engine] = row
			cells = append(cells, []string{t.Name, row.Engine, row.Summary.String(), growth, fmt.Sprintf("%.0f", *row.Allocs)})
		}
	}
	for _, row := range limits.Rows {
		if slices.Contains(swept, row.Engine) {
			allocs := fmt.Sprintf("%.0f", stats.Median(row.Values(record.Allocs)))
			cells = append(cells, []string{row.Input, row.Engine, stats.Summarize(row.Values(record.Time)).String(), "", allocs})
		}
	}
	return cells
}

// The engines that the table of limits quotes.
var (
	scaled = []string{"tiled", "heap"}
	swept  = []string{"default", "keys", "lanes", "fused"}
)
