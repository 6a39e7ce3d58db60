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

func TestHoverZoomAndSearch(t *testing.T) {
	b := openBrowser(t)
	_, svg := draw(t, Study{New: read(t, "a", withSource(t, "", "", "n += Weigh(it)"), "x.run;x.parse:3 250", "x.run;x.check:9 750")}, ".svg")
	path := filepath.Join(t.TempDir(), "graph.svg")
	os.WriteFile(path, []byte(svg), 0o644)
	b.open(path)

	frame := func(name string) string {
		return `[...document.querySelectorAll(".f")].find(f => f.lastChild.textContent == "` + name + `")`
	}
	byID := func(id string) string { return `document.getElementById("` + id + `")` }
	click := func(element string) { b.mouse(element, "mousePressed", "mouseReleased") }
	want := func(step, expression, want string) {
		if got := b.eval(expression); !strings.HasPrefix(got, want) {
			t.Errorf("after %s: got %q, want %q", step, got, want)
		}
	}
	parse, check := frame("x.parse"), frame("x.check")
	b.mouse(parse+".children[1]", "mouseMoved")
	want("hovering", byID("detail")+".textContent", "25.0 ns per op, 25.0%: x.parse")
	click(parse + ".children[1]")
	want("zooming", parse+`.getAttribute("width") + `+check+".style.display", "100%none")
	click(frame("x.run") + ".children[1]")
	click(byID("reset"))
	want("one step back", parse+`.getAttribute("width")`, "100%")
	click(byID("reset"))
	want("zooming back", parse+`.getAttribute("width") + `+byID("reset")+".disabled", "25%true")
	click(byID("search"))
	b.call("Input.insertText", object{"text": "CHECK"})
	want("searching", byID("matched")+".textContent + "+check+".classList", "75.0% matchedf found")
	b.eval(byID("search") + `.value = ""`)
	b.call("Input.insertText", object{"text": "weigh("})
	want("searching the source", byID("matched")+".textContent", "25.0% matched")
}

func TestADifferenceTellsTheTruthAboutLines(t *testing.T) {
	b := openBrowser(t)
	show := func(s Study) {
		_, svg := draw(t, s, ".svg")
		path := filepath.Join(t.TempDir(), "graph.svg")
		os.WriteFile(path, []byte(svg), 0o644)
		b.session = ""
		b.open(path)
	}
	want := func(step, expression, want string) {
		if got := b.eval(expression); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", step, got, want)
		}
	}
	const detail = `document.getElementById("detail")`
	frame := func(name string) string {
		return `[...document.querySelectorAll(".f")].find(f => f.lastChild.textContent == "` + name + `")`
	}
	show(edited(t))
	b.mouse(frame("x.go:2")+".children[1]", "mouseMoved")
	want("an edited line", detail+".textContent", "n := len(x.Bytes()); in old it read: n := len(x.String())")
	want("its figures", "Math.abs("+detail+".getBoundingClientRect().top - "+frame("x.go:2")+".children[1].getBoundingClientRect().bottom) < 9", "true")
	b.mouse(frame("old x.go:3")+".children[1]", "mouseMoved")
	want("a deleted line", detail+".textContent", "old x.go:3: validate(all, of, it)")
	want("an inlined line", `JSON.parse(document.querySelector("metadata").textContent).listings[1].cells.filter(row => row.includes("x.go:5")).length`, "1")

	for _, key := range []string{"Tab", "Tab", "ArrowUp", "Enter"} { // the search box comes first
		b.call("Input.dispatchKeyEvent", object{"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9}[key]})
	}
	want("the keyboard", frame("x.f")+`.getAttribute("width") + `+detail+".textContent", "100%300 ns in new")

	show(scarce(t))
	want("few samples", `document.querySelector("header .warning").textContent`, "under 50 samples")

	nested := read(t, "a", "/", "x.f:2 100")
	nested.Stacks[0].Frames[0].Path = "deep/folder/x.go"
	show(Study{New: nested})
	b.mouse(`document.getElementById("search")`, "mousePressed", "mouseReleased")
	b.call("Input.insertText", object{"text": "folder/x.go:2"})
	want("a search for a path", `document.getElementById("matched").textContent`, "100.0% matched")
}
