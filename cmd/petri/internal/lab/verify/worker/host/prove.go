package host

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
)

// ProveWall has a confined worker try three things, each on something of petri's own. It fails unless all are stopped.
func (l Launcher) ProveWall(ctx context.Context) error {
	port := 0 // on a machine without a network, nothing listens
	if listener, err := net.Listen("tcp4", "127.0.0.1:0"); err == nil {
		defer listener.Close()
		port = listener.Addr().(*net.TCPAddr).Port
	}
	file := filepath.Join(l.Scratch, "past-the-wall")
	defer os.Remove(file)
	var holes []string
	for _, attempt := range [][]string{{worker.TryFile, file}, {worker.TryPort, strconv.Itoa(port)}, {worker.TryProcess, "-"}} {
		switch signals, err := l.ask(ctx, attempt...); len(signals) {
		case 0:
			return fmt.Errorf("the wall does not go up: %w", err)
		case 2:
			holes = append(holes, attempt[0])
		}
	}
	if holes != nil {
		return fmt.Errorf("the wall does not hold: a worker could %s", strings.Join(holes, ", and "))
	}
	return nil
}
