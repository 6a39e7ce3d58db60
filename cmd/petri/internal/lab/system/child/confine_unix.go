//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Each command leads a process group, by which its own children are found. A
// warden is told the groups that are alive, over a pipe from petri, and kills them
// when that closes. So even SIGKILL to petri leaves nothing behind.
var warden struct {
	sync.Mutex
	pipe   io.Writer
	groups []int
}

const wardenScript = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done`

var startWarden = sync.OnceValue(func() (err error) {
	shell := exec.Command("/bin/sh", "-c", wardenScript)
	shell.Dir = "/"
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	warden.pipe, err = shell.StdinPipe()
	if err != nil {
		return err
	}
	return shell.Start()
})

func tellWarden(change func(groups []int) []int) {
	warden.Lock()
	defer warden.Unlock()
	warden.groups = change(warden.groups)
	fmt.Fprintln(warden.pipe, strings.Trim(fmt.Sprint(warden.groups), "[]"))
}

// prepare does what would otherwise be on the first command's clock.
func prepare() error { return startWarden() }

// start returns the function that kills whatever the command has left running.
func start(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = cmd.Start()
	if err != nil {
		return nil, err
	}
	group := cmd.Process.Pid
	tellWarden(func(groups []int) []int { return append(groups, group) })
	return func() {
		syscall.Kill(-group, syscall.SIGKILL)
		tellWarden(func(groups []int) []int { return slices.DeleteFunc(groups, func(g int) bool { return g == group }) })
	}, nil
}
