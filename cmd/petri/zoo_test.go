package main

import (
	"os/exec"
	"slices"
	"testing"

	"example.com/petri/cmd/petri/internal/zoo"
)

// This is the slice of the zoo in which no clock has a say.
func TestLongZoo(t *testing.T) {
	skipUnlessLong(t)
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("needs git and some builds")
	}
	t.Parallel()
	allocating := slices.IndexFunc(zoo.Edits, func(e zoo.Edit) bool { return e.Name == "the runtime" })
	c := &zoo.Case{Edit: zoo.Edits[allocating], Petri: "petri", Dir: t.TempDir(), Bench: "Alternating|LazyStart|Cache"}
	err := c.Prepare(t.Context(), "20000x")
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range zoo.Gates {
		if g.Name != "allocs" {
			continue
		}
		got, err := c.Ask(t.Context(), g)
		if err != nil || len(got.Faults) > 0 || got.Caught != 3 {
			t.Errorf("%s: %+v, %v", g.Name, got, err)
		}
	}
}
