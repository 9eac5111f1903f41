package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rigdeck/rigdeck/internal/process"
)

const secretWord = `[\w-]*(?:key|token|secret|pass|pwd|credential|auth|cookie|sig|jwt)[\w-]*`

var (
	// reference matches $NAME, ${NAME}, ${env.NAME} and ${NAME:-default}.
	reference  = regexp.MustCompile(`\$\{(?:env[.:])?([A-Za-z_]\w*)([^}]*)\}|\$([A-Z_][A-Z0-9_]*)\b`)
	authScheme = regexp.MustCompile(`(?i)^(Bearer|Basic|Token) +`)
	shortName  = regexp.MustCompile(`(?i)(^|[^a-z])(pass|pwd?|pat|sig|signature|jwt|bearer|session|dsn|webhook)($|[^a-z])`)
	// aboutSecret matches a name that says where a secret is or how it is used.
	aboutSecret = regexp.MustCompile(`(?i)[_-](file|path|dir|mode|type|method)$|max[_-]?tokens$`)
	// vendorKey matches keys that can be told from prose by how they begin.
	vendorKey          = regexp.MustCompile(`\b(sk[-_]|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|hf_|gsk_|AIza)[\w-]{20,}`)
	longWord           = regexp.MustCompile(`[\w+-]{20,}=*`)
	noWord             = regexp.MustCompile(`[A-Za-z]{32}`)
	unbroken           = regexp.MustCompile(`[A-Za-z0-9]{16}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-`)
	urlUser            = regexp.MustCompile(`(://)([^/\s]*)@`)
	referencedPassword = regexp.MustCompile(`:\$\{\w+\}@`)
	urlHost            = regexp.MustCompile(`^[^/]*//[^/?#]*`)
	// namedSecret matches name=value, "Name: value" and "--name value" inside an
	// argument or a URL, for a name that may be a secret's.
	namedSecret = regexp.MustCompile(`(?i)(?:(` + secretWord + `)["']?(?:=|: *)|--(` + secretWord + `) +)` +
		`["']?(?:(?:Bearer|Basic|Token) +)?([^\s&;"']+)`)
	imageDigest = regexp.MustCompile(`^[\w./:-]+@sha256:[[:xdigit:]]{64}$`)
	proseWord   = regexp.MustCompile(`[\w+/.-]{7,}\w=*`)
	notInWord   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// secrets gives each literal secret a variable. Two that differ never share one,
// or a server would be sent another's key.
type secrets struct {
	variables namespace
	byUse     map[setting]string
	// tokens gives the variable of each secret that is too odd to be prose as well.
	tokens map[string]string
}

func newSecrets() *secrets {
	return &secrets{variables: namespace{}, byUse: map[setting]string{}, tokens: map[string]string{}}
}

// replace returns the reference that stands for a secret.
func (s *secrets) replace(secret, name string) string {
	use := setting{strings.ToUpper(strings.Trim(notInWord.ReplaceAllString(name, "_"), "_")), secret}
	if use.name == "" || unicode.IsDigit(rune(use.name[0])) {
		use.name = "SECRET_" + use.name
	}
	if s.byUse[use] == "" {
		s.byUse[use] = "${" + s.variables.claim(use.name, "_") + "}"
		if len(secret) >= 8 && strings.ContainsFunc(secret, unicode.IsDigit) || len(secret) >= 20 {
			s.tokens[secret] = s.byUse[use]
		}
	}
	return s.byUse[use]
}

// mask replaces the keys in prose: those met in settings, and vendors' own.
func (s *secrets) mask(prose string) string {
	if len(s.tokens) > 0 {
		prose = proseWord.ReplaceAllStringFunc(prose, func(word string) string {
			if variable, known := s.tokens[word]; known {
				return variable
			}
			return word
		})
	}
	return vendorKey.ReplaceAllStringFunc(prose, func(key string) string {
		if !strings.ContainsFunc(key, unicode.IsDigit) || !unbroken.MatchString(key) {
			return key // a placeholder, or words with hyphens
		}
		return s.replace(key, "API_KEY")
	})
}

func (a *agent) maskSecrets() {
	for _, prose := range []*string{&a.Description, &a.Instructions} {
		if masked := a.secrets.mask(*prose); masked != *prose {
			*prose = masked
			a.note("replaced a key in its text with a ${NAME}, which is not expanded there")
		}
	}
}

func namesSecret(name string) bool {
	return (process.LooksSecret(name) || shortName.MatchString(name)) && !aboutSecret.MatchString(name)
}

func isToken(word string) bool {
	return vendorKey.MatchString(word) || noWord.MatchString(word) || unbroken.MatchString(word) && strings.ContainsFunc(word, unicode.IsDigit)
}

func holdsToken(value string) bool {
	return slices.ContainsFunc(longWord.FindAllString(value, -1), isToken)
}

// isSecret reports whether a value holds a secret besides its references.
func isSecret(name, value string) bool {
	literal := reference.ReplaceAllString(authScheme.ReplaceAllString(value, ""), "")
	if slices.Contains([]string{"", ":", "true", "false", "0", "1"}, strings.ToLower(strings.TrimSpace(literal))) {
		return false
	}
	hasLogin := urlUser.MatchString(value) && !referencedPassword.MatchString(value)
	return namesSecret(name) || holdsToken(literal) || hasLogin ||
		slices.ContainsFunc(namedSecret.FindAllStringSubmatch(literal, -1), func(match []string) bool { return namesSecret(match[1] + match[2]) })
}

// references rewrites a value's references in the one form that a rig has.
func (s spot) references(value string) string {
	return reference.ReplaceAllStringFunc(value, func(found string) string {
		match := reference.FindStringSubmatch(found)
		if match[2] != "" {
			s.note("dropped what follows the name in ${%s...}: the variable must be set", match[1])
		}
		return "${" + match[1] + match[3] + "}"
	})
}

func (s spot) hide(secret, name, where string) string {
	variable := s.secrets.replace(secret, name)
	s.note("replaced a literal secret in %s with %s; set that variable", where, variable)
	return variable
}

// hideWithin replaces the parts of an argument or a URL that may be secret.
func (s spot) hideWithin(value, owner, where string) string {
	value = urlUser.ReplaceAllStringFunc(value, func(user string) string {
		if referencedPassword.MatchString(user) {
			return user
		}
		return "://" + s.hide(user[len("://"):len(user)-1], owner+"_LOGIN", where) + "@"
	})
	value = namedSecret.ReplaceAllStringFunc(value, func(found string) string {
		match := namedSecret.FindStringSubmatch(found)
		name, secret := match[1]+match[2], match[3]
		if !isSecret(name, secret) {
			return found
		}
		return strings.TrimSuffix(found, secret) + s.hide(secret, owner+"_"+name, where)
	})
	if imageDigest.MatchString(value) {
		return value
	}
	return longWord.ReplaceAllStringFunc(value, func(word string) string {
		if !isToken(word) {
			return word
		}
		return s.hide(word, owner+"_TOKEN", where)
	})
}

// safeAddress returns an address without its user, and with its secrets hidden.
func (s spot) safeAddress(address, owner, where string) string {
	address = withoutUser(address)
	host := urlHost.FindString(address)
	safe := host + s.hideWithin(s.references(address[len(host):]), owner, where)
	s.warnOfReferences(safe, where)
	return safe
}

func (s spot) warnOfReferences(value, where string) {
	if found := reference.FindString(value); found != "" {
		s.note("edit %s before a live run: %s is expanded only in an MCP server's env and headers", where, found)
	}
}

func withoutUser(address string) string { return urlUser.ReplaceAllString(address, "$1") }

// withoutCredentials cuts an address down to what is safe to show.
func withoutCredentials(address string) string {
	address, _, _ = strings.Cut(withoutUser(address), "?")
	return address
}
