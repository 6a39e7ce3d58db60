package revision

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Commit is one of a line of first parents.
type Commit struct {
	Hash    string `json:"commit"`
	Subject string `json:"subject"`
	// Files differ from its first parent's. They are given from the root.
	Files []string `json:"-"`
}

// Revision is named by its short hash.
func (c Commit) Revision() Revision { return Revision{fmt.Sprintf("%.7s", c.Hash), c.Hash} }

// History returns the first parents from a range's old end to its new one, which
// is HEAD if the range has none. The oldest comes first, and only stands for the start.
func (r Repository) History(ctx context.Context, s Spec) ([]Commit, error) {
	s.New = cmp.Or(s.New, "HEAD")
	old, err := r.Find(ctx, s.Old)
	if err != nil {
		return nil, err
	}
	tip, err := r.Find(ctx, s.New)
	if err != nil {
		return nil, err
	}
	commits, parent, err := r.log(ctx, old.Commit+".."+tip.Commit)
	switch {
	case err != nil:
		return nil, err
	case commits == nil:
		return nil, fmt.Errorf("the range %s..%s is empty: %s has no commit that %s lacks", s.Old, s.New, s.New, s.Old)
	case parent == "" && r.shallow:
		return nil, fmt.Errorf("this is a shallow clone, which lacks the commits from %s to %s; run git fetch --unshallow", s.Old, s.New)
	case parent == "":
		return nil, fmt.Errorf("%s does not come from %s", s.New, s.Old)
	}
	start, _, err := r.log(ctx, "--max-count=1", parent)
	if err != nil {
		return nil, err
	}
	commits = append(commits, start...)
	slices.Reverse(commits)
	return commits, r.addFiles(ctx, commits)
}

// formatted has a text for each commit of a range, from the newest.
func (r Repository) formatted(ctx context.Context, format string, args ...string) (texts []string, err error) {
	list, err := r.git(ctx, slices.Concat([]string{"rev-list", "--format=%x00" + format + "%x00"}, args, []string{"--"})...)
	for i, part := range strings.Split(list, "\x00") {
		if i%2 == 1 { // the others are rev-list's own headings
			texts = append(texts, part)
		}
	}
	return texts, err
}

// log returns first parents from the newest, and that of the oldest.
func (r Repository) log(ctx context.Context, args ...string) (commits []Commit, parent string, err error) {
	texts, err := r.formatted(ctx, "%H %P%n%s", append(args, "--first-parent")...)
	for _, text := range texts {
		hashes, subject, _ := strings.Cut(text, "\n")
		family := append(strings.Fields(hashes), "")
		commits = append(commits, Commit{Hash: family[0], Subject: subject})
		parent = family[1]
	}
	return commits, parent, err
}

// addFiles compares each of a line of commits with the one before.
func (r Repository) addFiles(ctx context.Context, commits []Commit) error {
	var pairs []string
	for i := 1; i < len(commits); i++ {
		pairs = append(pairs, commits[i].Hash+" "+commits[i-1].Hash)
	}
	diff := command(r.Root, r.env(), "diff-tree", "--stdin", "--always", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
	list, err := feed(ctx, diff, pairs)
	at := 0
	for name := range strings.SplitSeq(list, "\x00") {
		if at+1 < len(commits) && name == commits[at+1].Hash {
			at++
		} else if name != "" {
			commits[at].Files = append(commits[at].Files, name)
		}
	}
	return err
}

// Files returns those of a commit's folder whose names end in some way.
func (r Repository) Files(ctx context.Context, commit, folder, suffix string) (texts []string) {
	list, _ := r.git(ctx, "ls-tree", "-z", commit, "--", strings.TrimPrefix(folder+"/", "./")+".")
	for entry := range strings.SplitSeq(list, "\x00") {
		fields, name, _ := strings.Cut(entry, "\t")
		if !strings.HasSuffix(name, suffix) {
			continue
		}
		text, _ := r.git(ctx, "cat-file", "blob", strings.Fields(fields)[2])
		texts = append(texts, text)
	}
	return texts
}
