package child

import (
	"os/exec"
	"strconv"
)

func prepare() error { return nil }

// start makes a cancelled command take its children with it. Afterwards there
// is nothing to kill: Windows forgets a tree when its root exits.
func start(cmd *exec.Cmd) (kill func(), err error) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}, cmd.Start()
}
