package record

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/perf/benchfmt"
)

func decode(t *testing.T, text string) *Run {
	t.Helper()
	run, err := Decode("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// The fixtures stand for the files that releases have written. Never edit them.
func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFormat1OpensWhole(t *testing.T) {
	run := decode(t, strings.ReplaceAll(fixture(t, "format-1.txt"), "\n", "\r\n"))
	if diff := cmp.Diff(run, decode(t, string(run.Encode())), cmpopts.IgnoreUnexported(Run{})); diff != "" {
		t.Errorf("writing it anew loses or changes:\n%s", diff)
	}
	in, peer, control := run.Inputs[0], run.Rows[2], run.Rows[3]
	if in.Name != "my armies" || in.Work != 104843 || in.WorkUnit != "round" || len(run.Tables()[0]) != 3 ||
		run.Setup.Seed != 2405340524 {
		t.Errorf("the input is %+v, in %+v", in, run.Setup)
	}
	if !slices.Equal(peer.Values(Time), []float64{17285059, 14011867}) || !peer.WholeProcess ||
		run.Rows[1].Failure.Status != Refused {
		t.Errorf("the outside solver's row is %+v", peer)
	}
	if !slices.Equal(control.Values(Allocs), []float64{3253, 3263}) ||
		!slices.Equal(run.Rows[0].Values(Bytes), []float64{350392, 356080}) {
		t.Errorf("the control is %+v", control)
	}
}

func TestLaterFormatsOpenWhole(t *testing.T) {
	for _, name := range []string{"format-2.txt", "format-3.txt", "format-4.txt"} {
		text := fixture(t, name)
		want := regexp.MustCompile(`petri-format: \d`).ReplaceAllString(strings.TrimSuffix(text, endMark+"\n"), "petri-format: 4") + endMark + "\n"
		if diff := cmp.Diff(want, string(decode(t, text).Encode())); diff != "" {
			t.Errorf("reading and writing %s loses or changes:\n%s", name, diff)
		}
	}
}

func TestOnlyThePuzzleSplitsTables(t *testing.T) {
	reader := benchfmt.NewReader(bytes.NewReader(decode(t, fixture(t, "format-1.txt")).Encode()), "run")
	results := 0
	for ; reader.Scan(); results++ {
		var keys []string
		for _, config := range reader.Result().(*benchfmt.Result).Config {
			keys = append(keys, config.Key)
		}
		if got := strings.Join(keys, " "); got != "goos goarch cpu pkg puzzle" {
			t.Fatalf("benchstat would group by %s", got)
		}
	}
	if results != 4 {
		t.Errorf("benchstat sees %d results", results)
	}
}

func TestLongLinesAreReadAndNoLongerWritten(t *testing.T) {
	const sample = `{"runs":1,"ns":70180681,"bytes":350552,"allocs":3263}`
	run := decode(t, strings.Replace(fixture(t, "format-1.txt"), sample, sample+strings.Repeat(","+sample, 2000), 1))
	run.Rows[1].Failure.Detail = strings.Repeat("<", 100_000)
	for line := range bytes.Lines(run.Encode()) {
		if len(line) >= 64<<10 {
			t.Fatalf("a line of %d bytes starts %.40s", len(line), line)
		}
	}
	if got := len(decode(t, string(run.Encode())).Rows[3].Samples); got != 2002 {
		t.Errorf("the control has %d samples", got)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	_, err := Decode("f", []byte("# petri-format: 5\n"))
	if err == nil || !strings.Contains(err.Error(), "f:1: this file has format 5") {
		t.Errorf("got %v", err)
	}
}

func TestProcessorGenerations(t *testing.T) {
	for info, want := range map[string]string{
		"cpu family\t: 26\nmodel\t\t: 2\nmodel name\t: AMD EPYC\n\ncpu family\t: 26\n": "AMD EPYC|family 26 model 2",
		"CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd40\n":            "|implementer 0x41 part 0xd40",
	} {
		if name, generation := readCPUInfo(info); name+"|"+generation != want {
			t.Errorf("got %q and %q, want %s", name, generation, want)
		}
	}
}
