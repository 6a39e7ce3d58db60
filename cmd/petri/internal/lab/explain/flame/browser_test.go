//go:build unix

package flame

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A browser is headless Chromium, driven over its DevTools pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	calls   int
	session string
}

func openBrowser(t *testing.T) *browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil || testing.Short() {
		t.Skip("needs chromium on the PATH, or named by CHROMIUM")
	}
	profile, _ := os.MkdirTemp("", "petri-chromium-") // its helpers may still write as the test ends
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--no-first-run", "--disable-quic",
		"--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	commands, in, _ := os.Pipe()
	out, replies, _ := os.Pipe()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{commands, replies}, &syscall.SysProcAttr{Setpgid: true}
	err = cmd.Start()
	if err != nil {
		t.Fatal(err)
	}
	replies.Close()
	out.SetReadDeadline(time.Now().Add(3 * time.Minute))
	t.Cleanup(func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		cmd.Wait()
		os.RemoveAll(profile)
	})
	return &browser{t: t, in: in, out: bufio.NewReader(out)}
}

type object = map[string]any

func (b *browser) call(method string, params object) object {
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	encoded, _ := json.Marshal(request)
	b.in.Write(append(encoded, 0))
	for {
		message, err := b.out.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("%s: %v", method, err)
		}
		var reply struct {
			ID     int
			Result object
		}
		json.Unmarshal(message[:len(message)-1], &reply)
		if reply.ID == b.calls {
			return reply.Result
		}
	}
}

func (b *browser) open(path string) {
	target := b.call("Target.createTarget", object{"url": "file://" + path})["targetId"]
	b.session, _ = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for b.eval(`location.protocol + document.readyState`) != "file:complete" {
		time.Sleep(10 * time.Millisecond)
	}
}

func (b *browser) eval(expression string) string {
	result, _ := b.call("Runtime.evaluate", object{"expression": expression})["result"].(object)
	return fmt.Sprint(result["value"])
}

// mouse sends real events to the middle of an element.
func (b *browser) mouse(element string, events ...string) {
	var x, y float64
	fmt.Sscan(b.eval(`(r => (r.x + r.width/2) + " " + (r.y + r.height/2))(`+element+`.getBoundingClientRect())`), &x, &y)
	for _, event := range events {
		b.call("Input.dispatchMouseEvent", object{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

// show opens a study's graph in a new tab.
func (b *browser) show(s Study) {
	_, svg := draw(b.t, s, ".svg")
	path := filepath.Join(b.t.TempDir(), "graph.svg")
	os.WriteFile(path, []byte(svg), 0o644)
	b.session = ""
	b.open(path)
}

func (b *browser) click(element string) { b.mouse(element, "mousePressed", "mouseReleased") }

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", object{"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9}[key]})
	}
}

// want holds an expression to a pattern.
func (b *browser) want(step, expression, pattern string) {
	b.t.Helper()
	if got := b.eval(expression); !regexp.MustCompile(pattern).MatchString(got) {
		b.t.Errorf("%s: got %q, want %q", step, got, pattern)
	}
}

func byID(id string) string { return `document.getElementById("` + id + `")` }

func frame(name string) string {
	return `[...document.querySelectorAll(".f")].find(f => f.lastChild.textContent == "` + name + `")`
}

func rect(name string) string { return frame(name) + ".children[1]" }

var detail = byID("detail")

func TestHoverZoomAndSearch(t *testing.T) {
	b := openBrowser(t)
	b.show(Study{New: read(t, "a", withSource(t, "", "", "n += Weigh(it)"), "x.run;x.parse:3 250", "x.run;x.check:9 750")})
	b.want("the header", `document.querySelector("header ul").innerText`, `^75.0% in x.go:9\s+25.0% in x.go:3: n \+= Weigh\(it\)$`)

	parse, check := frame("x.parse"), frame("x.check")
	b.mouse(rect("x.parse"), "mouseMoved")
	b.want("hovering", detail+".textContent", "^25.0 ns per op, 25.0%: x.parse")
	b.click(rect("x.parse"))
	b.want("zooming", parse+`.getAttribute("width") + `+check+".style.display", "^100%none")
	b.click(rect("x.run"))
	b.click(byID("reset"))
	b.want("one step back", parse+`.getAttribute("width")`, "^100%")
	b.click(byID("reset"))
	b.want("zooming back", parse+`.getAttribute("width") + `+byID("reset")+".disabled", "^25%true")
	b.click(byID("search"))
	b.call("Input.insertText", object{"text": "CHECK"})
	b.want("searching", byID("matched")+".textContent + "+check+".classList", "^75.0% matchedf found")
	b.eval(byID("search") + `.value = ""`)
	b.call("Input.insertText", object{"text": "weigh("})
	b.want("searching the source", byID("matched")+".textContent", "^25.0% matched")

	nested := read(t, "a", "/", "x.f:2 100")
	nested.Stacks[0].Frames[0].Path = "deep/folder/x.go"
	b.show(Study{New: nested})
	b.click(byID("search"))
	b.call("Input.insertText", object{"text": "folder/x.go:2"})
	b.want("a search for a path", byID("matched")+".textContent", "100.0% matched")
}

func TestTheKeyboardGoesOnFromTheMouse(t *testing.T) {
	const focused = "document.activeElement.lastChild.textContent"
	b := openBrowser(t)
	b.show(Study{New: read(t, "a", "/m", "x.run;x.parse:3 250", "x.run;x.check:9 750")})
	b.press("Tab", "Tab", "ArrowUp", "ArrowUp") // the search box comes first
	b.want("the arrow keys", focused, "^x.check$")
	b.click(rect("x.parse"))
	b.press("ArrowUp")
	b.want("an arrow key after a click", focused, "^x.go:3$")
	b.click(rect("x.run"))
	b.click(rect("x.check"))
	b.click(byID("reset"))
	b.click(byID("reset"))
	b.press("Tab")
	b.want("Tab, when its last frame is hidden", focused, "^x.parse$")
}

func TestAFramesFiguresAreWholeOnAPhone(t *testing.T) {
	b := openBrowser(t)
	long := "x." + strings.Repeat("Long", 80)
	b.show(Study{New: read(t, "a", "/m", long+";x.f:2 100")})
	b.call("Emulation.setDeviceMetricsOverride", object{"width": 360, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	b.mouse(rect(long), "mouseMoved")
	b.want("the tip", detail+".textContent", long)
	bottom := func(element string) string { return element + ".getBoundingClientRect().bottom" }
	b.want("its end", bottom(detail)+" <= Math.min("+bottom(byID("tip"))+", "+bottom("document.documentElement")+")", "true")
}

func TestADifferenceTellsTheTruthAboutLines(t *testing.T) {
	b := openBrowser(t)
	b.show(edited(t))
	b.mouse(rect("x.go:2"), "mouseMoved")
	b.want("an edited line", detail+".textContent", regexp.QuoteMeta("n := len(x.Bytes()); in old it read: n := len(x.String())"))
	b.want("its figures", "Math.abs("+detail+".getBoundingClientRect().top - "+rect("x.go:2")+".getBoundingClientRect().bottom) < 9", "true")
	b.mouse(rect("old x.go:3"), "mouseMoved")
	b.want("a deleted line", detail+".textContent", regexp.QuoteMeta("old x.go:3: validate(all, of, it)"))
	b.want("an inlined line", `JSON.parse(document.querySelector("metadata").textContent).listings[1].cells.filter(row => row.includes("x.go:5")).length`, "^1$")
	b.press("Tab", "Tab", "ArrowUp", "Enter")
	b.want("the keyboard", frame("x.f")+`.getAttribute("width") + `+detail+".textContent", "100%300 ns in new")

	b.show(scarce(t))
	b.want("few samples", `document.querySelector("header .warning").textContent`, "under 50 samples")
}

func TestADifferenceColoursOnlyWhatIsSure(t *testing.T) {
	b := openBrowser(t)
	old := read(t, "old", "/m", "x.f:2 20", "x.g:5 30", "x.h:7 2")
	b.show(Study{Old: old, New: read(t, "new", "/m", "x.f:2 200", "x.g:5 38", "x.k:9 3")})
	coloured := `[...document.querySelectorAll(".f")].filter(f => {
		const [r, g, b] = getComputedStyle(f.children[1]).fill.match(/\d+/g);
		return Math.abs(r - b) > 20;
	}).map(f => f.lastChild.textContent).join()`
	b.want("the coloured frames", coloured, "^all,x.f,x.go:2$")
	b.want("the header", `document.querySelector("header ul").innerText`, `^\+18.0 ns per op in x.go:2$`)
	b.mouse(rect("x.g"), "mouseMoved")
	b.want("a grey frame", detail+".textContent", "no sure change")
}
