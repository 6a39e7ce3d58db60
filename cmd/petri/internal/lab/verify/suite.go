package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/petri/cmd/petri/internal/lab/source/build"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/child"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// A suite is what became of a package's tests on one side.
type suite struct {
	// passed has each test that began and was not skipped, by its full name. said is what each printed, and ran its marks.
	passed map[string]bool
	said   map[string]*child.Tail
	ran    map[string][]hit
	// finished is set if the testing package has had the last word.
	finished bool
	// took is the time of the last that passed.
	took time.Duration
	// events counts the start of the process, and the beginnings and the ends of tests. open has that count for each test that is running.
	events int
	open   map[string]int
}

func newSuite() *suite {
	return &suite{passed: map[string]bool{}, said: map[string]*child.Tail{}, ran: map[string][]hit{}, open: map[string]int{}}
}

// run returns the top-level test that ended the process, if one did. The process is stopped once no test has begun or ended for some time.
func (s *suite) run(ctx context.Context, pkg *project.Package, extra build.Extra, patience time.Duration) (fatal string, hung bool) {
	limited, stop := context.WithCancel(ctx)
	defer stop()
	watchdog := time.AfterFunc(24*time.Hour, stop) // a build may take as long as it needs
	defer watchdog.Stop()
	last := ""
	clear(s.open)
	extra.Flags = append(extra.Flags, "-json", "-vet=off", "-count=1", host.NoCover)
	err := pkg.Side.RunTests(limited, pkg.Package, extra, &child.Lines{Read: func(line string) {
		events := s.events
		if last = cmp.Or(s.read(line), last); s.events > events && patience > 0 {
			watchdog.Reset(patience)
		}
	}})
	if hung = limited.Err() != nil && ctx.Err() == nil; hung && len(s.open) > 0 { // the latest may have ended
		last = slices.MaxFunc(slices.Collect(maps.Keys(s.open)), func(a, b string) int { return s.open[a] - s.open[b] })
	}
	if err == nil || s.finished || last == "" || hung && len(s.open) == 0 {
		s.passed[record.WholePackage] = err == nil || s.failing() != nil
		return "", false
	}
	return topLevel(last), hung
}

func topLevel(test string) string { return strings.Split(test, "/")[0] }

// read takes an event of go test, and returns the test that has begun or failed with it.
func (s *suite) read(line string) (test string) {
	var e struct {
		Action, Test, Output string
		Elapsed              float64
	}
	if json.Unmarshal([]byte(line), &e) != nil {
		e.Output = line + "\n"
	}
	name := cmp.Or(e.Test, record.WholePackage)
	s.finished = s.finished || e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n")
	if found := mark.FindStringSubmatch(e.Output); found != nil {
		counter, _ := strconv.Atoi(found[2])
		s.ran[name] = append(s.ran[name], hit{found[1], counter})
		e.Output = strings.TrimSuffix(e.Output, found[0])
	}
	if e.Test != "" && e.Action != "output" || e.Action == "start" {
		s.events++
		delete(s.open, name)
	}
	if e.Action == "run" || e.Action == "cont" {
		s.open[name] = s.events
	}
	switch {
	case e.Test == "" || e.Action == "output":
		if s.said[name] = cmp.Or(s.said[name], &child.Tail{}); !routineOutput.MatchString(e.Output) {
			s.said[name].Write([]byte(e.Output))
		}
	case e.Action == "run" || e.Action == "cont" || e.Action == "fail":
		s.passed[name] = false // unless it ends otherwise
		return name
	case e.Action == "pass":
		s.passed[name] = true
		s.took = time.Duration(e.Elapsed * float64(time.Second))
		delete(s.said, name)
	case e.Action == "skip":
		delete(s.passed, name)
	}
	return ""
}

// failing leaves out a test that fails only because one below it does.
func (s *suite) failing() (names []string) {
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(s.passed)), func(name string) bool { return s.passed[name] })
	for _, name := range all {
		if !slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			names = append(names, name)
		}
	}
	return names
}

func (s *suite) fails(name string) bool {
	passed, began := s.passed[name]
	return began && !passed
}
