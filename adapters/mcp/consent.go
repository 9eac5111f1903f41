package mcp

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/internal/process"
)

// Target shows, on one line, what Open would run or reach: the URL, or the
// command as a shell would need it written. Env comes first, since it can change
// what a command does, with each ${NAME} left as it is.
func (s *Server) Target() string {
	if s.endpoint != nil {
		return process.Visible(s.endpoint.Redacted())
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.config.Env)) {
		words = append(words, name+"="+quote(s.config.Env[name]))
	}
	program := quote(s.config.Command[0])
	if strings.Contains(program, "=") && plainWord.MatchString(program) {
		program = "'" + program + "'" // or it would read as a variable
	}
	words = append(words, program)
	for _, argument := range s.config.Command[1:] {
		words = append(words, quote(argument))
	}
	return strings.Join(words, " ")
}

// Variables names, in order, the user's variables whose values the server would
// be given through ${NAME}.
func (s *Server) Variables() []string { return slices.Sorted(maps.Keys(s.variables)) }

// SecretEnv names those of Variables whose values are removed from results. Add
// them to the SecretEnv of a session's other tools, so that none shows them.
func (s *Server) SecretEnv() []string {
	return slices.DeleteFunc(s.Variables(), func(name string) bool { return !s.variables[name] })
}

var (
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	escapes   = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\t", `\t`)
)

func quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case strings.ContainsAny(word, "\n\t") || process.Visible(word) != word:
		return "$'" + process.Visible(escapes.Replace(word)) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
