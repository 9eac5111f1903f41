package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// document matches the names of files that lie beside agents and are not one.
var document = regexp.MustCompile(`^((?i:readme([._-].*)?|contributing|changelog|licen[cs]e|code.of.conduct)|CLAUDE|AGENTS|SECURITY|SKILL)$`)

// readSubagent adds a Claude Code subagent file to the pool.
func (s location) readSubagent(content string) {
	start := frontMatterStart.FindString(content)
	if start == "" {
		s.readBarePrompt(content)
		return
	}
	skipped, rest := strings.Count(start, "\n"), content[len(start):]
	s.line, s.column = skipped, 1
	end := frontMatterEnd.FindStringIndex(rest)
	if end == nil {
		s.note("skipped: the front matter that starts here has no closing ---")
		return
	}
	lines := mendKeys(rest[:end[0]])
	front, twice := s.frontMatter(lines, skipped)
	name, description, body := front.take("name"), front.take("description"), strings.TrimLeft(rest[end[1]:], "\n")
	if stem(s.file) == "SKILL" || name == nil && (document.MatchString(stem(s.file)) || description == nil && strings.TrimSpace(body) == "") {
		s.note("skipped: it is not an agent")
		return
	}
	if !slices.ContainsFunc(front.fields, func(f *field) bool { return slices.Contains(knownKeys, fold(f.key.Value)) }) {
		s.dropRest(front, "")
		s.readBarePrompt(body)
		return
	}
	a := s.at(name).newAgent(cmp.Or(strings.TrimSpace(text(name)), stem(s.file)))
	if text(name) == "" {
		a.note("it has no name; took the file's")
	}
	a.Description, a.Instructions, a.Model = text(description), body, a.claudeModel(front.take("model"), a.claudeEffort(front.take("effort")))
	a.limitSteps(front, "maxturns")
	grants := a.claudeGrants(front)
	restrictions := a.claudeRestrictions(front)
	if twice != nil {
		restrictions = append(restrictions, restriction{twice, twice.Value + " is given twice", matching("*")})
	}
	if unsure := slices.Concat(doubts(front, "hooks"), unreadLimits(lines, skipped, front)); len(unsure) > 0 {
		restrictions, a.wants = append(restrictions, unsure...), nil
	}
	a.equip(grants, restrictions)
	a.restrictStartingAny(restrictions)
	a.dropRest(front, "")
	s.pool = append(s.pool, a)
}

func (s location) readBarePrompt(content string) {
	if document.MatchString(stem(s.file)) || strings.TrimSpace(content) == "" {
		s.note("skipped: it is not an agent")
		return
	}
	a := s.newAgent(stem(s.file))
	a.note("no front matter says what it is; took the file's name, and gave it no tools")
	a.Instructions, a.Model = content, s.sessionModel("")
	s.pool = append(s.pool, a)
}
