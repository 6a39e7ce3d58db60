package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/system/disk"
	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A page ends with a seal: digests of what it is a report of, and of its own text.
// So a later report can tell that it is petri's, of the same source, and unedited.
var sealed = lazy.Compile(`(?s)^(.*)\n<!-- petri report (\w+) (\w+) -->\s*$`)

func digest(text []byte) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r"), nil)))
}

func seal(page []byte, source string) []byte {
	return fmt.Appendf(page, "\n<!-- petri report %s %s -->\n", source, digest(page))
}

// mayReplace holds for no file, and for one that a report of this source wrote.
// A source of "" stands for any.
func mayReplace(path, source string) bool {
	text, err := os.ReadFile(path)
	seal := sealed.FindSubmatch(text)
	switch {
	case err != nil:
		return os.IsNotExist(err)
	case seal != nil:
		return (source == "" || string(seal[2]) == source) && string(seal[3]) == digest(seal[1])
	case filepath.Ext(path) == ".svg":
		return bytes.Contains(text, []byte("Plotinum VG"))
	}
	// Those of earlier releases have no seal.
	return bytes.HasPrefix(text, []byte("# petri report\n")) && !bytes.Contains(text, []byte("<!-- petri report")) ||
		bytes.Contains(text, []byte("<title>petri report</title>")) && !bytes.Contains(text, []byte("<!-- petri report"))
}

// Write puts the report and its charts into a folder, and returns the paths of the
// two pages. If it would replace a file that is not its own, it takes other names,
// and the note says so.
func Write(c Contents, dir string) (paths []string, note string, err error) {
	source := c.identity(dir)
	stem := "report"
	for attempt := 1; ; attempt++ {
		files, err := render(c, dir, stem, source)
		if err != nil {
			return nil, "", err
		}
		names := slices.Sorted(maps.Keys(files))
		taken := slices.IndexFunc(names, func(path string) bool { return !mayReplace(path, source) })
		if taken < 0 {
			base := filepath.Join(dir, stem)
			return []string{base + ".html", base + ".md"}, note, disk.WriteAll(files)
		}
		if attempt > 100 {
			return nil, "", fmt.Errorf("cannot find a free name for the report in %s", dir)
		}
		note = cmp.Or(note, names[taken]+" is of other results, or was written by hand, so this report has another name")
		stem = "report-" + disk.NamePart(strings.TrimSuffix(filepath.Base(c.sources[0]), filepath.Ext(c.sources[0])))
		if attempt > 1 {
			stem += fmt.Sprint("-", attempt)
		}
	}
}

// identity is the same for a folder and for its own bench.txt.
func (c Contents) identity(dir string) string {
	var names []string
	for _, source := range c.sources {
		if filepath.Base(source) == record.FileName {
			source = filepath.Dir(source)
		}
		names = append(names, relative(dir, source))
	}
	return digest([]byte(strings.Join(names, "\n")))
}

func render(c Contents, dir, stem, source string) (map[string][]byte, error) {
	d := compose(c, dir, strings.TrimPrefix(stem+"-", "report-"))
	html, err := renderHTML(d, human.Shorten(c.news(), 80)+" - "+d.Headline)
	files := map[string][]byte{
		filepath.Join(dir, stem+".html"): seal(html, source),
		filepath.Join(dir, stem+".md"):   seal(d.Page(), source),
	}
	for _, s := range d.Sections {
		for _, f := range s.Figures {
			if f.Height == 0 { // a flame graph has its file
				files[filepath.Join(dir, f.Path)] = f.SVG
			}
		}
	}
	return files, err
}

var chartLink = lazy.Compile(`(?m)^!\[.*\]\(<([^/>]+\.svg)>\)$`)

// Remove takes away a folder's own report and its charts, when their results have
// been replaced. It leaves whatever a person has edited.
func Remove(dir string) {
	source := Contents{sources: []string{dir}}.identity(dir)
	text, _ := os.ReadFile(filepath.Join(dir, "report.md"))
	names := []string{"report.html", "report.md"}
	for _, link := range chartLink.FindAllSubmatch(text, -1) {
		if mayReplace(filepath.Join(dir, "report.md"), source) {
			names = append(names, string(link[1]))
		}
	}
	for _, name := range names {
		if path := filepath.Join(dir, name); mayReplace(path, source) {
			os.Remove(path)
		}
	}
}
