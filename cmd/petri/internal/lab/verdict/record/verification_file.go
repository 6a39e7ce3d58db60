package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"example.com/petri/cmd/petri/internal/lab/system/disk"
)

// VerificationFile holds, in a run's folder, what petri verify has found.
const VerificationFile = "petri-verify.json"

// A SavedVerification also says what was compared, and how.
type SavedVerification struct {
	Command    string   `json:"command"`
	Conditions []string `json:"conditions"`
	Verification
}

// Save writes it into a folder.
func (v SavedVerification) Save(dir string) error {
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(dir, VerificationFile), append(text, '\n'))
}

// LoadVerification is nil for a folder that has none.
func LoadVerification(dir string) (v *SavedVerification, err error) {
	path := filepath.Join(dir, VerificationFile)
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &v)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return v, nil
}
