package disk

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

func lock(dir string) (unlock func() error, err error) {
	path, err := windows.UTF16PtrFromString(filepath.Join(dir, ".petri-lock"))
	if err != nil {
		return nil, err
	}
	const unshared = 0
	handle, err := windows.CreateFile(path, windows.GENERIC_WRITE, unshared, nil,
		windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errLocked
	}
	return func() error { return windows.CloseHandle(handle) }, err
}

func sameDevice(a, b string) bool {
	return filepath.IsAbs(a) && strings.EqualFold(filepath.VolumeName(a), filepath.VolumeName(b))
}
