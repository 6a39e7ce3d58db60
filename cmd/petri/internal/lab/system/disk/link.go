package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
)

var failedLink atomic.Pointer[error]

// Lend links a private copy to an original that it lacks. Most code needs none of those, and
// Windows may allow no link at all. So a failure stops nothing, and is kept for LinkWarnings.
func Lend(original, path string) {
	err := os.Symlink(original, path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		failedLink.CompareAndSwap(nil, &err)
	}
}

// LinkWarnings has one if this process could not Lend something.
func LinkWarnings() []string {
	err := failedLink.Load()
	if err == nil {
		return nil
	}
	return []string{fmt.Sprintf("a symbolic link could not be made, so the code that ran may have missed large files, "+
		"or those outside its folder; on Windows, turn on Developer Mode (%v)", *err)}
}
