package report

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/petri/cmd/petri/internal/lab/system/child"
)

// inspector opens each page at each width, and posts what is wrong. It needs no
// protocol of any one browser's.
const inspector = `<!doctype html><body><script>
async function inspect(path, width) {
  const frame = Object.assign(document.createElement("iframe"), { src: path, width, height: 4000 });
  const labels = new Promise((resolve) => (onmessage = (e) => resolve(e.data)));
  await new Promise((resolve) => ((frame.onload = resolve), document.body.replaceChildren(frame)));
  const page = frame.contentDocument, faults = [];
  for (const e of page.querySelectorAll("td, p, li, img, iframe")) {
    const style = frame.contentWindow.getComputedStyle(e);
    if (e.getBoundingClientRect().right > width || e.tagName == "TD" && e.scrollWidth > e.clientWidth + 1) faults.push("cut: " + e.textContent);
    if (parseFloat(style.fontSize) < 12) faults.push("tiny: " + e.textContent);
  }
  if (!page.querySelector("td.bad")?.getBoundingClientRect().width) faults.push("no verdict");
  if ([...page.images].some((image) => !image.naturalWidth)) faults.push("a broken picture");
  if (page.querySelector("iframe") && (await labels) != "x.go:41") faults.push("the graph's labels are " + (await labels));
  return faults.map((fault) => path + " at " + width + ": " + fault);
}
(async () => {
  const faults = [];
  for (const path of ["gate/report.html", "history/report.html"])
    for (const width of [390, 1150]) faults.push(...(await inspect(path, width)));
  fetch("done", { method: "POST", body: faults.join("\n") });
})();
</script>`

// informer goes into the graph, whose sandbox nothing can look into.
const informer = `<script>
new ResizeObserver(() => innerWidth == 0 || setTimeout(() => top.postMessage(
  [...document.querySelectorAll("text[text-anchor]")].filter((t) => t.style.visibility != "hidden").map((t) => t.textContent).join(), "*"), 200)
).observe(document.querySelector("footer"));
</script></svg>`

func browserCommand(t *testing.T, profile string) []string {
	if firefox := os.Getenv("FIREFOX"); firefox != "" {
		return []string{firefox, "--headless", "--no-remote", "--profile", profile}
	}
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil || testing.Short() {
		t.Skip("needs chromium on the PATH, or a browser named by CHROMIUM or FIREFOX")
	}
	argv := []string{
		chromium, "--headless", "--disable-gpu", "--no-first-run", "--disable-quic", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--window-size=1300,4100", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox")
	}
	return argv
}

func TestNothingIsCutAtEitherWidth(t *testing.T) {
	profile, _ := os.MkdirTemp("", "petri-browser-") // its helpers may still write as the test ends
	defer os.RemoveAll(profile)
	argv := browserCommand(t, profile)

	site := t.TempDir()
	gate, history := filepath.Join(site, "gate"), filepath.Join(site, "history")
	must(t, cmp.Or(os.Mkdir(gate, 0o755), os.Mkdir(history, 0o755)))
	writeRuns(t, gate, 6, 10)
	graph := writeGraph(t, gate)
	svg, _ := os.ReadFile(graph)
	must(t, os.WriteFile(graph, []byte(strings.TrimSuffix(string(svg), "</svg>\n")+informer), 0o644))
	writeReport(t, gate)
	writeHistory(t, history)
	writeReport(t, history)
	must(t, os.WriteFile(filepath.Join(site, "index.html"), []byte(inspector), 0o644))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	faults := make(chan string, 1)
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(site)))
	routes.HandleFunc("/done", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		faults <- string(body)
		stop()
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	_, err := child.Command{Argv: append(argv, server.URL), Limit: 90 * time.Second}.Run(ctx)
	select {
	case found := <-faults:
		if found != "" {
			t.Error(found)
		}
	default:
		t.Errorf("the browser did not report: %v", err)
	}
}
