package worker

import "errors"

func mapShared() ([]byte, error) { return nil, errors.ErrUnsupported }
