package syntax

import (
	"runtime"
	"strings"
	"testing"
)

func TestTokensKeepAllThatTheCompilerSees(t *testing.T) {
	for _, c := range []struct {
		one, other string
		same       bool
	}{
		{"f(a, b)", "f(\n\ta, // first\n\tb,\n)", true},
		{"{ a; b }", "{\n\ta\n\tb\n}", true},
		{"return f()", "return\nf()", false},
		{`"a b"`, `"a  b"`, false},
		{"func f()", "//go:noinline\nfunc f()", false},
	} {
		if same := Tokens(c.one) == Tokens(c.other); same != c.same {
			t.Errorf("%q and %q: same is %t", c.one, c.other, same)
		}
	}
}

func TestOnlyANewerGoIsAdvised(t *testing.T) {
	if Advice("go1.21.3") != "" || Advice(runtime.Version()) != "" || !strings.Contains(Advice("go1.99.1"), "building it with go1.99.1 would help") {
		t.Errorf("got %q and %q", Advice("go1.21.3"), Advice("go1.99.1"))
	}
}
