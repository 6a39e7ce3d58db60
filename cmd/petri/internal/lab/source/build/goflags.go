package build

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
)

// go splits GOFLAGS at spaces, and takes quotes only around a whole word.
var goWord = lazy.Compile(`"([^"]*)"|'([^']*)'|(\S+)`)

// Words splits text as go splits GOFLAGS.
func Words(text string) (words []string) {
	for _, match := range goWord.FindAllStringSubmatch(text, -1) {
		words = append(words, match[1]+match[2]+match[3])
	}
	return words
}

// readFlags takes in GOFLAGS and then the variant's own. petri runs go in other
// folders than the user's, and runs the test binary itself, so some of them would
// otherwise be lost.
func (s *Source) readFlags(goflags string) error {
	inherited := Words(goflags)
	for i, word := range append(inherited, s.Variant.Flags...) {
		name, value, _ := splitFlag(word)
		switch name = strings.TrimPrefix(name, "test."); {
		case name == "ldflags": // petri's own would replace it
			s.ldflags = append(s.ldflags, value)
		case name == "gcflags" && strings.HasPrefix(strings.TrimPrefix(value, "all="), "-"):
			s.gcflags = strings.TrimPrefix(value, "all=")
			s.flags = append(s.flags, word)
		case name == "overlay":
			err := s.readOverlay(value)
			if err != nil {
				return fmt.Errorf("-overlay: %w", err)
			}
		case name == "modfile" || name == "pkgdir" || name == "pgo" && value != "auto" && value != "off":
			s.flags = append(s.flags, "-"+name+"="+s.locate(value))
			s.inputs = append(s.inputs, s.locate(value))
			if name == "pgo" {
				s.profile = s.locate(value)
			}
		case name == "toolexec":
			s.toolexec = s.locateProgram(value)
			s.flags = append(s.flags, toolexecFlag(s.toolexec))
		case name == "exec":
			s.Runner = s.locateProgram(value)
		case name == "skip":
			s.Skip = value
		case name == "short" || name == "parallel" || name == "fullpath" || name == "v":
			s.TestFlags = append(s.TestFlags, "-test."+strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."))
		case i >= len(inherited):
			s.flags = append(s.flags, word)
		}
	}
	return nil
}

func toolexecFlag(words []string) string { return `-toolexec="` + strings.Join(words, `" "`) + `"` }

// locate finds a file that the user named from their own folder. A revision uses
// its own, if it has one.
func (s *Source) locate(path string) string {
	path, _ = filepath.Abs(path)
	if own := s.Path(path); exists(own) {
		return own
	}
	return path
}

func (s *Source) locateProgram(command string) []string {
	words := Words(command)
	if len(words) > 0 && filepath.Base(words[0]) != words[0] {
		words[0], _ = filepath.Abs(words[0])
	}
	return words
}

type overlayFile struct{ Replace map[string]string }

// readOverlay moves the user's overlay to this side's files.
func (s *Source) readOverlay(path string) error {
	data, err := os.ReadFile(s.locate(path))
	if err != nil {
		return err
	}
	s.inputs = append(s.inputs, s.locate(path))
	var theirs overlayFile
	err = json.Unmarshal(data, &theirs)
	for replaced, by := range theirs.Replace {
		replaced, _ = filepath.Abs(replaced)
		if by != "" {
			by = s.locate(by)
			s.inputs = append(s.inputs, by)
		}
		s.overlay[s.Path(replaced)] = by
	}
	return err
}

// overlayFlag writes an overlay for go to read. There is no flag for an empty one.
func overlayFlag(overlay map[string]string, path string) ([]string, error) {
	if len(overlay) == 0 {
		return nil, nil
	}
	data, _ := json.Marshal(overlayFile{overlay}) // it is only text
	return []string{"-overlay=" + path}, os.WriteFile(path, data, 0o644)
}

// Inputs are the files that the side's flags name.
func (s *Source) Inputs() []string { return s.inputs }
