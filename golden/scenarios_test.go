// Package golden_test holds the snapshots of the shipped scenarios and of the
// workbench's screens. `make goldens` rewrites them; read the diff before you
// commit it.
package golden_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/rigtest"
	"github.com/rigdeck/rigdeck/scenarios"
)

func TestScenarios(t *testing.T) { rigtest.Snapshot(t, "../scenarios", ".") }

func TestGoldensShowEveryErrorKindAndMessageState(t *testing.T) {
	paths, _ := filepath.Glob("*.golden")
	var all []byte
	for _, path := range paths {
		if _, err := fs.Stat(scenarios.FS, strings.TrimSuffix(path, ".golden")+".yaml"); err != nil {
			t.Errorf("%s has no scenario", path)
		}
		golden, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, golden...)
	}
	var patterns []string
	for _, kind := range append(journal.RefusalKinds(), journal.SessionStepLimitExceeded, journal.SessionBudgetExceeded,
		journal.SessionChildFailed, journal.SessionTurnFailed, journal.SessionCanceled) {
		patterns = append(patterns, `(: |  )`+string(kind))
	}
	for _, delivery := range journal.Deliveries() {
		patterns = append(patterns, `(  |#\d+ |\ndelivery.* )`+string(delivery))
	}
	for _, response := range journal.Responses() {
		patterns = append(patterns, `\nresponse .*\d `+string(response))
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(all) {
			t.Errorf("no golden matches %s", pattern)
		}
	}
}
