// Package conformance holds the tests that every model adapter must pass.
package conformance
