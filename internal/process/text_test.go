package process_test

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rigdeck/rigdeck/internal/process"
)

func TestAStreamIsRedactedLikeAStringHoweverItIsRead(t *testing.T) {
	secrets := process.NewSecrets(nil, nil)
	secrets.Add("SHORT", "abababab")
	secrets.Add("LONG", "ababababcc")
	oracle := strings.NewReplacer("ababababcc", "[secret:LONG]", "abababab", "[secret:SHORT]")
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text string
		for range random.IntN(30) {
			text += []string{"ab", "abab", "c", "cc", "a", "é"}[random.IntN(6)]
		}
		want := oracle.Replace(text)
		streamed, err := io.ReadAll(secrets.Reader(iotest.OneByteReader(strings.NewReader(text))))
		if whole := secrets.Redact(text); err != nil || string(streamed) != want || whole != want {
			t.Fatalf("%q: streamed %q (%v), whole %q, want %q", text, streamed, err, whole, want)
		}
	}
}

func TestWhatCountsAsASecret(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-usual-one\n")
	t.Setenv("LOCAL_KEY", "ollama")
	t.Setenv("QUOTED", `pass"word\1`)
	got := process.NewSecrets([]string{"LOCAL_KEY", "QUOTED", "UNSET"}, nil).Redact(`sk-usual-one ollama pass"word\1 "pass\"word\\1"`)
	if want := `[secret:OPENAI_API_KEY] ollama [secret:QUOTED] "[secret:QUOTED]"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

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
			environment := process.NewSecrets([]string{"MY_KEY", "CC"}, nil).
				Environment(slices.Concat(process.Base, process.Toolchains), "NPM_TOKEN", "ANTHROPIC_API_KEY")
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
		output := process.Output{Secrets: process.NewSecrets(nil, nil), Head: 4, Tail: 4, Advice: "Advice."}
		if _, err := output.ReadFrom(iotest.OneByteReader(strings.NewReader(text))); err != nil || output.String() != want {
			t.Errorf("got %q, %v; want %q", output.String(), err, want)
		}
	}
}

func TestAnAuthorIsNoSecretButAnyOtherAuthIs(t *testing.T) {
	for name, want := range map[string]bool{"GIT_AUTHOR_NAME": false, "Authorization": true, "OAUTH": true, "AUTH_CODE": true, "AUTHOTP": true} {
		if process.LooksSecret(name) != want {
			t.Errorf("%s: got %v", name, !want)
		}
	}
}
