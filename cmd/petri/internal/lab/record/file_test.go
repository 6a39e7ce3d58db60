package record

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"
)

// format-1.txt stands for the files that releases have written. Never edit it.
func TestFormat1OpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/format-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	file, err := Decode("format-1.txt", bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(data), string(file.Run.Encode())); diff != "" {
		t.Errorf("reading and writing it loses or changes:\n%s", diff)
	}
	if row := file.Run.Find("combat", "my armies", "peer-2"); row == nil || len(row.Samples) != 2 || !row.WholeProcess {
		t.Errorf("the outside solver's row is %+v", row)
	}
}

func TestOnlyThePuzzleSplitsTables(t *testing.T) {
	file, err := Read("testdata/format-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	reader := benchfmt.NewReader(bytes.NewReader(file.Run.Encode()), "run")
	for reader.Scan() {
		var keys []string
		for _, config := range reader.Result().(*benchfmt.Result).Config {
			keys = append(keys, config.Key)
		}
		if got := strings.Join(keys, " "); got != "goos goarch pkg cpu puzzle" {
			t.Fatalf("benchstat would group by %s", got)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	if _, err := Decode("f", []byte("# petri-format: 2\n")); err == nil || !strings.Contains(err.Error(), "f:1: this file has format 2") {
		t.Errorf("got %v", err)
	}
}

func TestOutputOfGoTestBecomesARun(t *testing.T) {
	file, err := Decode("f", []byte("BenchmarkVirus/input=a/engine=map-2 1 90 ns/op\nBenchmarkVirus/input=a/engine=flat-2 1 9 ns/op\nBenchmarkOther 1 1 ns/op\n"))
	if err != nil || len(file.Run.Rows) != 2 || file.Run.Rows[0].Role != Reference || file.Run.Find("virus", "a", "flat").Samples[0].Ns != 9 {
		t.Errorf("got %+v, %v", file, err)
	}
}
