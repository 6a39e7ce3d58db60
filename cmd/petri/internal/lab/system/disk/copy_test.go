package disk

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestACopyLeadsBackOnlyWhereItSays(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	at := func(name string) string { return filepath.Join(top, name) }
	for _, name := range []string{"from/small", "from/large1", "from/large2", "from/node_modules/a.js", "from/skipped/file", "outside"} {
		Write(at(name), []byte("text"))
	}
	os.Truncate(at("from/large1"), LargeFile)
	os.Truncate(at("from/large2"), LargeFile)
	if cmp.Or(os.Symlink(at("from/small"), at("from/inward")), os.Symlink(at("outside"), at("from/outward"))) != nil {
		t.Skip("needs symbolic links")
	}
	shared, err := Copier{Room: LargeFile, Skip: func(path string) bool { return path == at("from/skipped") }}.Copy(at("from"), at("to"))
	if want := []string{at("from/large2"), at("from/node_modules"), at("outside")}; err != nil || !slices.Equal(shared, want) {
		t.Errorf("got %q, %v", shared, err)
	}
	before := Snap(nil, at("from"))
	for _, name := range []string{"to/inward", "to/large1"} {
		os.WriteFile(at(name), []byte("written"), 0o644)
	}
	if written := before.Written(Snap(nil, at("from"))); written != nil {
		t.Errorf("writing to the copy has changed %q", written)
	}
	if got := Differences(at("from"), at("to"), func(path string) bool { return path == "node_modules" }); !slices.Equal(got, []string{"inward", "large1", "skipped/file", "small"}) {
		t.Errorf("the two differ in %q", got)
	}
}
