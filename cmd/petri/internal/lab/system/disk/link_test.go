package disk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedLinkIsReported(t *testing.T) {
	failedLink.Store(nil)
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "sibling"), nil, 0o644)
	Lend(dir, filepath.Join(dir, "sibling"))
	if got := LinkWarnings(); got != nil {
		t.Errorf("a file that the copy has of its own gave %q", got)
	}
	Mirror(filepath.Join(dir, "no such folder")).Link(dir)
	if got := LinkWarnings(); len(got) != 1 || !strings.Contains(got[0], "sibling") {
		t.Errorf("got %q", got)
	}
}
