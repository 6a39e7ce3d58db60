// Visit runs the zoo against a built petri, and fails if any verdict breaks the rule.
// It is run by scripts/zoo:
//
//	visit [-edit REGEXP] [-gate REGEXP] [-shape REGEXP] PETRI
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"

	"example.com/petri/cmd/petri/internal/zoo"
)

func main() {
	log.SetFlags(0)
	edit := flag.String("edit", "", "only the edits that match")
	gate := flag.String("gate", "", "only the gates that match")
	shape := flag.String("shape", ".", "only the benchmarks that match")
	flag.Parse()
	edits, gates := regexp.MustCompile(*edit), regexp.MustCompile(*gate)
	faults := 0
	for _, e := range zoo.Edits {
		if !edits.MatchString(e.Name) {
			continue
		}
		found, err := visit(&zoo.Case{Edit: e, Petri: flag.Arg(0), Bench: *shape}, gates)
		if err != nil {
			log.Fatalf("%s: %v", e.Name, err)
		}
		faults += found
	}
	if faults > 0 {
		log.Fatalf("%d verdicts break the rule", faults)
	}
}

func visit(c *zoo.Case, gates *regexp.Regexp) (faults int, err error) {
	ctx := context.Background()
	c.Dir, err = os.MkdirTemp("", "zoo-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(c.Dir)
	err = c.Prepare(ctx, "100ms")
	if err != nil {
		return 0, err
	}
	for _, g := range zoo.Gates {
		if !gates.MatchString(g.Name) || !c.Tries(g) {
			continue
		}
		start := time.Now()
		t, err := c.Ask(ctx, g)
		if err != nil {
			return faults, err
		}
		fmt.Printf("%s, by %s: %d of %d losses caught, %d of %d rows open, %.0f s\n",
			c.Name, g.Name, t.Caught, t.Losses, t.Open, t.Rows, time.Since(start).Seconds())
		for _, fault := range t.Faults {
			fmt.Println("  FAULT", fault)
		}
		faults += len(t.Faults)
	}
	return faults, nil
}
