package process_test

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rigdeck/rigdeck/internal/process"
	"github.com/rigdeck/rigdeck/internal/secret"
)

func TestAChildGetsOnlyAllowedVariablesThatHoldNoSecret(t *testing.T) {
	for name, test := range map[string]struct {
		value  string
		passes bool
	}{
		"GOFLAGS": {"-mod=mod", true}, "LC_TIME": {"C", true}, "http_proxy": {"http://proxy.test:3128", true},
		"DATABASE_URL": {"postgres://db.test", false}, "GITHUB_TOKEN": {"token", false}, "LC_PASSWORD": {"word", false},
		"HTTPS_PROXY": {"http://me:word@proxy.test", false}, "ALL_PROXY": {"me:word@proxy.test", false},
		"CFLAGS": {"-DKEY=sk-0123456789", false}, "CC": {"tiny", false},
		"NPM_TOKEN": {"vouched for", true}, "ANTHROPIC_API_KEY": {"short", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("MY_KEY", "sk-0123456789")
			t.Setenv(name, test.value)
			environment := process.Environment(secret.NewSet([]string{"MY_KEY", "CC"}, nil),
				slices.Concat(process.Base, process.Toolchains), "NPM_TOKEN", "ANTHROPIC_API_KEY")
			if slices.Contains(environment, name+"="+test.value) != test.passes {
				t.Errorf("passes: got %v", !test.passes)
			}
		})
	}
}

func TestOutputKeepsItsStartAndEndAndCountsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		"12345678":                "12345678",
		"123456789":               "1234\n[cut: 1 bytes left out here. Advice.]\n6789",
		strings.Repeat("€", 1000): "€\n[cut: 2994 bytes left out here. Advice.]\n€",
	} {
		output := process.Output{Secrets: new(secret.Set), Head: 4, Tail: 4, Advice: "Advice."}
		if _, err := output.ReadFrom(iotest.OneByteReader(strings.NewReader(text))); err != nil || output.String() != want {
			t.Errorf("got %q, %v; want %q", output.String(), err, want)
		}
	}
}
