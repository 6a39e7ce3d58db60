package record

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Here describes this process and its machine.
func Here(commit string) Setup {
	name, generation := processor()
	return Setup{
		Commit: commit, GoVersion: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH,
		CPU: cmp.Or(name, "unknown"), Generation: generation,
		Cores: runtime.GOMAXPROCS(0), Date: time.Now().UTC().Truncate(time.Second), Settings: settings(),
	}
}

// SpeedSettings are the only variables that a result records. Others may hold secrets.
var SpeedSettings = []string{"GOGC", "GOMEMLIMIT", "GOFLAGS", "GOAMD64", "GOEXPERIMENT", "GODEBUG"}

func settings() map[string]string {
	set := map[string]string{}
	for _, name := range SpeedSettings {
		if value := os.Getenv(name); value != "" {
			set[name] = value
		}
	}
	return set
}

// processor gives what the system knows. On macOS and Windows the name holds
// the generation.
func processor() (name, generation string) {
	switch runtime.GOOS {
	case "darwin":
		brand, _ := exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output()
		return strings.TrimSpace(string(brand)), ""
	case "windows":
		return os.Getenv("PROCESSOR_IDENTIFIER"), ""
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	return readCPUInfo(string(info))
}

func readCPUInfo(info string) (name, generation string) {
	first, _, _ := strings.Cut(info, "\n\n")
	var parts []string
	for line := range strings.Lines(first) {
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "model name":
			name = value
		case "cpu family", "model", "cpu implementer", "cpu part":
			parts = append(parts, strings.TrimPrefix(key, "cpu ")+" "+value)
		}
	}
	return name, strings.Join(parts, " ")
}
