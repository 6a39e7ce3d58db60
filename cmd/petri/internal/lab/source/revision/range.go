package revision

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
)

// A Spec is a range as the user wrote it: A, A..B, A...B or A... It is read as
// git diff would, but that without B the new side is the working tree.
type Spec struct {
	Old, New string
	// MergeBase puts the last commit that the two have in common in Old's place.
	MergeBase bool
}

// ParseSpec needs no repository.
func ParseSpec(text string) (Spec, error) {
	var s Spec
	s.Old, s.New, s.MergeBase = strings.Cut(text, "...")
	if !s.MergeBase {
		s.Old, s.New, _ = strings.Cut(text, "..")
	}
	switch {
	case strings.TrimSpace(text) == "":
		return s, fmt.Errorf("the revision is empty, as it is when git merge-base fails in a shallow clone")
	case s.Old+s.New == "" || strings.HasPrefix(s.New, ".") || strings.Contains(s.Old+" "+s.New, ".."):
		return s, fmt.Errorf("%q is no revision or range; write A, A..B, A...B or A... for the merge base", text)
	}
	s.Old = cmp.Or(s.Old, "HEAD")
	return s, nil
}

// A Range is the two sides of a comparison.
type Range struct {
	Old Revision
	// New is nil for the working tree.
	New *Revision
	// Note is set if the old side has commits that the new one lacks.
	Note string
	// Accepted are the patterns of the Petri-Accept trailers that only the new side has.
	Accepted []string
}

// Range resolves a spec.
func (r Repository) Range(ctx context.Context, s Spec) (rng Range, err error) {
	rng.Old, err = r.Find(ctx, s.Old)
	if err != nil {
		return rng, err
	}
	tip, tipName := "HEAD", "the working tree"
	if s.New != "" {
		newer, err := r.Find(ctx, s.New)
		if err != nil {
			return rng, err
		}
		rng.New = &newer
		tip, tipName = newer.Commit, newer.Name
	}
	base, unrelated := r.git(ctx, "merge-base", rng.Old.Commit, tip)
	switch {
	case s.MergeBase && unrelated != nil && r.shallow:
		return rng, fmt.Errorf("%s and %s have no merge base in this shallow clone; run git fetch --deepen 100, or --unshallow",
			s.Old, cmp.Or(s.New, "HEAD"))
	case s.MergeBase && unrelated != nil:
		return rng, fmt.Errorf("%s and %s have no commit in common", s.Old, cmp.Or(s.New, "HEAD"))
	case s.MergeBase:
		rng.Old = Revision{"the merge base with " + s.Old, base}
	case unrelated == nil && base != rng.Old.Commit && base == tip:
		rng.Note = fmt.Sprintf("%s comes before %s, so this compares backwards, and a gain shows as a loss; the usual order is --against %s..%s",
			s.New, s.Old, s.New, s.Old)
	case unrelated == nil && base != rng.Old.Commit:
		rng.Note = fmt.Sprintf("%s has commits that %s lacks, and their effect is in the comparison; "+
			"to leave them out, use --against %s...%s", s.Old, tipName, s.Old, s.New)
	}
	rng.Accepted, err = r.accepted(ctx, rng.Old.Commit, tip, unrelated == nil)
	return rng, cmp.Or(ctx.Err(), err)
}

// accepted reads only the tip if the histories do not meet. In a shallow clone
// the other commits may be the old side's too, and their slowdowns long accepted.
func (r Repository) accepted(ctx context.Context, old, tip string, related bool) (patterns []string, err error) {
	args := []string{old + ".." + tip}
	if !related {
		args = append(args, "--max-count=1")
	}
	log, _ := r.formatted(ctx, "%h%n%(trailers:key=Petri-Accept,valueonly,unfold)", args...) // a branch may have no commit yet
	for _, entry := range log {
		commit, trailers, _ := strings.Cut(entry, "\n")
		for line := range strings.Lines(trailers) {
			pattern := strings.TrimSpace(line)
			_, err := regexp.Compile(pattern)
			if err != nil {
				return nil, fmt.Errorf("the Petri-Accept trailer of commit %s: %w", commit, err)
			}
			if pattern != "" {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns, nil
}
