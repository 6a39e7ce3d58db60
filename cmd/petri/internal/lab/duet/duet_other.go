//go:build !linux

package duet

import (
	"context"
	"errors"
	"time"
)

var errSystem = errors.New("duets need Linux")

// New fails: other systems cannot pin a process and shorten its time slice.
func New() (*Sampler, error) { return nil, errSystem }

// Round is never reached.
func (*Sampler) Round(context.Context, []func(context.Context), time.Duration) error {
	return errSystem
}
