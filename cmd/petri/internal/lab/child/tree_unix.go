//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the program a process group, by which its children are found.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killTree(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// killOrphans stops what the program left running. Usually there is nothing.
func killOrphans(p *os.Process) { _ = killTree(p) }
