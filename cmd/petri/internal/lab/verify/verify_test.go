package verify

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/measure/race"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/verdict/policy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// repository commits some files in a new module, and then lays others over them. It becomes the current folder.
func repository(t testing.TB, old, new map[string]string) {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() || runtime.GOOS != "linux" {
		t.Skip("needs git, the wall and some builds")
	}
	t.Chdir(t.TempDir())
	write := func(files map[string]string) {
		for name, text := range files {
			if err := disk.Write(name, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(map[string]string{"go.mod": "module example.com/m\n\ngo 1.23\n"})
	write(old)
	git(t, "init", "-q")
	git(t, "add", "-A")
	git(t, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-qm", "old")
	write(new)
}

func git(t testing.TB, args ...string) string {
	out, err := exec.Command("git", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// run compares the working tree with its commit, or else the request's pairs.
func run(t testing.TB, r Request) *record.Verification {
	scratch, err := disk.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Remove()
	options := project.Options{Patterns: []string{"./..."}}
	if r.Pairs == nil {
		options.Against = "HEAD"
	}
	p, err := project.Open(t.Context(), options, scratch, "")
	if err != nil {
		t.Fatal(err)
	}
	r.Scratch, r.Cores, r.Seed = scratch, 1, 1
	if r.Progress == nil {
		r.Progress = func(race.Progress) {}
	}
	v, err := r.Run(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// A stage is a package with one harmless edit, which a call or a test would check if nothing went wrong.
type stage struct {
	// function has the edit. The other files are on both sides, on the old one, on the new one, and among the tests.
	function, both, old, new, test string
	// reason is "" if it is to be checked.
	reason string
}

const (
	callable   = "func Twice(n int) int { return 2 * n }"
	uncallable = "func Twice(n uintptr) uintptr { return 2 * n }"
)

func checkStages(t *testing.T, r Request, stages map[string]stage) *record.Verification {
	old, new := map[string]string{}, map[string]string{}
	for name, s := range stages {
		put := func(side map[string]string, file, text string) {
			if text != "" {
				side[name+"/"+file] = fmt.Sprintf("package %s\n\n%s\n", name, text)
			}
		}
		put(old, "lib.go", s.function)
		put(new, "lib.go", strings.Replace(s.function, "2 * n", "n + n", 1))
		put(old, "both.go", s.both)
		put(old, "lib_test.go", s.test)
		if s.old != s.new {
			put(old, "other.go", "// old\n"+s.old)
			put(new, "other.go", "// new\n"+s.new)
		}
	}
	repository(t, old, new)
	before := git(t, "status", "--porcelain", "--ignored")
	v := run(t, r)
	if after := git(t, "status", "--porcelain", "--ignored"); after != before {
		t.Errorf("the working tree went from\n%s\nto\n%s", before, after)
	}
	for _, name := range slices.Sorted(maps.Keys(stages)) {
		got := ""
		for _, u := range v.Unchecked {
			if u.File == name+"/lib.go" && u.Name == "Twice" {
				got = u.Reason
			}
		}
		if want := stages[name].reason; (got == "") != (want == "") || !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s is unchecked for the reason %q, want %q", name, got, want)
		}
	}
	return v
}

func TestAStageOfTheSearchThatFailsChecksNothing(t *testing.T) {
	v := checkStages(t, Request{MostPrograms: 50}, map[string]stage{
		"sound":    {function: callable, both: "import \"os\"\nfunc init() { os.WriteFile(\"mark\", nil, 0o644) }"},
		"build":    {function: callable, old: "var _ int = \"\"", reason: `does not build in HEAD: \./other\.go:\d`},
		"parse":    {function: callable, new: "func (", reason: "does not build in"},
		"start":    {function: callable, both: "func init() { panic(\"no store\") }", reason: "does not start.*no store"},
		"argument": {function: uncallable, reason: "no way is known to make a uintptr"},
		"wall":     {function: "import \"os\"\nfunc Twice(n int) int { os.ReadFile(\"lib.go\"); return 2 * n }", reason: "meets the wall"},
		"unsteady": {function: "import \"math/rand\"\nfunc Twice(n int) int { return rand.Int() + 2 * n }", reason: "does not always repeat"},
		"panic":    {function: "func Twice(n int) int {\nvar m map[int]int\nm[n] = 1\nreturn 2 * n\n}", reason: "no test or call runs it"},
		"main":     {function: "func main() { Twice(1) }\n" + callable, reason: "it is a program"},
	})
	if v.Fails() {
		t.Errorf("harmless edits fail: %+v", v)
	}
}

func TestOnlyAPassingTestChecksAnything(t *testing.T) {
	wall = func(uint64) (string, error) { return worker.WallVariable + "=", nil }
	defer func() { wall = host.Wall }()
	const holes = "does not hold: a worker could write a file, and reach the network, and start a program"
	test := func(body string) string { return "import \"testing\"\nfunc TestTwice(t *testing.T) { " + body + " }" }
	v := checkStages(t, Request{Tests: true, MostPrograms: 10}, map[string]stage{
		"passes": {function: callable, test: "import \"os\"\n" + test("Twice(1); os.WriteFile(\"../go.sum\", nil, 0o644); os.Remove(\"lib_test.go\"); os.Mkdir(\"out\", 0o755)")},
		"masked": {function: callable, test: test("Twice(1); t.Fail()") + "\nfunc TestLater(t *testing.T) { Twice(2) }"},
		"fails":  {function: callable, test: test("Twice(1); t.Fail()") + "\nfunc TestOther(t *testing.T) {}", reason: holes},
		"skips":  {function: callable, test: test("Twice(1); t.Skip()") + "\nfunc TestOther(t *testing.T) {}", reason: holes},
		"idle":   {function: callable, test: test("Twice(1)") + "\nfunc TestMain(*testing.M) { Twice(1) }", reason: holes},
	})
	idle := record.TestResult{Package: "example.com/m/idle", Name: "TestMain", Outcome: record.RunsNothing}
	if v.Calls > 0 || v.Fails() || !slices.Contains(v.Tests, idle) {
		t.Errorf("behind a wall with holes: %+v", v)
	}
}

func TestADifferenceIsReportedWithoutItsTest(t *testing.T) {
	const flags = "package flags\nimport \"flag\"\nfunc init() { flag.Parse() }\n"
	const where = `package v1
import ("fmt"; "hash/crc32"; "os"; "runtime")
%s
func Self() uint32 { return crc32.ChecksumIEEE([]byte(os.Args[0])) }
func Where() string { return fmt.Sprintf("%%p", Where) }
func Here() string { _, file, _, _ := runtime.Caller(0); return file }`
	wrong := strings.Replace(callable, "2 * n", "len(fmt.Sprint(n, n, n, n))", 1)
	repository(t,
		map[string]string{"flags/lib.go": flags + callable, "v1/lib.go": fmt.Sprintf(where, callable), "file": ""},
		map[string]string{"flags/lib.go": flags + strings.Replace(callable, "*", "+", 1), "v1/lib.go": fmt.Sprintf(where, wrong)})
	v := run(t, Request{MostPrograms: 100, Out: "file/run"})
	if last := len(v.Differences) - 1; last != 2 || v.Differences[last].Function != "Where" || !v.Differences[last].Minor {
		t.Errorf("want an address as a minor difference, and no folder as any, among %+v", v.Differences)
	}
	for i, want := range []string{"its test fails on the old side too", "its test could not be kept"} {
		if i >= len(v.Differences) || !v.Differences[i].Fails() || !strings.HasPrefix(v.Differences[i].Unproved, want) {
			t.Errorf("want %q among %+v", want, v.Differences)
		}
	}
}

func TestATestThatNoLongerEndsFails(t *testing.T) {
	wall = func(uint64) (string, error) { return "", errors.New("no wall") }
	defer func() { wall = host.Wall }()
	const tests = "package m\nimport \"testing\"\nfunc TestWait(*testing.T) { Wait() }\nfunc TestAfter(*testing.T) {}"
	repository(t,
		map[string]string{"m.go": "package m\nfunc Wait() {}", "m_test.go": tests},
		map[string]string{"m.go": "package m\nimport \"time\"\nfunc Wait() { time.Sleep(time.Hour) }"})
	v := run(t, Request{Tests: true, Timeout: 2 * time.Second, MostPrograms: 1})
	if !slices.Equal(v.FailedTests, []string{"TestWait"}) || v.Passed != 1 {
		t.Errorf("%+v", v)
	}
	if len(v.Skipped) != 1 || !strings.HasPrefix(v.Skipped[0].Reason, "no wall") {
		t.Errorf("without a wall, it has skipped %+v", v.Skipped)
	}
}

const needy = `package lib

import (
	"fmt"
	"net/netip"
	"os"

	"example.com/m/internal/code"
)

const Limit = 64

type handle struct{ n int }

type Inner struct{ *handle }

var out = os.Stdout

func Show(in *Inner) { fmt.Fprintln(out, in.n * 64) }

type Source interface{ Read() ([]string, error) }

func Count(s Source) (n int) {
	for fields, err := s.Read(); err == nil && n < 99; fields, err = s.Read() {
		n += len(fields) + 1
	}
	return n
}

func Covers(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Contains(b.Addr()) }

func Run(p *code.Program) int { return len(p.Ops()) }

var buffer []byte

func Quote(s string) string { return "'" + s + "'" }

type Stack struct{ n, most int }

func (s *Stack) Push() { s.n++ }

func (s *Stack) IsBroken() bool { return s.most < 0 }
`

// The differences are accepted, so that the search goes on to races.
func TestArgumentsFromElsewhereAndANewRaceAreProved(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("the race detector needs a C compiler")
	}
	faults := strings.NewReplacer("n += len", "n = len", "<=", "<", "len(p.Ops())", "len(p.Ops()) % 3", "64", "32", "s.n++", "s.n++; s.most++", "s.most < 0", "s.most < 0 && s.n < 0",
		`return "'" + s + "'"`, `buffer = append(buffer[:0], "'"+s+"'"...); return string(buffer)`)
	repository(t, map[string]string{
		"lib/lib.go":            needy,
		"lib/lib_test.go":       "package lib\nimport \"math\"\nconst most = math.MaxInt8\nfunc init() { panic(1) }\nfunc Make() *Inner { return &Inner{&handle{most}} }",
		"internal/code/code.go": "package code\ntype Program struct{ ops string }\nfunc New(s string) *Program { return &Program{s} }\nfunc (p *Program) Ops() string { return p.ops }",
		"m.go":                  "package m\nimport \"example.com/m/internal/code\"\nfunc Compile(s string) *code.Program { return code.New(s) }",
	}, map[string]string{"lib/lib.go": faults.Replace(needy)})
	accepting, _ := policy.New(record.Policy{Accept: []string{"Count|Covers|Run|Limit|Show"}})
	var got []string
	for _, d := range run(t, Request{MostPrograms: 1500, Races: true, Policy: accepting, Out: t.TempDir()}).Differences {
		if got = append(got, d.Function+" "+d.Kind); d.Test == "" {
			t.Errorf("%+v has no test", d)
		}
	}
	slices.Sort(got)
	want := []string{"Count gives another result", "Covers gives another result", "Limit has another value", "Quote has a new data race", "Run gives another result",
		"Show prints something else"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPrintedTimeHidesOnlyWhatItsFunctionPrints(t *testing.T) {
	const printing = `package lib
import ("fmt"; "hash/crc32"; "time")
func isRare(b []byte) bool { return crc32.ChecksumIEEE(b)%211 > 209 }
func Stamp() { fmt.Println(isRare(nil), time.Now().UnixNano()) }
func Show(b []byte) { fmt.Println(isRare(b)) }`
	repository(t, map[string]string{"lib.go": printing}, map[string]string{"lib.go": strings.Replace(printing, "209", "210", 1)})
	v := run(t, Request{MostPrograms: 3000})
	if len(v.Differences) != 1 || v.Differences[0].Function != "Show" || len(v.Skipped) != 1 || v.Skipped[0].Function != "what Stamp prints" {
		t.Errorf("found %+v, and skipped %+v", v.Differences, v.Skipped)
	}
}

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
	repository(b, map[string]string{"lib.go": benchmarked}, nil)
	timeTheSearch := func(p race.Progress) {
		if b.StopTimer(); strings.HasPrefix(p.Phase, "searching") {
			b.ResetTimer()
			b.StartTimer()
		}
	}
	v := run(b, Request{Pairs: [][]string{{"Slow", "Fast"}}, MostPrograms: int64(b.N), Progress: timeTheSearch})
	b.ReportMetric(float64(v.Programs)/b.Elapsed().Seconds(), "programs/s")
	b.ReportMetric(float64(v.Calls)/b.Elapsed().Seconds(), "calls/s")
}

func TestAnInnerPackageIsSearchedThroughItsInterfacesWithItsUsersTests(t *testing.T) {
	const inner = `package inner
import ("hash/crc32"; "example.com/m/text")
type Parser interface{ Parse(r text.Reader) int }
type parser struct{}
func New() Parser { return parser{} }
func (parser) Parse(r text.Reader) int {
	if crc32.ChecksumIEEE([]byte(r.All())) == 0xcbf43926 {
		return 1
	}
	return 0
}`
	repository(t, map[string]string{
		"inner/inner.go": inner,
		"text/text.go":   "package text\ntype Reader interface{ All() string; sealed() }\ntype r string\nfunc (r r) All() string { return string(r) }\nfunc (r) sealed() {}\nfunc NewReader(s string) Reader { return r(s) }",
		"m.go":           "package m\nimport _ \"example.com/m/inner\"",
		"m_test.go":      "package m\nimport \"encoding/hex\"\nvar _, _ = hex.DecodeString(\"313233343536373839\")",
	}, map[string]string{"inner/inner.go": strings.Replace(inner, "return 1", "return 2", 1)})
	if v := run(t, Request{MostPrograms: 600, Out: t.TempDir()}); len(v.Differences) != 1 || !strings.Contains(v.Differences[0].Call, "123456789") {
		t.Errorf("%+v", v)
	}
}
