package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rigdeck/rigdeck/core/session/report"
)

// testdata/format-1 is a store as format 1 left it. Never write it again: every
// later version must open it, whole. One session has every kind of event, and the
// other is the same scenario, stopped part way.
func TestAStoreOfFormat1OpensWhole(t *testing.T) {
	const finished, unfinished = "a993254d4300", "7062c737878a"
	u := newUser(t)
	u.must(os.CopyFS(filepath.Join(u.dir, "store"), os.DirFS("testdata/format-1/store")))
	events, err := os.ReadFile("testdata/format-1/finished.events")
	u.must(err)
	encoded, err := os.ReadFile("testdata/format-1/finished.json")
	u.must(err)
	var want report.Report
	u.must(json.Unmarshal(encoded, &want))

	u.run("sessions", "verify", finished, unfinished)
	if got := u.run("sessions", "show", finished, "--events"); got != string(events) {
		t.Errorf("the events are now:\n%s", got)
	}
	if got := u.report("sessions", "show", finished); !reflect.DeepEqual(got, want) {
		t.Errorf("the report is now %+v", got)
	}
	want.Session = unfinished
	if got := u.report("sessions", "resume", unfinished); !reflect.DeepEqual(got, want) {
		t.Errorf("the resumed session ends as %+v", got)
	}
}
