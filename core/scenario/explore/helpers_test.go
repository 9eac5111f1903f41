package explore

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/scenarios"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and wins.
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "400"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// tester is what *testing.T, *testing.B and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, values ...any)
}

func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

// team is a rig for the scenarios of these tests.
const team = `
rig:
  primers: [boss]
  limits: {quota: 100000}
  loops:
    boss: {delegates: [worker, boss], delegation: managed, tools: [read_file, write_file], authority: {write: allow}}
    worker: {tools: [read_file, write_file], authority: {write: ask}}
`

func parse(t tester, text string) *scenario.Scenario {
	t.Helper()
	return must(rigfile.Parse("test.yaml", []byte(text)))(t)
}

func shipped(t tester, name string) *scenario.Scenario {
	t.Helper()
	return must(rigfile.ReadFS(scenarios.FS, name))(t)
}

func find(t tester, s *scenario.Scenario, options Options) *Finding {
	t.Helper()
	result := must(Search(context.Background(), s, options))(t)
	if result.OK || result.Finding == nil {
		t.Fatalf("found nothing:\n%s", result.Text())
	}
	return result.Finding
}

func findNothing(t tester, s *scenario.Scenario, runs int) *Report {
	t.Helper()
	result := must(Search(context.Background(), s, Options{Runs: runs}))(t)
	if !result.OK {
		t.Fatalf("%s", result.Text())
	}
	return result
}

func requireDepartures(t tester, f *Finding, want ...string) {
	t.Helper()
	var got []string
	for _, d := range f.Departures {
		got = append(got, d.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got departures\n%s\nwanted\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// runSaved plays a finding's scenario as `rigdeck run` does, and returns why it fails.
func runSaved(t tester, f *Finding) string {
	t.Helper()
	ctx := context.Background()
	text := string(rigfile.Write(must(f.Scenario(ctx, rigfile.Reread))(t)))
	if strings.Contains(text, "s..") || strings.Contains(text, "flaky: true") || strings.Contains(text, "restarts") {
		t.Fatalf("something still varies:\n%s", text)
	}
	s := parse(t, text)
	player := must(playback.Start(ctx, s, playback.Options{Store: persist.Memory()}))(t)
	if err := player.Run(ctx); err != nil || player.Report().OK {
		t.Fatalf("it does not fail (%v):\n%s", err, text)
	}
	return withoutPlace(player.Failures()[0])
}

func withoutPlace(failure string) string {
	_, reason, _ := strings.Cut(failure, ": ")
	return reason
}

func requireSavedFailsAlike(t tester, f *Finding) {
	t.Helper()
	if got, want := runSaved(t, f), withoutPlace(f.Failures[0]); got != want {
		t.Fatalf("the saved scenario fails with %q, not %q", got, want)
	}
}
