package worker

import "embed"

// Source is all of this package that a worker is built from.
//
//go:embed api.go catalogue.go coverage.go lanes.go limit_*.go run.go show.go standard.go system_*.go values.go views.go
//go:embed wall.go wall_darwin.* wall_linux.go wall_other.go wire.go worker.go
var Source embed.FS
