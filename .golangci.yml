version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gochecksumtype, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # A command checks its output stream once, at the end.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gochecksumtype:
      # A switch over events names them all, or says with a default that it wants only some.
      default-signifies-exhaustive: true
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
