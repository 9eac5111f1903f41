package files

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/internal/suggest"
)

// Kind is what a file is meant to be.
type Kind uint8

// The kinds of file.
const (
	NotOurs Kind = iota
	Rig
	Scenario
)

// Extensions are those of rig and scenario files.
var Extensions = []string{".yaml", ".yml", ".json"}

// IsYAML reports whether a file's name ends in one of the Extensions.
func IsYAML(name string) bool {
	return slices.Contains(Extensions, strings.ToLower(filepath.Ext(name)))
}

// sniffBytes is how much of a file Sniff reads.
const sniffBytes = 256 << 10

// Sniff says what a file is meant to be, from the keys near its start, without
// parsing it. A rig or scenario with a typo or a syntax error keeps its kind. A
// file that cannot be read counts as a Scenario, so that Load gets to say why.
func Sniff(path string) Kind {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return NotOurs
	}
	file, err := os.Open(path)
	if err != nil {
		return Scenario
	}
	defer func() { _ = file.Close() }() // it was only read
	head, err := io.ReadAll(io.LimitReader(file, sniffBytes))
	if err != nil {
		return Scenario
	}
	cut := len(head) == sniffBytes
	head = bytes.ReplaceAll(asUTF8(head), []byte("\r"), []byte("\n"))
	keys := topKeys(head)
	switch kind := kindOfKeys(keys); {
	case kind != NotOurs && plainlyOurs(keys, head):
		return kind
	case cut && slices.Contains(keys, "description") && foreignKeys(keys) == 0:
		return Scenario // the rest lies past a long description
	}
	return NotOurs
}

func kindOfTree(root *yaml.Node) Kind {
	var keys []string
	if root.Kind == yaml.MappingNode {
		for key := range pairs(root) {
			keys = append(keys, key.Value)
		}
	}
	return kindOfKeys(keys)
}

// kindOfKeys says as which kind a file with these top-level keys is best read.
func kindOfKeys(keys []string) Kind {
	has := func(names ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(names, key) })
	}
	switch {
	case has("rig", "script", "steps"):
		return Scenario
	case has("primers", "loops"):
		return Rig
	case nearly(keys, "rig", "script", "steps"):
		return Scenario
	case nearly(keys, "primers", "loops"):
		return Rig
	}
	return NotOurs
}

func nearly(keys []string, names ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, near := suggest.Closest(key, names)
		return near
	})
}

func resembles(written, name string) bool { return nearly([]string{written}, name) }

// ourWords matches nested keys that other tools' files with "steps" or "script"
// do not have.
var ourWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[-{]\s*"?(submit|settle|advance|say|calls)"?:|\b(primers|delegates)"?:|\b(start|check)"?:\s*\{?\s*"?(agent|loop|message|refusals)"?:`)
})

// plainlyOurs wants two signs, since any one of our keys is some other tool's too.
func plainlyOurs(keys []string, head []byte) bool {
	rig, primers, loops := nearly(keys, "rig"), nearly(keys, "primers"), nearly(keys, "loops")
	switch {
	case primers && loops, rig && nearly(keys, "script", "steps"):
		return true
	case foreignKeys(keys) == 0 && (slices.Contains(keys, "rig") || slices.Contains(keys, "primers") || slices.Contains(keys, "loops")):
		return true
	}
	return (rig || loops || nearly(keys, "script", "steps")) && ourWords().Match(head)
}

func foreignKeys(keys []string) (count int) {
	ours := slices.Concat(rigRecord.names(), scenarioRecord.names())
	for _, key := range keys {
		if _, near := suggest.Closest(key, ours); !near {
			count++
		}
	}
	return count
}

// topKeys finds the top-level keys of text that may be cut short or malformed.
func topKeys(head []byte) (keys []string) {
	top, offset := -1, 0
	for line := range bytes.Lines(head) {
		offset += len(line)
		text := bytes.TrimLeft(bytes.TrimPrefix(line, []byte("---")), " \t")
		indent := len(line) - len(text)
		switch {
		case len(bytes.TrimSpace(text)) == 0, text[0] == '#', text[0] == '%':
		case top < 0 && text[0] == '{':
			return flowKeys(head[offset-len(text):])
		case top < 0 && (text[0] == '-' || text[0] == '['):
			return nil
		case top < 0 || indent <= top && text[0] != '-':
			name, _, _ := bytes.Cut(text, []byte(":"))
			top, keys = indent, append(keys, string(bytes.Trim(name, "\"' \t\r\n")))
		}
	}
	return keys
}

var flowToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"\s*:?|[\w$]+'?\s*:|[][{}]`)
})

func flowKeys(head []byte) (keys []string) {
	depth := 0
	for _, token := range flowToken().FindAll(head, -1) {
		switch token[len(token)-1] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ':':
			if depth == 1 {
				keys = append(keys, string(bytes.Trim(token, "\"': \t\r\n")))
			}
		}
	}
	return keys
}
