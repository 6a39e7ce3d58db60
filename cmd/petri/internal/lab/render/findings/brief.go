package findings

import (
	"fmt"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// Brief is Sections for a result that has its own lines on the search. A terminal gets only the findings.
func Brief(v *record.Verification) []human.Section {
	all := sections(v, human.Page)
	for i, s := range all {
		if s.Fold != "" || len(s.Table) > 1 && len(v.FailedTests) == 0 {
			all[i].Only = human.Page
		}
	}
	return all
}

// ResultsLine answers that question in one line.
func ResultsLine(v *record.Verification) string {
	var parts []string
	switch differing := failing(v, false); {
	case differing != nil:
		parts = append(parts, "differ in "+human.Count(len(differing), "function"))
	case v.Calls > 0:
		parts = append(parts, "no difference in "+human.Count(v.Calls, "call"))
	default:
		parts = append(parts, "no call was compared")
	}
	if others := len(v.Differences) - len(failing(v, false)) - len(failing(v, true)); others > 0 {
		parts[0] += fmt.Sprintf(" but %d minor or accepted", others)
	}
	if v.Passed > 0 {
		parts = append(parts, human.Count(v.Passed, "test")+" passed")
	}
	if len(v.FailedTests) > 0 {
		parts = append(parts, fmt.Sprint(len(v.FailedTests), " newly failed"))
	}
	if others := len(v.Tests) - len(v.FailedTests); others > 0 {
		parts = append(parts, fmt.Sprint(others, " failed anyway"))
	}
	return strings.Join(parts, "; ")
}

// RacesLine does the same for data races.
func RacesLine(v *record.Verification) string {
	switch racing := failing(v, true); {
	case racing != nil:
		return "new in " + human.Shorten(human.Names(racing), 70)
	case v.RacePairs > 0:
		return "none new in " + human.Count(v.RacePairs, "pair") + " of programs"
	case failing(v, false) != nil:
		return "not looked for, since a result differs"
	}
	return "not looked for, since no call reached the change"
}
