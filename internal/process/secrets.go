package process

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// minSecret is the length below which a value is a stand-in, like the "ollama"
// or "EMPTY" that local servers are given. Removing those would mangle results.
const minSecret = 8

// providerKeys are secret whether or not a rig names them.
var providerKeys = []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}

// Secrets are values that no result may hold. Each is shown as a placeholder.
type Secrets struct {
	variables []string
	values    []secret // the longest first
}

type secret struct{ value, placeholder string }

// NewSecrets returns the values of these variables and of the providers' usual ones,
// and the literals, which map a value to the name that stands for it.
func NewSecrets(variables []string, literals map[string]string) *Secrets {
	s := &Secrets{variables: slices.Concat(variables, providerKeys)}
	for _, name := range s.variables {
		s.Add(name, os.Getenv(name))
	}
	for _, value := range slices.Sorted(maps.Keys(literals)) {
		s.Add(literals[value], value)
	}
	return s
}

// Add makes value a secret, also as JSON spells it. It must come before any use of s.
func (s *Secrets) Add(name, value string) {
	if value = strings.TrimSpace(value); len(value) < minSecret {
		return
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	for _, form := range []string{value, string(quoted[1 : len(quoted)-1])} {
		if !slices.ContainsFunc(s.values, func(known secret) bool { return known.value == form }) {
			s.values = append(s.values, secret{form, "[secret:" + name + "]"})
		}
	}
	slices.SortStableFunc(s.values, func(a, b secret) int { return len(b.value) - len(a.value) })
}

// Redact returns text with a placeholder for each secret.
func (s *Secrets) Redact(text string) string {
	var redacted bytes.Buffer
	s.redact(&redacted, []byte(text), len(text))
	return redacted.String()
}

// Result makes what a tool returns fit for the journal: valid UTF-8, with no secret.
func (s *Secrets) Result(text string, err error) (string, error) {
	if err != nil {
		err = &redactedError{err, s.Redact(err.Error())}
	}
	return strings.ToValidUTF8(s.Redact(text), "\uFFFD"), err
}

type redactedError struct {
	cause error
	text  string
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }

var anyPlaceholder = regexp.MustCompile(`\[secret:[\w.-]+\]`)

// CheckChange refuses a change of text that would put a placeholder where its
// secret belongs, or lose a secret that the model could not have seen.
func (s *Secrets) CheckChange(before, after string) error {
	// Not only those of s: the model may have had it from another tool.
	had := map[string]int{}
	for _, placeholder := range anyPlaceholder.FindAllString(before, -1) {
		had[placeholder]++
	}
	for _, placeholder := range anyPlaceholder.FindAllString(after, -1) {
		if had[placeholder]--; had[placeholder] < 0 {
			return fmt.Errorf("%.100s only stands for a value that you are not shown, and using it would destroy that value; "+
				"leave it out, and change only the text around it", placeholder)
		}
	}
	for _, known := range s.values {
		if strings.Count(after, known.value) < strings.Count(before, known.value) {
			return fmt.Errorf("this would change or drop the value shown as %s; change only the text around it", known.placeholder)
		}
	}
	return nil
}

// redact writes data up to end, or past it to finish a secret that starts before
// it, and returns how much it took.
func (s *Secrets) redact(out *bytes.Buffer, data []byte, end int) (taken int) {
	// Each secret's next place is kept, so that data is searched once for each.
	places := slices.Repeat([]int{-1}, len(s.values))
	for taken < end {
		place, found := end, secret{}
		for i, known := range s.values {
			if places[i] < taken {
				places[i] = end
				if at := bytes.Index(data[taken:], []byte(known.value)); at >= 0 {
					places[i] = taken + at
				}
			}
			if places[i] < place {
				place, found = places[i], known
			}
		}
		out.Write(data[taken:place])
		out.WriteString(found.placeholder)
		taken = place + len(found.value)
	}
	return taken
}

// Reader redacts a stream. Cutting what it gives cannot leave half a secret.
func (s *Secrets) Reader(source io.Reader) io.Reader {
	if len(s.values) == 0 {
		return source
	}
	return &redactor{secrets: s, source: source}
}

type redactor struct {
	secrets *Secrets
	source  io.Reader
	held    []byte // may be the start of a secret
	ready   bytes.Buffer
	err     error
}

func (r *redactor) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.source.Read(p)
		r.held = append(r.held, p[:n]...)
		end := len(r.held)
		if r.err == nil {
			end -= len(r.secrets.values[0].value) - 1
		}
		r.held = slices.Delete(r.held, 0, r.secrets.redact(&r.ready, r.held, end))
	}
	return r.ready.Read(p)
}
