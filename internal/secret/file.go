package secret

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// The places where programs keep credentials by convention.
var (
	credentialFolders = strings.Fields(`.ssh .gnupg .aws .azure .kube .oci .envs .secrets .password-store .config/gcloud .config/doctl`)
	// credentialPaths are matched against the end of a path.
	credentialPaths = strings.Fields(`
		.netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .mylogin.cnf .git-credentials .htpasswd .vault-token .s3cfg .boto
		.dockercfg .terraformrc .dev.vars .flaskenv .credentials.json credentials.json credentials.toml credentials.tfrc.json
		application_default_credentials.json kubeconfig rclone.conf secrets.json secrets.toml secrets.yaml secrets.yml
		id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk
		.docker/config.json .gem/credentials .cargo/credentials .m2/settings.xml .composer/auth.json .codex/auth.json
		.config/gh/hosts.yml .config/git/credentials huggingface/token`)
	credentialEndings = strings.Fields(`.env .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate .tfstate.backup .kubeconfig`)
	exampleWords      = strings.Fields(`example examples sample template tmpl tpl dist defaults schema`)

	privateKey = pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----`)
)

// Folder reports whether a slash-separated path is, or is in, a folder of credentials.
func Folder(name string) bool {
	name = "/" + strings.ToLower(name) + "/"
	return strings.Contains(name, "/.") && slices.ContainsFunc(credentialFolders, func(folder string) bool {
		before, _, found := strings.Cut(name, folder+"/")
		return found && strings.HasSuffix(before, "/")
	})
}

// File reports whether a slash-separated path is that of a file with credentials.
func File(name string) bool {
	name = "/" + strings.ToLower(name)
	base := path.Base(name)
	if strings.HasPrefix(base, ".env") || slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(base, ending) }) {
		words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
		return !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(exampleWords, word) })
	}
	return Folder(name) || strings.HasPrefix(base, "client_secret") && path.Ext(base) == ".json" ||
		slices.ContainsFunc(credentialPaths, func(ending string) bool {
			before, found := strings.CutSuffix(name, ending)
			return found && strings.HasSuffix(before, "/")
		})
}

// KeyFile reports whether a file that starts with head is a private key, whatever its
// name. Source code and prose that only mention or quote one are not.
func KeyFile(name string, head []byte) bool {
	start := bytes.TrimLeft(head, "\uFEFF \t\r\n")
	isKeyFormat := bytes.HasPrefix(start, []byte("-----BEGIN ")) || path.Ext(name) == ".pem" ||
		bytes.HasPrefix(start, []byte("{")) && bytes.Contains(head, []byte(`"private_key"`)) // a service account
	return isKeyFormat && privateKey().Match(head)
}
