package process

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/internal/secret"
)

// Names is a list of variable names, matched in any case. A * stands for any text.
type Names []string

// Base is what any program needs in order to start.
var Base = Names(strings.Fields(`
	PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TMPDIR TMP TEMP
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERNAME USERPROFILE HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES* PROCESSOR_ARCHITECTURE`))

// Toolchains is what compilers and package managers need to find their files
// and their way to the network.
var Toolchains = Names(strings.Fields(`
	CI XDG_*_HOME XDG_*_DIRS SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
	CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH
	MAKEFLAGS SDKROOT DEVELOPER_DIR INCLUDE LIB
	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB
	GOTOOLCHAIN GOWORK GOENV GOOS GOARCH GOEXPERIMENT CGO_ENABLED CGO_*FLAGS
	CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS
	NODE_PATH NODE_OPTIONS NODE_EXTRA_CA_CERTS NPM_CONFIG_PREFIX NPM_CONFIG_CACHE NPM_CONFIG_REGISTRY
	NVM_DIR PNPM_HOME VOLTA_HOME BUN_INSTALL DENO_DIR
	PYTHONPATH PYTHONHOME VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PIP_INDEX_URL UV_CACHE_DIR
	JAVA_HOME CLASSPATH MAVEN_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT
	GEM_HOME GEM_PATH RBENV_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NIX_PATH HOMEBREW_PREFIX`))

// Has says whether name is in the list.
func (n Names) Has(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(n, func(pattern string) bool {
		matched, _ := path.Match(strings.ToUpper(pattern), name) // a malformed pattern matches nothing
		return matched
	})
}

// Environment returns the user's variables that are allowed and hold no secret,
// and those that are named exactly, which the user vouches for. Neither kind
// passes if it holds one of secrets.
func Environment(secrets *secret.Set, allowed Names, named ...string) []string {
	environment := []string{} // to os/exec, nil means everything
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		wanted := slices.Contains(named, name) || allowed.Has(name) && !secret.Named(name) && !secret.HasLogin(value)
		if wanted && !secrets.Withholds(name, value) {
			environment = append(environment, entry)
		}
	}
	return environment
}
