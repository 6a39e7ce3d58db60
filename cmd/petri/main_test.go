package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// Links are most of a race's cost, so a script gets other layouts only with "env RELINK=1".
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"petri": func() {
		oneLayout = os.Getenv("RELINK") == ""
		main()
	}})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// These build again and again, for experiments and histories.
func TestLongScripts(t *testing.T) {
	skipUnlessLong(t)
	runScripts(t, "testdata/long")
}

func skipUnlessLong(t *testing.T) {
	if os.Getenv("PETRI_LONG_TESTS") == "" {
		t.Skip("scripts/check runs it, with PETRI_LONG_TESTS=1")
	}
}

func runScripts(t *testing.T, dir string) {
	if signal.Ignored(syscall.SIGHUP) { // children inherit that from nohup, but not a handler
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	goEnv, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GONOSUMDB", "GOSUMDB").Output()
	settings := map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_SYSTEM": os.DevNull}
	if err == nil {
		err = json.Unmarshal(goEnv, &settings)
	}
	if err != nil {
		t.Fatal(err)
	}
	settings["CHECKOUT"], _ = filepath.Abs("../..")
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for name, value := range settings {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "await": await, "commit": commit, "replace": replace, "gone": gone, "quick": quick,
			"snapshot": snapshot, "unchanged": unchanged,
		},
	})
}

// commit makes the current folder a repository, and commits all that is in it.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "a commit"))
}

// snapshot notes the files in the current folder, and unchanged wants them to be as they were then.
func snapshot(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("SNAPSHOT", describeFiles(ts))
}

func unchanged(ts *testscript.TestScript, _ bool, _ []string) {
	if diff := cmp.Diff(ts.Getenv("SNAPSHOT"), describeFiles(ts)); diff != "" {
		ts.Fatalf("the working tree has changed:\n%s", diff)
	}
}

func describeFiles(ts *testscript.TestScript) (text string) {
	files := disk.Snap(func(path string) bool { return filepath.Base(path) == disk.RunsFolder || filepath.Base(path) == ".tmp" }, ts.MkAbs("."))
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if text += path; !files[path].IsDir() {
			text += fmt.Sprint(" ", files[path].Size(), files[path].Mode(), files[path].ModTime())
		}
		text += "\n"
	}
	return text
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}

// eventually turns a hang into a failure, long after any working program is done.
func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for range 12000 {
		if holds() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("waited in vain for %s", what)
}

// gone FILE waits for the end of the process whose number is in a file.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid, err := strconv.Atoi(strings.TrimSpace(ts.ReadFile(args[0])))
	ts.Check(err)
	eventually(ts, fmt.Sprint("the end of process ", pid), func() bool {
		process, err := os.FindProcess(pid)
		state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // nobody may reap an orphan
		return err != nil || process.Signal(syscall.Signal(0)) != nil || strings.Contains(string(state), "(zombie)")
	})
}

// quick STATUS ARG... is petri bench with the fewest samples, for benchmarks that report their own times.
func quick(ts *testscript.TestScript, _ bool, args []string) {
	status(ts, false, append([]string{args[0], "petri", "bench", "--rounds=6", "--sample-time=0", "--why=false"}, args[1:]...))
}

// status N PROGRAM ARG... is exec that wants one exit status, or one of N|M.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(*exec.ExitError); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if !slices.Contains(strings.Split(args[0], "|"), strconv.Itoa(got)) {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// await FILE waits for a background command to write it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool {
		info, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil && info.Size() > 0
	})
}

// briefly is a petri for the shell that cuts the examples' searches and profiles short.
const briefly = `petri() {
	case $1 in
	profile) command petri "$@" --duration 500ms ;;
	verify) command petri "$@" --cases 2 --inputs 2 ;;
	*) command petri "$@" ;;
	esac
}
`

func TestHelpExamplesWork(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("needs a shell and some seconds")
	}
	for _, name := range strings.Fields("bench solve virus combat engines gen verify compare profile report completion") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			help, err := exec.Command("petri", name, "--help").Output()
			_, examples, found := strings.Cut(string(help), "Examples:\n")
			if err != nil || !found {
				t.Fatalf("no example in %s (%v)", help, err)
			}
			examples, _, _ = strings.Cut(examples, "\n\n")
			// Those on a package need a repository, and the scripts have their like.
			examples = regexp.MustCompile(`(?m)^  petri \w+ (\.|cpu\.pprof).*$`).ReplaceAllString(examples, "")
			shell := exec.Command("sh", "-ec", briefly+examples)
			shell.Dir = t.TempDir()
			if out, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%s\n%v\n%s", examples, err, out)
			}
		})
	}
}

func TestCounts(t *testing.T) {
	for text, want := range map[string]string{
		"10000000": "10000000", "10_000_000": "10000000", "1e7": "10000000", "2.5E3": "2500",
		"999999999999999786": "999999999999999786", "1e30": fmt.Sprint(math.MaxInt64),
		"-1": "", "1.5": "", "1e-1": "", "0x10": "", "ten": "", "": "",
	} {
		var c count
		if err := c.Set(text); (err != nil) != (want == "") || err == nil && c.String() != want {
			t.Errorf("%q: got %v, %v; want %q", text, c, err, want)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]byteSize{"1GiB": 1 << 30, "512m": 512 << 20, "1.5 KB": 1536, "1e6": 1e6,
		"4096B": 4096, "0": 0, "-1G": 0, "big": 0} {
		var s byteSize
		if err := s.Set(text); (err != nil) != (want == 0) || s != want {
			t.Errorf("%q: got %d, %v; want %d", text, s, err, want)
		}
	}
}
