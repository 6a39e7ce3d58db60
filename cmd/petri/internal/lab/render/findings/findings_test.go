package findings

import (
	"testing"

	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

func TestAPackageWhoseTestsDoNotBuildIsNamed(t *testing.T) {
	v := record.NewVerification(1)
	v.Tests = []record.TestResult{
		{Package: "example.com/m/lib", Name: record.WholePackage, Outcome: record.NewlyFails},
		{Package: "example.com/m", Name: "TestSum", Outcome: record.NewlyFails},
	}
	v.Conclude()
	if got, want := Headline(v), "Tests newly fail: TestSum. The tests of lib no longer build or start"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoCallIsNoSearch(t *testing.T) {
	v := &record.Verification{Changed: true, Compared: true, Passed: 7}
	if got, want := Headline(v), "No call was compared"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
