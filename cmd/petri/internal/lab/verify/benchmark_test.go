package verify

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"example.com/petri/cmd/petri/internal/lab/measure/gotest"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

const benchmarked = `package lib

import (
	"strconv"
	"strings"
)

func Slow(list string) (sum int, err error) {
	for _, item := range strings.Split(list, ",") {
		n, err := strconv.Atoi(item)
		if err != nil {
			return 0, err
		}
		sum += n
	}
	return sum, nil
}

func Fast(list string) (int, error) { return Slow(list) }

var examples = []string{"1,2,3", "-40,2"}
`

// BenchmarkSearch is of one searcher, on a function that costs next to nothing. An operation is a program on both sides.
func BenchmarkSearch(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("needs the wall")
	}
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, dir := context.Background(), b.TempDir()
	must(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/lib\n\ngo 1.22\n"), 0o644))
	must(os.WriteFile(filepath.Join(dir, "lib.go"), []byte(benchmarked), 0o644))
	b.Chdir(dir)
	scratch, err := disk.NewScratch()
	must(err)
	defer scratch.Remove()
	project, err := project.Open(ctx, project.Options{Patterns: []string{"."}}, scratch, "")
	must(err)
	c := &comparison{Request: &Request{Scratch: scratch, Seed: 1, Cores: 1}, Twin: gotest.Twins(project)[0], named: []string{"Slow", "Fast"}}
	c.walls, err = c.Request.walls()
	must(err)
	must(c.prepare(ctx))
	c.plan.MostPrograms = int64(b.N)
	b.ResetTimer()
	total, err := c.plan.Run(ctx)
	must(err)
	b.ReportMetric(float64(total.Programs)/b.Elapsed().Seconds(), "programs/s")
}
