// Launch runs a program, and writes down what it took:
//
//	launch REPORT INPUT PROGRAM [ARGUMENT...]
//
// The system's figure for a process's peak memory includes that of the process which forked it.
// petri is large, and this is as small as a Go program can be. The user's own go builds it, so it
// keeps to an old release of the language.
package main

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

func main() {
	err := launch(os.Args[1], os.Args[2], os.Args[3:])
	if err != nil {
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}

func launch(report, input string, argv []string) error {
	stdin, err := os.Open(input)
	if err != nil {
		return err
	}
	adoptOrphans()
	defer killOrphans()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM) // petri leaves it time to find the orphans
	start := time.Now()
	process, err := os.StartProcess(argv[0], argv, &os.ProcAttr{Files: []*os.File{stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return err
	}
	go func() {
		<-stop
		process.Kill()
	}()
	waited := watchQueue(process.Pid, start)
	state, err := process.Wait()
	if err != nil {
		return err
	}
	wall := time.Since(start)
	var line []byte
	for _, figure := range []int64{int64(wall), int64(state.UserTime() + state.SystemTime()), peak(state), int64(float64(wall) * waited())} {
		line = append(strconv.AppendInt(line, figure, 10), ' ')
	}
	return os.WriteFile(report, append(line, state.String()...), 0o644)
}
