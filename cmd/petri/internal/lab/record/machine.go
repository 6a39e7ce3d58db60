package record

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// Here describes this process and its machine.
func Here(commit string) Setup {
	return Setup{
		Commit: commit, GoVersion: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH,
		CPU: cpuName(), Cores: runtime.GOMAXPROCS(0), Date: time.Now().UTC().Truncate(time.Second),
	}
}

func cpuName() string {
	var name []byte
	switch runtime.GOOS {
	case "darwin":
		name, _ = exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output()
	case "windows":
		name = []byte(os.Getenv("PROCESSOR_IDENTIFIER"))
	default:
		info, _ := os.ReadFile("/proc/cpuinfo")
		if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
			name = match[1]
		}
	}
	if len(name) == 0 {
		return "unknown"
	}
	return strings.TrimSpace(string(name))
}
