package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/petri/cmd/petri/internal/lab/source/revision"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// A Variant is a way to build and run some code.
type Variant struct {
	// Name is what messages call it.
	Name string
	// Revision is nil for the working tree.
	Revision *revision.Revision
	// Flags go to every go command. Each that has a value is one word.
	Flags []string
	// Env is for the build and the run.
	Env []string
}

// WorkingTree is the variant without any settings.
var WorkingTree = Variant{Name: "the working tree"}

// At is the variant of a revision, or of the working tree for nil.
func At(rev *revision.Revision) Variant {
	if rev == nil {
		return WorkingTree
	}
	return Variant{Name: rev.Name, Revision: rev}
}

// The flags of go build that can change a program.
var (
	switches    = []string{"a", "asan", "cover", "linkshared", "modcacherw", "msan", "race", "trimpath", "buildvcs"}
	valuedFlags = []string{
		"asmflags", "buildmode", "compiler", "covermode", "coverpkg", "gccgoflags", "gcflags", "installsuffix", "ldflags",
		"mod", "modfile", "overlay", "p", "pgo", "pkgdir", "tags", "toolexec",
	}
	variable = lazy.Compile(`^[A-Za-z_]\w*=`)
)

// ParseVariant reads words that are KEY=VALUE or flags of go build, split as a shell would.
func ParseVariant(settings string) (Variant, error) {
	v := Variant{Name: settings}
	words, err := shellquote.Split(settings)
	if err != nil {
		return v, err
	}
	if len(words) == 0 {
		return v, fmt.Errorf("there is no setting in it")
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, _, hasValue := splitFlag(word)
		switch {
		case variable.MatchString(word):
			v.Env = append(v.Env, word)
		case !strings.HasPrefix(word, "-"):
			return v, fmt.Errorf("%q is neither KEY=VALUE nor a flag of go build", word)
		case slices.Contains(switches, name) || slices.Contains(valuedFlags, name) && hasValue:
			v.Flags = append(v.Flags, word)
		case slices.Contains(valuedFlags, name) && i+1 < len(words):
			i++
			v.Flags = append(v.Flags, word+"="+words[i])
		case slices.Contains(valuedFlags, name):
			return v, fmt.Errorf("%s needs a value", word)
		default:
			return v, fmt.Errorf("%s is no flag of go build that changes a program; those for the benchmarks go after --", word)
		}
	}
	return v, nil
}

func splitFlag(word string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimLeft(word, "-"), "=")
}

// Getenv returns what the variant sets a variable to, or "".
func (v Variant) Getenv(name string) (value string) {
	for _, setting := range v.Env {
		if rest, ok := strings.CutPrefix(setting, name+"="); ok {
			value = rest
		}
	}
	return value
}
