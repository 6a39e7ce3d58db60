// Launch runs a program, and writes down what it took:
//
//	launch REPORT INPUT PROGRAM NAME [ARGUMENT...]
//
// The system's figure for a process's peak memory includes that of the process which forked it.
// petri is large, and this is as small as a Go program can be. The user's own go builds it, so it
// keeps to an old release of the language.
package main

import (
	"os"
	"strconv"
	"time"
)

func main() {
	err := launch(os.Args[1], os.Args[2], os.Args[3], os.Args[4:])
	if err != nil {
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}

func launch(report, input, program string, argv []string) error {
	stdin, err := os.Open(input)
	if err != nil {
		return err
	}
	adoptOrphans()
	defer killOrphans()
	start := time.Now()
	process, err := os.StartProcess(program, argv, &os.ProcAttr{Files: []*os.File{stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return err
	}
	state, err := process.Wait()
	if err != nil {
		return err
	}
	wall := time.Since(start)
	var line []byte
	for _, figure := range []int64{int64(wall), int64(state.UserTime() + state.SystemTime()), peak(state)} {
		line = append(strconv.AppendInt(line, figure, 10), ' ')
	}
	return os.WriteFile(report, append(line, state.String()...), 0o644)
}
