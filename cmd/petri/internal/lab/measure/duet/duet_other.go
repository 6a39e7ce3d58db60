//go:build !linux

package duet

import (
	"context"
	"errors"
	"time"
)

var errSystem = errors.New("duets need Linux")

// New fails: other systems cannot pin a process and shorten its time slice.
func New() (*Stage, error) { return nil, errSystem }

// Round is never reached.
func (*Stage) Round(context.Context, []func(context.Context), time.Duration) error {
	return errSystem
}

type cores struct{}
