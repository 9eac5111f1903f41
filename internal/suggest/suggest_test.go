package suggest

import (
	"strings"
	"testing"
)

func TestOnlyNearMissesGetASuggestion(t *testing.T) {
	known := []string{"say", "stop", "step", "delegates", "delegation", "api_key_env", "x", "計画者"}
	for word, want := range map[string]string{
		"sya": "say", "SAY": "say", "delegate": "delegates", "delgation": "delegation", "apiKeyEnv": "api_key_env",
		"stap": "step", "計画": "計画者", "y": "", "pay": "", "": "", "ghost": "", "services": "", strings.Repeat("say", 1<<20): "",
	} {
		if got, found := Closest(word, known); got != want || found != (want != "") {
			t.Errorf("Closest(%.20q) = %q, %v; want %q", word, got, found, want)
		}
	}
}

func TestAHintEndsAMessage(t *testing.T) {
	known := []string{"worker"}
	if got := Hint("wroker", known); got != `; did you mean "worker"?` {
		t.Errorf("got %q", got)
	}
	if got := Hint("planner", known); got != "" {
		t.Errorf("got %q for a word that is not near", got)
	}
}
