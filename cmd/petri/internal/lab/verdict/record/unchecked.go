package record

// A Question is one that each part of a change is asked.
type Question string

// The questions.
const (
	Speed   Question = "speed"
	Results Question = "results"
)

// Unchecked is a part of a change for which a run has no evidence.
type Unchecked struct {
	// File is from the repository's root. It is "" for the output of a whole program.
	File string `json:"file"`
	Line int    `json:"line"`
	// Name is that of a declaration, a file, a dependency or a row.
	Name     string   `json:"name"`
	Function bool     `json:"function,omitempty"`
	Question Question `json:"question"`
	Reason   string   `json:"reason"`
}

// The reason of a part that was merely not run starts with one of these.
const (
	NoBenchmark  = "no benchmark"
	NoTestOrCall = "no test or call"
)

// IsAbout reports whether another entry is about the same part and question.
func (u Unchecked) IsAbout(other Unchecked) bool {
	return u.File == other.File && u.Name == other.Name && u.Question == other.Question
}

// IsOutput reports whether it is about the output of a whole program.
func (u Unchecked) IsOutput() bool { return u.File == "" }
