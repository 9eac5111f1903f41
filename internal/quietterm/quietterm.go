// Package quietterm keeps Bubble Tea from querying the terminal at start-up.
//
// Bubble Tea's package init asks the terminal for its background, and waits five
// seconds on one that never answers, even for `--help`. It does not ask a dumb
// terminal. This package imports only syscall, so its init runs first.
package quietterm

import "syscall"

var term, termWasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore gives TERM its value back. It is the first thing that main does.
func Restore() {
	if termWasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
