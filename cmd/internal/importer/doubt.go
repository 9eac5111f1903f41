package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/internal/suggest"
)

// A key that limits an agent's tools does nothing if it is mistyped, and the agent
// would then get more than its author meant. So what might be such a key takes every
// tool away.

var (
	limitWord = regexp.MustCompile(`tools?$|^tool(s|list|names?)|allow|deny|denied|block|forbid|permi|readonly|sandbox`)
	// limitLine matches a line that starts like a limit, but may not have been read as
	// one: it lacks its colon, is indented, or is an item of a list.
	limitLine = regexp.MustCompile(`(?im)^[ \t*_"'-]*(((dis)?allowed[ _-]?)?tools?|permission[ _-]?mode)[*_"']*([ \t]*[:=;]|[ \t]+(\[|(?-i:[A-Z])\w*(,|[ \t]*$)))`)
)

// plainSpaces undoes what a paste from a web page or a word processor does to keys
// and lists: it makes every space an ordinary one, and drops what is invisible.
func plainSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
}

var pastedPunctuation = strings.NewReplacer("：", ": ", "，", ", ", "、", ", ", "“", `"`, "”", `"`, "‘", "'", "’", "'", "`", "")

// asTyped is plainSpaces for text that holds only names.
func asTyped(text string) string { return pastedPunctuation.Replace(plainSpaces(text)) }

// mendKeys applies asTyped to each line of front matter as far as the start of its
// value. Descriptions stay as they are.
func mendKeys(lines string) string {
	var mended strings.Builder
	for line := range strings.Lines(lines) {
		start := keyStart.FindString(line)
		mended.WriteString(asTyped(start) + line[len(start):])
	}
	return mended.String()
}

var keyStart = regexp.MustCompile(`^[\pZ\p{Cf}\t-]*([\w\p{Cf}-]+[\pZ\p{Cf}]*[:：][\pZ\p{Cf}]*)?`)

// doubts returns a restriction for each key of a record that nothing has taken, and
// that may have been meant to limit tools.
func doubts(r *record, known ...string) (restrictions []restriction) {
	for _, f := range r.fields {
		key, _, _ := strings.Cut(fold(asTyped(f.key.Value)), ":")
		_, near := suggest.Closest(key, limitingKeys)
		if _, nearHooks := suggest.Closest(key, []string{"hooks"}); !f.taken && !slices.Contains(known, f.key.Value) && (near || nearHooks || limitWord.MatchString(key)) {
			restrictions = append(restrictions, doubt(f))
		}
	}
	return restrictions
}

func doubt(f *field) restriction {
	return restriction{f.key, f.key.Value + " may be meant to limit its tools, but is not understood there", matching("*")}
}

// unreadLimits returns a restriction for each line of front matter that looks like a
// limit, and is neither one of its keys nor the inside of a block of text or settings.
func unreadLimits(lines string, skipped int, front *record) (restrictions []restriction) {
	var owner *field
	fields := front.fields
	for line := range strings.Lines(lines) {
		for skipped++; len(fields) > 0 && fields[0].key.Line <= skipped; fields = fields[1:] {
			owner = fields[0]
		}
		if owner != nil && (owner.key.Line == skipped || owner.value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 ||
			slices.Contains(nestingKeys, fold(owner.key.Value))) {
			continue
		}
		if match := limitLine.FindStringSubmatch(line); match != nil {
			restrictions = append(restrictions, doubt(&field{key: &yaml.Node{Value: match[1], Line: skipped, Column: 1}}))
		}
	}
	return restrictions
}
