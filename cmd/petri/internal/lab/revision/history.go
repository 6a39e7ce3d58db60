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
	commits, parent, err := r.log(ctx, "-m", "--name-only", "--no-renames", old.Commit+".."+tip.Commit)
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
	commits = append(commits, start...)
	slices.Reverse(commits)
	return commits, err
}

// log returns commits from the newest, and the first parent of the oldest.
func (r Repository) log(ctx context.Context, args ...string) (commits []Commit, parent string, err error) {
	const mark = "\x01\x02"
	args = append([]string{"log", "-z", "--first-parent", "--format=%x01%x02%H %P%n%s"}, args...)
	text, err := r.git(ctx, append(args, "--")...)
	for _, entry := range strings.Split("\x00"+text, "\x00"+mark)[1:] {
		fields := strings.Split(entry, "\x00")
		hashes, subject, _ := strings.Cut(fields[0], "\n")
		family := append(strings.Fields(hashes), "")
		c := Commit{Hash: family[0], Subject: subject}
		parent = family[1]
		for _, file := range fields[1:] {
			if file = strings.TrimPrefix(file, "\n"); file != "" {
				c.Files = append(c.Files, file)
			}
		}
		commits = append(commits, c)
	}
	return commits, parent, err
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
