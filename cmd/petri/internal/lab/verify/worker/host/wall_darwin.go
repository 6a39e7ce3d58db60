package host

import "example.com/petri/cmd/petri/internal/lab/verify/worker"

// Wall is the variable by which a process confines itself. Its memory cannot be limited here.
func Wall(uint64) (string, error) { return worker.WallVariable + "=sandbox", nil }
