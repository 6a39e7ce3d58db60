package experiment

import (
	"context"

	"example.com/petri/cmd/petri/internal/lab/race"
	"example.com/petri/cmd/petri/internal/lab/record"
)

// A Series is one benchmark in each of some fields. A field that lacks it has nil.
type Series struct {
	ID   record.ID
	Rows []*record.Row
}

// SeriesOf matches the rows of some fields.
func SeriesOf(fields []*race.Field) (all []Series) {
	places := map[record.ID]int{}
	for i, f := range fields {
		for _, row := range f.Rows {
			if _, known := places[row.ID]; !known {
				places[row.ID] = len(all)
				all = append(all, Series{row.ID, make([]*record.Row, len(fields))})
			}
			all[places[row.ID]].Rows[i] = row
		}
	}
	return all
}

// A Contrasts function is a group's Open, for a series and the units that its race measures.
type Contrasts func(s Series, blocks int, measures func(unit string) bool) []*record.Row

// RaceSeries makes a group of each series in some fields, and saves nothing.
func (m Method) RaceSeries(ctx context.Context, fields []*race.Field, open Contrasts) error {
	for _, counts := range []bool{true, false} {
		s := stage{counts: counts, fields: fields}
		r := m.newRace(fields[0], s)
		r.Save = func() error { return nil }
		for _, series := range SeriesOf(fields) {
			g := &race.Group{Arms: s.arms(series.Rows...), SameWork: true, CheckEnds: true, Plan: fields[0].Setup.Plan(1), Early: s.early()}
			g.Open = func(blocks int) []*record.Row { return open(series, blocks, s.measures) }
			if len(g.Arms) > 1 {
				r.Groups = append(r.Groups, g)
			}
		}
		err := r.Start(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}
