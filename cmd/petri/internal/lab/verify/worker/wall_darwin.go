package worker

import (
	"errors"
	"os"
	"runtime"
	"time"
	"unsafe"
)

// macOS confines a process by sandbox_init, which is called here as package syscall calls the C library:
// through a trampoline, and with no cgo. A call that meets this wall fails, and does not end the process.

//go:cgo_import_dynamic libc_sandbox_init sandbox_init "/usr/lib/libSystem.B.dylib"

var sandboxInit uintptr

//go:linkname callLibrary syscall.syscall
func callLibrary(function, a1, a2, a3 uintptr) (r1, r2, errno uintptr)

var profile = []byte("(version 1) (deny default) (allow sysctl-read) (allow signal (target self))\x00")

// complaint is the library's, and does not lie on a stack, which could move.
var complaint uintptr

// Confine takes from this process, for good, all but computing and the files that it has open.
func Confine() error {
	if os.Getenv(WallVariable) == "" {
		return nil
	}
	_ = time.Local.String() // it opens a file when it is first used
	failed, _, _ := callLibrary(sandboxInit, uintptr(unsafe.Pointer(&profile[0])), 0, uintptr(unsafe.Pointer(&complaint)))
	runtime.KeepAlive(profile)
	if int32(failed) != 0 {
		return errors.New("sandbox_init has failed, as it does inside another sandbox")
	}
	return nil
}
