package mcp

import (
	"maps"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/internal/plain"
)

// Target shows, on one line, what Open would run or reach: the URL, or the
// command as a shell would need it written. Env comes first, since it can change
// what a command does, with each ${NAME} left as it is.
func (s *Server) Target() string {
	if s.endpoint != nil {
		return plain.Visible(s.endpoint.Redacted())
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		words = append(words, name+"="+plain.ShellWord(s.config.Env[name]))
	}
	program := plain.ShellWord(s.config.Command[0])
	if strings.Contains(program, "=") && program == s.config.Command[0] {
		program = "'" + program + "'" // or it would read as a variable
	}
	words = append(words, program)
	for _, argument := range s.config.Command[1:] {
		words = append(words, plain.ShellWord(argument))
	}
	return strings.Join(words, " ")
}

// Variables names, in order, the user's variables whose values the server would
// be given through ${NAME}.
func (s *Server) Variables() []string { return slices.Sorted(maps.Keys(s.variables)) }

// Secrets returns the values among the server's settings that are removed from its
// results, with their names. Give them to a session's other tools, so that none
// shows them.
func (s *Server) Secrets() map[string]string { return s.own.Values() }
