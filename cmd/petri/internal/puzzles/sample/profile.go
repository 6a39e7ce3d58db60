package sample

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	pprof "github.com/google/pprof/profile"
	"github.com/pkg/profile"

	"example.com/petri/bench"
)

// TakeProfile is Take for a request with a Profile. It returns that profile and
// how many runs of the job it covers.
func (s Server) TakeProfile(ctx context.Context, request Request, want bench.Answer) (p *pprof.Profile, runs int,
	err error) {
	// pkg/profile uses fixed file names and drops write errors, so it gets a
	// folder of its own, and the file is parsed before anyone relies on it.
	request.ProfileDir, err = os.MkdirTemp("", "petri-profile-")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(request.ProfileDir)
	sample, err := s.Take(ctx, request, want)
	if err != nil {
		return nil, 0, err
	}
	data, err := os.ReadFile(filepath.Join(request.ProfileDir, request.Profile+".pprof"))
	if err != nil {
		return nil, 0, err
	}
	p, err = pprof.ParseData(data)
	return p, sample.Runs, err
}

func startProfile(request Request) (stop func()) {
	// Its own shutdown hook would exit with status 0 on Ctrl-C.
	options := []func(*profile.Profile){profile.ProfilePath(request.ProfileDir), profile.Quiet, profile.NoShutdownHook}
	switch request.Profile {
	case "cpu":
		return profile.Start(append(options, profile.CPUProfile)...).Stop
	case "mem":
		running := profile.Start(append(options, profile.MemProfileRate(1), profile.MemProfileAllocs)...)
		return func() {
			runtime.GC() // a profile lacks what was allocated since the last collection
			running.Stop()
		}
	}
	return func() {}
}
