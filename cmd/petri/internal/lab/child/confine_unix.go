//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// confine puts a command into the process group of a warden, by which its own
// children are found. The warden waits on a pipe from petri and kills the group
// when that closes, so even SIGKILL to petri leaves nothing behind.
func confine(cmd *exec.Cmd) (kill func(), err error) {
	warden := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; echo; read _; kill -9 0")
	warden.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err = warden.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := warden.StdoutPipe()
	if err != nil {
		return nil, err
	}
	err = warden.Start()
	if err != nil {
		return nil, err
	}
	ready.Read(make([]byte, 1)) // so that its start-up is not on anyone's clock
	group := warden.Process.Pid
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	return func() {
		syscall.Kill(-group, syscall.SIGKILL)
		if cmd.Process != nil { // it may have made a group of its own, as timeout(1) does
			syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		warden.Wait()
	}, nil
}
