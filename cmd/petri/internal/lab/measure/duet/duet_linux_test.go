package duet

import (
	"context"
	"math"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

func TestQuotasLimitTheDuets(t *testing.T) {
	const own = "sys/fs/cgroup/job/step/"
	for name, c := range map[string]struct {
		files map[string]string
		want  limits
	}{
		"none":                      {map[string]string{own + "cpu.max": "max 100000\n", own + "memory.max": "max\n"}, limits{math.MaxInt, 4096 << 10}},
		"own":                       {map[string]string{own + "cpu.max": "250000 100000\n", own + "memory.max": "1000\n"}, limits{2, 1000}},
		"above, and under one core": {map[string]string{"sys/fs/cgroup/job/cpu.max": "50000 100000\n"}, limits{1, 4096 << 10}},
		"version 1": {map[string]string{
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "300000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, limits{3, 4096 << 10}},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal: 9999 kB\nMemAvailable:    4096 kB\n")},
			"proc/self/cgroup": {Data: []byte("3:cpu,cpuacct:/docker/1\n0::/job/step\n")},
		}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := readLimits(root); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestADuetSharesOneCoreAndLeavesNoneBehind(t *testing.T) {
	s, err := New()
	if err != nil || runtime.NumCPU() < 2 {
		t.Skip("needs two cores that can be pinned:", err)
	}
	cores := func(ctx context.Context) string {
		line, _ := child.Command{Argv: []string{"grep", "Cpus_allowed_list", "/proc/self/status"}}.Output(ctx)
		return strings.TrimSpace(strings.TrimPrefix(line, "Cpus_allowed_list:"))
	}
	before := cores(t.Context())
	var one, other string
	err = s.Round(t.Context(), []func(context.Context){
		func(ctx context.Context) { one = cores(ctx) },
		func(ctx context.Context) { other = cores(ctx) },
	}, 0)
	if after := cores(t.Context()); err != nil || one != other || strings.ContainsAny(one, ",-") || after != before {
		t.Errorf("cores %q before, %q and %q in the duet, and %q after; %v", before, one, other, after, err)
	}
}

func TestAPinThatDoesNothingIsNoticed(t *testing.T) {
	s, err := New()
	if err != nil || len(s.free) < 2 {
		t.Skip("needs two cores that can be pinned:", err)
	}
	var next atomic.Int64
	apart := func() { pin(s.free[next.Add(1)%2]) }
	for tries := 0; !runTogether(apart); tries++ { // other tests may have one of the cores for a while
		if tries == 5000 {
			t.Fatal("threads on two cores never ran at once")
		}
	}
}

func TestADuetStaysWhereTheKernelPutIt(t *testing.T) {
	s := &Stage{cores: cores{free: []int{0, 1, 2, 3}}}
	if first, second := s.claim(2), s.claim(2); first != 2 || second == 2 {
		t.Errorf("two duets that started on core 2 got cores %d and %d", first, second)
	}
}
