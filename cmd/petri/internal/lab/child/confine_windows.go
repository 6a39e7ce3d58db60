package child

import (
	"os/exec"
	"strconv"
)

// confine makes a cancelled command take its children with it. Afterwards there
// is nothing to kill: Windows forgets a tree when its root exits.
func confine(cmd *exec.Cmd) (kill func(), err error) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}, nil
}
