// Package secret is the one judge of what is secret: which names, values, parts of
// a command and files are, and how known values are taken out of text.
package secret

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// pattern compiles an expression on first use, to keep it out of start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const (
	schemes = `(?:Bearer|Basic|Token) +`
	// suspectName is wider than secretName, which has the last word.
	suspectName = `[\w-]*(?:key|token|secret|pass|pwd|credential|auth|cookie|sig|jwt)[\w-]*`
)

var (
	secretName = pattern(`(?i)key|token|secret|passw|credential|auth($|[^o]|o$|o[^r]|ori[sz])|cookie|` +
		`(^|[^a-z])(pass|passphrase|pwd?|pat|sig|signature|jwt|bearer|session|dsn|webhook)($|[^a-z])`)
	// harmlessName says where a secret is or how it is used, or only sounds like one.
	harmlessName = pattern(`(?i)[_-](file|path|dir|mode|type|method)$|max[_-]?tokens$`)
	soundAlike   = pattern(`(?i)keyboard|keyword|keyspace|keycloak|tokeni[sz]er`)

	reference = pattern(`\$\{\w+\}`)
	scheme    = pattern(`(?i)^` + schemes)
	login     = pattern(`://([^/\s]*)@`)
	origin    = pattern(`^[\w+.-]+://[^/?#\s]*`)
	bareLogin = pattern(`^[^/@\s:]+:[^/@\s]+@`)
	// assignment matches name=value, "Name: value", "--name value" and "Bearer value".
	assignment = pattern(`(?i)(?:(` + suspectName + `)["']?(?:=|: *)|--(` + suspectName + `) +|\b(Bearer) +)["']?(?:` + schemes + `)?([^\s&;"']+)`)

	// vendorKey matches keys that can be told from prose by how they begin.
	vendorKey = pattern(`\b(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|hf_|gsk_|AIza)[\w-]{20,}`)
	longWord  = pattern(`[\w+-]{20,}=*`)
	noWord    = pattern(`[A-Za-z]{32}`)
	unbroken  = pattern(`[A-Za-z0-9]{16}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-`)
	// located matches a path or a container image, where a long hash is only a name.
	located  = pattern(`^(--?[\w-]+=)?(/|\.\.?/|~/|[A-Za-z]:\\)\S*$|^[\w./:-]+@sha256:[[:xdigit:]]{64}$`)
	variable = pattern(`^[A-Za-z_]\w*$`)
)

// Named reports whether a variable, header or flag is named like a secret.
func Named(name string) bool {
	return secretName().MatchString(soundAlike().ReplaceAllString(name, "")) && !harmlessName().MatchString(name)
}

func isToken(word string) bool {
	return vendorKey().MatchString(word) || noWord().MatchString(word) ||
		unbroken().MatchString(word) && strings.ContainsFunc(word, unicode.IsDigit)
}

// HoldsToken reports whether text has a long run of characters that no person made up.
func HoldsToken(text string) bool {
	return slices.ContainsFunc(longWord().FindAllString(text, -1), isToken)
}

// IsVariable reports whether text is a variable's name, and not a key that was pasted
// where the name belongs.
func IsVariable(text string) bool {
	return variable().MatchString(text) && (!HoldsToken(text) || text == strings.ToUpper(text) && strings.Contains(text, "_"))
}

// HasLogin reports whether a value is an address with a user or a password in it.
func HasLogin(value string) bool { return login().MatchString(value) || bareLogin().MatchString(value) }

// CutLogin returns an address without its user and password, and those.
func CutLogin(address string) (bare, user string, found bool) {
	match := login().FindStringSubmatch(address)
	if match == nil {
		return address, "", false
	}
	return login().ReplaceAllString(address, "://"), match[1], true
}

// CutScheme splits "Bearer x" into "Bearer " and "x". The first may be empty.
func CutScheme(value string) (prefix, rest string) {
	prefix = scheme().FindString(value)
	return prefix, value[len(prefix):]
}

// OnlyReferences reports whether a value has nothing of its own, as "Bearer ${NAME}".
func OnlyReferences(value string) bool {
	_, rest := CutScheme(value)
	return reference().MatchString(rest) && strings.Trim(reference().ReplaceAllString(rest, ""), ": ") == ""
}

// InSetting reports whether the value of a variable, header or flag holds a secret.
func InSetting(name, value string) (found bool) {
	if OnlyReferences(value) || slices.Contains([]string{"", "true", "false", "0", "1"}, strings.ToLower(strings.TrimSpace(value))) {
		return false
	}
	InArgument(value, func(_, secret string) string {
		found = true
		return secret
	})
	return found || Named(name)
}

// Replacer returns what is to stand in a secret's place. name is the flag or key that
// the secret came with, or else "LOGIN" or "TOKEN".
type Replacer func(name, secret string) string

// InArgument replaces the secret parts of a command's argument, or of an address.
func InArgument(text string, replace Replacer) string {
	text = login().ReplaceAllStringFunc(text, func(found string) string {
		user := found[len("://") : len(found)-1]
		if OnlyReferences(user[strings.IndexByte(user, ':')+1:]) {
			return found
		}
		return "://" + replace("LOGIN", user) + "@"
	})
	text = assignment().ReplaceAllStringFunc(text, func(found string) string {
		match := assignment().FindStringSubmatch(found)
		name, value := match[1]+match[2]+match[3], match[4]
		if !InSetting(name, value) {
			return found
		}
		return strings.TrimSuffix(found, value) + replace(name, value)
	})
	if located().MatchString(text) {
		return text
	}
	host := origin().FindString(text)
	return host + longWord().ReplaceAllStringFunc(text[len(host):], func(word string) string {
		if !isToken(word) || IsVariable(word) {
			return word
		}
		return replace("TOKEN", word)
	})
}

// InCommand returns a command with the secrets in its arguments replaced.
func InCommand(words []string, replace Replacer) (replaced []string) {
	flag := ""
	for _, word := range words {
		isLogin := (flag == "-u" || flag == "--user") && strings.Contains(word, ":") && strings.ContainsFunc(word, unicode.IsLetter)
		if isLogin || Named(flag) && !strings.HasPrefix(word, "-") && InSetting(flag, word) {
			replaced = append(replaced, replace(flag, word))
		} else {
			replaced = append(replaced, InArgument(word, replace))
		}
		if flag = ""; strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") {
			flag = word
		}
	}
	return replaced
}

// InProse replaces the keys in running text, where only vendors' own can be told.
func InProse(text string, replace Replacer) string {
	return vendorKey().ReplaceAllStringFunc(text, func(key string) string {
		if !strings.ContainsFunc(key, unicode.IsDigit) || !unbroken().MatchString(key) {
			return key // a placeholder, or words with hyphens
		}
		return replace("API_KEY", key)
	})
}

// Ordinary reports whether a value could as well be a part of any text: a word or
// two like the "anything" or "not-needed" that local servers are given, a small
// number, or a file's path. Taking it out would garble that text, and protect nothing.
func Ordinary(value string) bool {
	const shortest, wordBytes, numberBytes = 6, 15, 12
	madeOf := func(allowed func(rune) bool) bool {
		return !strings.ContainsFunc(value, func(r rune) bool { return !allowed(r) && !strings.ContainsRune("-_ .", r) })
	}
	if filepath.IsAbs(value) {
		_, err := os.Stat(value)
		return err == nil
	}
	return len(value) < shortest || len(value) < wordBytes && madeOf(unicode.IsLetter) || len(value) < numberBytes && madeOf(unicode.IsDigit)
}

// generated matches a whole value that a program made up, though too short for a token.
var generated = pattern(`^[\w+=-]*([A-Za-z0-9]{9}\d|\d[A-Za-z0-9]{9}|(\d{4}-){2}\d{4})[\w+=-]*$`)
