package worker

import "embed"

// Source is all of this package that a worker is built from.
//
//go:embed api.go coverage.go run.go shared_*.go show.go standard.go values.go views.go wall.go wall_linux.go wall_other.go wire.go worker.go
var Source embed.FS
