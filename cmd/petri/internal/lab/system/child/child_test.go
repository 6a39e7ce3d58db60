//go:build unix

package child

import (
	"bytes"
	"strings"
	"testing"
)

func TestACrashShowsItsCause(t *testing.T) {
	for script, want := range map[string]string{
		`echo Traceback; seq 50; echo "KeyError: 7"`: `exit status 1: "KeyError: 7"`,
		`seq 50; echo "panic: no shelf"; seq 50`:     `exit status 1: "panic: no shelf"`,
	} {
		_, err := Command{Argv: []string{"sh", "-c", "exec >&2;" + script + "; exit 1"}}.Run(t.Context())
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Count(err.Error(), "\n") != 10 {
			t.Errorf("got %v, want %s and ten lines", err, want)
		}
	}
}

// The background child would speak a minute later, were it waited for.
func TestABackgroundChildIsNotWaitedFor(t *testing.T) {
	var out bytes.Buffer
	_, err := Command{Argv: []string{"sh", "-c", "(sleep 60; echo late) & cat"}, Stdin: []byte("early"),
		Stdout: &out}.Run(t.Context())
	if err != nil || out.String() != "early" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
