package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"petri-solve": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true})
}

func TestItLinksNothingOfTheLab(t *testing.T) {
	list, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(list), "/engines/combat\n") {
		t.Fatalf("%v: %s", err, list)
	}
	for path := range strings.FieldsSeq(string(list)) {
		if path == "net" || path == "testing" || strings.HasPrefix(path, "example.com/petri/cmd/petri/") {
			t.Errorf("it imports %s", path)
		}
	}
}
