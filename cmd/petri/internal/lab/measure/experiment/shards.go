package experiment

import (
	"fmt"
	"slices"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Join makes one result of the shards of a race. Any that are missing are a gap, and a fault in it.
func Join(shards []Result) (whole Result, gaps []string, err error) {
	shards = slices.SortedFunc(slices.Values(shards), func(a, b Result) int { return a.Setup.Shard.Index - b.Setup.Shard.Index })
	whole = shards[0]
	count := whole.Setup.Shard.Count
	present := map[int]bool{whole.Setup.Shard.Index: true}
	for _, s := range shards[1:] {
		if present[s.Setup.Shard.Index] {
			return whole, nil, fmt.Errorf("%s holds shard %s again", s.Out, s.Setup.Shard)
		}
		if s.identity() != whole.identity() {
			return whole, nil, fmt.Errorf("%s and %s are not shards of one race: one is of %s, the other of %s",
				whole.Out, s.Out, whole.identity(), s.identity())
		}
		present[s.Setup.Shard.Index] = true
		whole.add(s)
	}
	var missing []string
	for index := 1; index <= count; index++ {
		if !present[index] {
			missing = append(missing, record.Shard{Index: index, Count: count}.String())
		}
	}
	whole.Setup.Shard = nil
	if missing != nil {
		gaps = []string{"the rows of shard " + human.Names(missing) + " are missing"}
		whole.fault(gaps[0])
	}
	if c := whole.Comparison; c != nil {
		c.New.Setup.Shard = nil
		c.CheckUnits()
		whole.Faults = c.Problems()
	}
	return whole, gaps, nil
}

func (r *Result) add(shard Result) {
	r.Tables = append(r.Tables, shard.Tables...)
	r.Faults = append(r.Faults, shard.Faults...)
	r.Warnings = human.Union(r.Warnings, shard.Warnings...)
	if r.Comparison != nil {
		r.Comparison.Join(*shard.Comparison)
	}
}

func (r *Result) fault(text string) {
	r.Faults = append(r.Faults, text)
	if r.Comparison != nil {
		r.Comparison.Faults = append(r.Comparison.Faults, text)
	}
}

// identity is what the shards of one race have in common.
func (r Result) identity() string {
	text := fmt.Sprintf("%s in %d shards", record.ShortCommit(r.Setup.Commit), r.Setup.Shard.Count)
	if r.Comparison != nil {
		text += ", against " + record.ShortCommit(r.Comparison.Old.Setup.Commit)
	}
	return strings.TrimSpace(text)
}
