package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// Made-up arguments must never reach a file, the network or another process. So a worker
// may make only the system calls that Go's runtime and C's threads need, and dies at any other.
// Its death is how petri learns that a call has met the wall.

var allowed = []string{
	"read", "write", "writev", "lseek", "mmap", "clone", "tgkill", // each of these has a filter of its own too
	"munmap", "madvise", "mprotect", "mremap", "brk", "futex", "sched_yield", "sched_getaffinity", "nanosleep", "clock_nanosleep",
	"clock_gettime", "getrusage", "gettimeofday", "getpid", "gettid", "getrandom", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
	"restart_syscall", "epoll_pwait", "timer_settime", "rseq", "set_robust_list", "exit", "exit_group",
}

// Wall is the variable by which a process confines itself, with so much more memory.
func Wall(memory uint64) (string, error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return "", fmt.Errorf("petri cannot confine a worker on %s", runtime.GOARCH)
	}
	if !seccomp.Supported() {
		return "", errors.New("this kernel has no seccomp, by which petri confines a worker")
	}
	names := allowed
	if runtime.GOARCH == "amd64" {
		names = append(slices.Clip(names), "arch_prctl")
	}
	policies := []seccomp.Policy{
		deny("read", 0, seccomp.NotEqual, worker.RequestFile, worker.WakeFile, worker.OtherWakeFile),
		deny("write", 0, seccomp.NotEqual, 1, 2, worker.SignalFile, worker.WakeFile, worker.OtherWakeFile),
		deny("writev", 0, seccomp.NotEqual, 1, 2), // with which C says why it aborts
		deny("lseek", 0, seccomp.NotEqual, 1),
		deny("mmap", 3, seccomp.BitsNotSet, unix.MAP_ANONYMOUS),
		deny("clone", 0, seccomp.BitsNotSet, unix.CLONE_THREAD),
		deny("tgkill", 0, seccomp.NotEqual, worker.OwnProcess),
		// This one comes last, since it also forbids more filters.
		{DefaultAction: seccomp.ActionKillProcess, Syscalls: []seccomp.SyscallGroup{
			{Names: names, Action: seccomp.ActionAllow},
			// The runtime does without prctl. C falls back from clone3, whose flags no filter can read.
			{Names: []string{"prctl", "clone3"}, Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS)},
		}},
	}
	wall := worker.Wall{Memory: memory}
	for _, p := range policies {
		instructions, err := p.Assemble()
		if err != nil {
			return "", err
		}
		raw, err := bpf.Assemble(instructions)
		if err != nil {
			return "", err
		}
		var filter [][4]uint32
		for _, i := range raw {
			filter = append(filter, [4]uint32{uint32(i.Op), uint32(i.Jt), uint32(i.Jf), i.K})
		}
		wall.Filters = append(wall.Filters, filter)
	}
	encoded, err := json.Marshal(wall)
	return worker.WallVariable + "=" + string(encoded), err
}

// deny ends a process that makes a call whose argument stands in some relation to all of some
// values. It is a filter by itself: in one that has several such rules, the library goes on
// to the next with the argument in place of the call's number.
func deny(call string, argument uint32, relation seccomp.Operation, values ...uint64) seccomp.Policy {
	rule := seccomp.NameWithConditions{Name: call}
	for _, value := range values {
		rule.Conditions = append(rule.Conditions, seccomp.Condition{Argument: argument, Operation: relation, Value: value})
	}
	return seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{
		{NamesWithCondtions: []seccomp.NameWithConditions{rule}, Action: seccomp.ActionKillProcess},
	}}
}
