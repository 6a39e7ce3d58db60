package report

import (
	"errors"
	"fmt"

	"example.com/petri/cmd/petri/internal/lab/render/findings"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/gate"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// A verification is a run of petri verify.
type verification struct{ *record.SavedVerification }

func (v verification) document() human.Document {
	d := findings.Document(&v.Verification)
	d.Command, d.Conditions = v.Command, v.Conditions
	return d
}

func (v verification) status(strict bool) error {
	switch {
	case v.Fails():
		return errors.New(v.document().Headline)
	case strict && len(v.Unchecked) > 0:
		return fmt.Errorf("%w: some of the change is unchecked", gate.ErrUndecided)
	}
	return nil
}

func (p *page) verification(v verification) {
	d := v.document()
	p.chapter(d.Headline, human.Names(d.Conditions))
	p.parts(d, p.dir, "")
}
