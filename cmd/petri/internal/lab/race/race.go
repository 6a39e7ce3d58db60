// Package race schedules samples so that drift in the machine favours nobody.
package race

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"example.com/petri/cmd/petri/internal/lab/record"
)

// An Entry is a row and the way to take a sample for it. An error that is a
// *record.Failure ends the row; any other ends the race.
type Entry struct {
	Row  *record.Row
	Take func(context.Context) (record.Sample, error)
}

// A Heat is entries that will be compared, and so run next to each other.
type Heat []Entry

// Round takes one sample of each entry that has not failed, with the heats and
// the entries within them shuffled. It adds the samples only if it finishes, so
// all rows always have the same rounds. It calls before ahead of every entry.
func Round(ctx context.Context, heats []Heat, random *rand.Rand, before func(*record.Row)) error {
	taken := map[*record.Row]record.Sample{}
	for _, heat := range shuffled(heats, random) {
		for _, entry := range shuffled(heat, random) {
			if before(entry.Row); entry.Row.Failure != nil {
				continue
			}
			sample, err := entry.Take(ctx)
			if failure, ok := errors.AsType[*record.Failure](err); ok {
				// Earlier times go too: a contestant that can fail has no speed.
				entry.Row.Failure, entry.Row.Samples = failure, nil
				continue
			} else if err != nil {
				return err
			}
			taken[entry.Row] = sample
		}
	}
	for row, sample := range taken {
		row.Samples = append(row.Samples, sample)
	}
	return nil
}

func shuffled[T any](items []T, random *rand.Rand) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
