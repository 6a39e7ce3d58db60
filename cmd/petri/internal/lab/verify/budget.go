package verify

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"example.com/petri/cmd/petri/internal/lab/source/change"
	"example.com/petri/cmd/petri/internal/lab/source/project"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// One budget is for all packages. Those that hold the change come first and get most, then those
// that import one of these, and then the rest. What one leaves goes to those after it.

// These are for a request without a Budget.
const usualBudget, usualLeast = 20 * time.Second, 10 * time.Second

// A package gets leastShare or nothing. Each after the first is charged for building its workers too.
const leastShare, buildCharge = time.Second, 2 * time.Second

// The weights of a package's share.
const holdsWeight, importsWeight, farWeight = 6, 3, 1

func (s *session) weightOf(t project.Twin) int {
	pkg := cmp.Or(t.New, t.Old)
	holds := func(dir string) bool {
		return slices.ContainsFunc(s.change.Parts(), func(p *change.Part) bool { return path.Dir(p.File) == pkg.Side.Relative(dir) })
	}
	folders := pkg.Folders()
	switch {
	case holds(pkg.Dir):
		return holdsWeight
	case slices.ContainsFunc(pkg.Imports, func(imported string) bool { return folders[imported] != "" && holds(folders[imported]) }):
		return importsWeight
	}
	return farWeight
}

func (s *session) searchAll(ctx context.Context, twins []project.Twin) error {
	twins = slices.DeleteFunc(twins, func(t project.Twin) bool { return t.New != nil && len(t.New.GoFiles)+len(t.New.CgoFiles) == 0 })
	weights, rest := map[string]int{}, 0
	for _, t := range twins {
		s.Changed = s.Changed || t.Old != nil
		if weights[t.Path] = s.weightOf(t); whyNoAPI(t) == nil {
			rest += weights[t.Path]
		}
	}
	slices.SortStableFunc(twins, func(a, b project.Twin) int { return weights[b.Path] - weights[a.Path] })
	left := s.Budget
	for i, t := range twins {
		weight := weights[t.Path]
		if left < leastShare/2 && weight < holdsWeight && s.met && s.MostPrograms == 0 {
			s.Skipped = append(s.Skipped, record.SkippedFunction{
				Package: t.Path, Function: record.WholePackage, Reason: "the budget went to packages that are nearer the change", LeadsToChange: true,
			})
			continue
		}
		share := max(left*time.Duration(weight)/time.Duration(max(rest, weight)), min(leastShare, s.Budget))
		before := s.searched
		if err := cmp.Or(s.searchPackage(ctx, t, share), ctx.Err()); err != nil {
			return err
		}
		if whyNoAPI(t) == nil {
			rest -= weight
			left -= s.searched - before + time.Duration(min(i, 1))*buildCharge
		}
	}
	return ctx.Err()
}

// part is the comparison's of some time that is for all packages.
func (c *comparison) part(whole time.Duration) time.Duration {
	return time.Duration(float64(whole) * float64(c.budget) / float64(c.Budget))
}
