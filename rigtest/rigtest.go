// Package rigtest snapshots scenarios from a Go test, as `rigdeck test` does from
// the shell. Goldens are kept by goldie: `go test -update` writes them.
package rigtest

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/rigfile/snapshot"
)

// Snapshot runs the scenario file at path, or each one in the folder at path, as a
// subtest. One fails if an expectation does, or if its trace is not that in
// NAME.golden. That file is in goldenDir or, if goldenDir is empty, beside the
// scenario.
func Snapshot(t *testing.T, path, goldenDir string) {
	t.Helper()
	if clean := flag.Lookup("clean"); clean != nil && clean.Value.String() == "true" {
		t.Fatal("goldie's -clean would delete the whole folder of the goldens, scenarios and all; run without it")
	}
	found, err := snapshot.Find([]string{path}, goldenDir)
	if err != nil {
		t.Fatal(err)
	}
	tested := 0
	for c := range snapshot.Run(t.Context(), found, snapshot.Options{GoldenDir: goldenDir}) {
		tested++
		name := strings.TrimSuffix(filepath.Base(c.Golden), snapshot.Suffix)
		t.Run(name, func(t *testing.T) {
			if c.Err != nil {
				t.Fatal(plain.Block(c.Err.Error()))
			}
			if len(c.Failures) > 0 {
				t.Fatal(plain.Block(strings.Join(c.Failures, "\n")))
			}
			goldie.New(t,
				goldie.WithFixtureDir(filepath.Dir(c.Golden)),
				goldie.WithNameSuffix(snapshot.Suffix),
				goldie.WithEqualFn(func(trace, golden []byte) bool { return snapshot.Diff(c.Golden, golden, trace) == "" }),
				goldie.WithDiffFn(func(trace, golden string) string { return snapshot.Diff(c.Golden, []byte(golden), []byte(trace)) }),
			).Assert(t, name, c.Trace)
		})
	}
	if tested == 0 {
		t.Fatalf("there is no scenario in %s", path)
	}
}
