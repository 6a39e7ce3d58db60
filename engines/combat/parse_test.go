package combat_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/petri/engines/combat"
)

var cleanArmies = combat.Example().String()

func edit(old, new string) string { return strings.ReplaceAll(cleanArmies, old, new) }

func savedArmies() map[string]string {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(cleanArmies)
	immune, infection, _ := strings.Cut(cleanArmies, "\n\n")
	return map[string]string{
		"clean":            cleanArmies,
		"CRLF":             edit("\n", "\r\n"),
		"no final newline": strings.TrimSpace(cleanArmies),
		"byte order mark":  "\ufeff" + cleanArmies,
		"UTF-16":           utf16,
		"blank lines":      edit("\n", "\n \n\t"),
		"no-break spaces":  edit(" ", "\u00a0"),
		"upper case":       strings.ToUpper(cleanArmies),
		"swapped":          infection + immune,
		"a word a line":    edit(" ", "\n"),
		"one paragraph":    edit("\n", " "),
		"no colons":        edit(":", ""),
		"traits reversed":  edit("weak to fire, cold; immune to radiation", "immune to radiation; weak to fire, cold"),
		"noted: title":     "--- Day 24: Immune System Simulator 20XX ---\n" + cleanArmies,
		"noted: fence":     "```\n" + cleanArmies + "```",
		"noted: answers":   "5216\n51\n---\n" + cleanArmies + "5216\n51\n",
		"noted: in units":  "Part 1: 5216 units\n" + cleanArmies + "Part 2: 51 units left\n",
		"noted: by army":   "Infection: 5216\n" + cleanArmies + "Immune System: 51\n",
		"noted: template": cleanArmies +
			"% units each with % hit points with an attack that does % % damage at initiative %\n",
	}
}

func TestParseSavedForms(t *testing.T) {
	for name, input := range savedArmies() {
		armies, notes, err := combat.Parse([]byte(input))
		if err != nil || armies.String() != cleanArmies || (len(notes) > 0) != strings.HasPrefix(name, "noted") {
			t.Errorf("%s: got %q, notes %q, %v", name, armies, notes, err)
		}
		if !combat.Recognize([]byte(input)) {
			t.Errorf("%s: not recognised", name)
		}
	}
}

func TestParseSingularAndEmptyTraits(t *testing.T) {
	armies, _, err := combat.Parse([]byte(edit("17 units each with 5390 hit points (weak to radiation, bludgeoning)",
		"1 unit each with 1 hit point ()")))
	if err != nil || armies.Immune[0].String() != "1 units each with 1 hit points with an attack that does 4507 fire damage at initiative 2" {
		t.Errorf("got %v, %v", armies, err)
	}
}

func damagedArmies() map[string]string {
	immune, _, _ := strings.Cut(cleanArmies, "\n\n")
	return map[string]string{
		"\n":                                   "empty",
		"Please log in to get your input.":     "line 1: this is the site's",
		immune:                                 "line 3: the Infection army is missing",
		immune + "\nInfection:\n":              "line 4: the Infection army is missing",
		edit("Immune System:", ""):             "line 2: a group comes before any heading",
		edit("Infection:", "Immune System:"):   "line 5: a second Immune System heading",
		edit("Infection:", "Infektion:"):       `line 5: expected a group ("18 units each with ...") or a heading, found "Infektion"`,
		edit("\n989", "\nsee below\n989"):      `line 3: expected a group`,
		edit("17 units", "0 units"):            "line 2: a group with 0 units",
		edit("17 units", "-17 units"):          `line 2: units "-17" is negative`,
		edit("17 units", "l7 units"):           `line 2: expected a whole number for the units, found "l7"`,
		edit("17 units", "many units"):         `line 2: expected a group`,
		edit("4485 units", "4485 unts"):        `line 7: expected "units", found "unts"`,
		edit("4485 units", "units"):            `line 7: expected a group`,
		edit("5390", "0"):                      "line 2: a group with 0 hit points",
		edit("5390", "5,390"):                  `line 2: expected "hit", found ","`,
		edit("4507", "1000000001"):             `line 2: damage "1000000001" is over the limit of 10^9`,
		edit("4507", "99999999999999999999"):   "over the limit",
		edit("initiative 4", "initiative 2"):   "line 7: initiative 2 is already that of the group on line 2",
		edit("initiative 4", "initiative 4 5"): "line 7: expected a group",
		edit("initiative 2", "initiative"):     "line 2: the group breaks off",
		edit(" at initiative 3", ""):           "line 3: the group breaks off",
		edit("to fire, cold", "to radiation"):  `line 7: a group is both weak and immune to "radiation"`,
		edit("(weak to radiation)", "(tough)"): `line 6: expected "weak to" or "immune to", found "tough"`,
		cleanArmies + "18 units":               `line 8: expected "each", found the end of the file`,
		cleanArmies + "18 un":                  `line 8: expected "units", found "un"`,
		"18 units\n" + cleanArmies:             "line 1: a group comes before any heading",
		cleanArmies + "\n" + cleanArmies:       "line 9: a second Immune System heading",
	}
}

func TestParseRefusals(t *testing.T) {
	for input, want := range damagedArmies() {
		if _, _, err := combat.Parse([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q, for\n%s", err, want, input)
		}
	}
}

func TestGroupLimit(t *testing.T) {
	if armies, _, err := combat.Parse([]byte(combat.Generate(combat.MaxGroups, 1).String())); err != nil ||
		len(armies.Infection) != combat.MaxGroups {
		t.Errorf("at the limit: %v", err)
	}
	if _, _, err := combat.Parse([]byte(combat.Generate(combat.MaxGroups+1, 1).String())); err == nil ||
		!strings.Contains(err.Error(), "limit of 10000 groups") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestRemarksOnAMapAreNotArmies(t *testing.T) {
	if combat.Recognize([]byte("..#\n#..\n...\nInfection: 5587\n")) {
		t.Error("recognised a map as armies")
	}
}

func FuzzParse(f *testing.F) {
	for _, input := range savedArmies() {
		f.Add([]byte(input))
	}
	for input := range damagedArmies() {
		f.Add([]byte(input))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		armies, _, err := combat.Parse(data)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "line ") && message != "the input is empty" {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		if err := armies.Validate(); err != nil || !combat.Recognize(data) {
			t.Fatalf("parsed armies that are invalid or not recognised: %v", err)
		}
		if again, notes, err := combat.Parse([]byte(armies.String())); err != nil || len(notes) > 0 ||
			again.String() != armies.String() {
			t.Fatalf("%q reads back as %q, notes %q, %v", armies, again, notes, err)
		}
	})
}

func TestAnInitiativeOfAnySizeIsTakenOnlyOnce(t *testing.T) {
	for _, initiative := range []int64{0, 31, 32, combat.MaxValue} {
		g := combat.Group{Units: 1, HitPoints: 1, Initiative: initiative}
		armies := duel(g, g)
		_, _, err := combat.Parse([]byte(armies.String()))
		if err == nil || armies.Validate() == nil {
			t.Errorf("initiative %d was taken twice", initiative)
		}
	}
}
