package flame

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// keepBinary points a profile at a copy of its program in a folder, since pprof disassembles from that. The copy
// is named by its content, so the profiles of one build share it. The path is "" if there is none.
func (p *Profile) keepBinary(dir string) (path string, content disk.Content) {
	program, err := os.ReadFile(p.code.Binary)
	if err != nil || len(p.raw.Mapping) == 0 || !p.sampled() {
		return "", nil
	}
	path = filepath.Join(dir, fmt.Sprintf("binary-%.6x.exe", sha256.Sum256(program)))
	p.raw.Mapping[0].File, _ = filepath.Abs(path)
	return path, disk.Bytes(program)
}

// disassembly is the command for the function in whose own instructions the most samples lie, and the user's if any has some.
func (p *Profile) disassembly(binary, profile string) string {
	samples := map[string]int64{}
	for _, s := range p.raw.Sample {
		if len(s.Location) == 0 || len(s.Location[0].Line) == 0 {
			continue
		}
		outermost := s.Location[0].Line[len(s.Location[0].Line)-1] // the others were inlined into it
		weight := s.Value[0]
		if outermost.Function == nil {
			continue
		}
		if p.code.frame(outermost).Kind == Own {
			weight <<= 20
		}
		samples[outermost.Function.Name] += weight
	}
	names := append(slices.Sorted(maps.Keys(samples)), "main.main")
	hottest := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(samples[a], samples[b]) })
	return shellquote.Join("go", "tool", "pprof", "-disasm", "^"+regexp.QuoteMeta(hottest)+"$", binary, profile)
}
