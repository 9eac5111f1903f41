// Package suggest finds the name that a mistyped word was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the words that are compared, since a comparison is
// quadratic. Nobody mistypes a longer one by hand.
const longestWord = 64

// Hint returns `; did you mean "x"?`, to end a message with, if word is a near
// miss of one of known. Otherwise it returns "".
func Hint(word string, known []string) string {
	if name, found := Closest(word, known); found {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

// Closest returns the name in known that word is a near miss of, ignoring case.
// Of several that are equally near it takes the first in byte order, so known
// may come from a map.
func Closest(word string, known []string) (name string, found bool) {
	if word == "" || len(word) > longestWord {
		return "", false
	}
	typed := []rune(strings.ToLower(word))
	best := min(max(len(typed)/3, 1), max(len(typed)/5, 3)) // the most edits that are a slip
	for _, candidate := range known {
		if len(candidate) > 2*longestWord {
			continue
		}
		edits := distance(typed, []rune(strings.ToLower(candidate)), best)
		if edits < best || edits == best && (!found || candidate < name) {
			name, found, best = candidate, true, edits
		}
	}
	return name, found
}

// distance counts edits, or returns some number above most. Two neighbours that
// changed places are one edit.
func distance(a, b []rune, most int) int {
	if gap := max(len(a)-len(b), len(b)-len(a)); gap > most {
		return gap
	}
	if swapped(a, b) {
		return 1
	}
	if len(a) == len(b) && len(a) <= 4 && a[0] != b[0] && slices.Equal(a[1:], b[1:]) {
		return most + 1 // another word, as "done" is to "none"
	}
	edits := levenshtein.ComputeDistance(string(a), string(b))
	if edits >= max(len(a), len(b)) {
		return most + 1 // nothing in common
	}
	return edits
}

func swapped(a, b []rune) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && slices.Equal(a[i+2:], b[i+2:])
		}
	}
	return false
}
