package playback_test

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/scenarios"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachScenario(t *testing.T, test func(*testing.T, *scenario.Scenario)) {
	for _, name := range must(fs.Glob(scenarios.FS, "*.yaml")) {
		if s := must(rigfile.ReadFS(scenarios.FS, name)); !s.RigOnly {
			t.Run(name, func(t *testing.T) { test(t, s) })
		}
	}
}

func finish(t *testing.T, player *playback.Player) {
	t.Helper()
	if err := errors.Join(player.Run(t.Context()), player.Close(), machine.Audit(player.State())); err != nil {
		t.Fatal(err)
	}
}

func journalOf(t *testing.T, store journal.Store, id identity.SessionID) (events []journal.Event) {
	for event, err := range journal.Read(t.Context(), store, id, 1) {
		events = append(events, must(event, err))
	}
	return events
}

// failingStore fails one commit, before or after it has reached the journal.
type failingStore struct {
	journal.Store
	commitsLeft int
	written     bool
}

type failingWriter struct {
	journal.Writer
	store *failingStore
}

func (s *failingStore) Create(ctx context.Context, header journal.Header, first journal.Record) (journal.Writer, error) {
	writer, err := s.Store.Create(ctx, header, first)
	return failingWriter{writer, s}, err
}

func (w failingWriter) Append(record journal.Record) error {
	if w.store.commitsLeft--; w.store.commitsLeft != 0 {
		return w.Writer.Append(record)
	}
	if w.store.written {
		_ = w.Writer.Append(record)
	}
	return errors.New("the disk is full")
}

func TestAFailedCommitAtEveryPositionResumesToTheSameJournal(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *scenario.Scenario) {
		store := persist.Memory()
		whole := must(playback.Start(t.Context(), s, playback.Options{Store: store}))
		finish(t, whole)
		want := journalOf(t, store, whole.ID())

		for attempt := 2; ; attempt++ {
			var shown journal.Seq
			player := must(playback.Start(t.Context(), s, playback.Options{
				Store:    &failingStore{Store: store, commitsLeft: attempt / 2, written: attempt%2 == 1},
				OnCommit: func(events []journal.Event) { shown = events[len(events)-1].Seq },
			}))
			err := player.Run(t.Context())
			if _ = player.Close(); err == nil {
				return
			}
			if kept := len(journalOf(t, store, player.ID())); !errors.Is(err, journal.SessionStoreFailed) || int(shown) > kept {
				t.Fatalf("commit %d: %d events shown and %d kept: %v", attempt/2, shown, kept, err)
			}
			finish(t, must(playback.Resume(t.Context(), playback.Resumption{ID: player.ID()}, playback.Options{Store: store})))
			if !reflect.DeepEqual(journalOf(t, store, player.ID()), want) {
				t.Fatalf("after commit %d failed, the run went another way", attempt/2)
			}
		}
	})
}

func TestAForkAtEveryEventEndsLikeItsOriginal(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *scenario.Scenario) {
		store := persist.Memory()
		original := must(playback.Start(t.Context(), s, playback.Options{Store: store, Batch: true}))
		finish(t, original)
		for at := journal.Seq(1); at < original.State().Seq; at++ {
			id, kept, err := session.Fork(t.Context(), store, session.Branch{From: original.ID(), At: at})
			if err != nil || kept < at {
				t.Fatalf("fork at %d kept %d: %v", at, kept, err)
			}
			fork := must(playback.Resume(t.Context(), playback.Resumption{ID: id}, playback.Options{Store: store}))
			if finish(t, fork); !reflect.DeepEqual(fork.Report(), original.Report()) {
				t.Fatalf("the fork at event %d ends otherwise", at)
			}
		}
	})
}

func TestACrashAfterEveryCommitKeepsTheRules(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *scenario.Scenario) {
		plan := must(playback.Prepare(s))
		whole := must(plan.Start(t.Context(), playback.Options{Store: persist.Memory()}))
		finish(t, whole)
		for at := journal.Seq(1); at < whole.State().Seq; at++ {
			finish(t, must(plan.WithCrashes([]journal.Seq{at}).Start(t.Context(), playback.Options{Store: persist.Memory()})))
		}
	})
}

func TestAScenarioThatNeverSettlesNamesItsBusyLoop(t *testing.T) {
	s := must(rigfile.Parse("spin.yaml", []byte(`
rig:
  primers: [planner]
  limits: {steps: 1000000000}
  loops: {planner: {delegates: [spinner]}, spinner: {tools: [read_file]}}
script:
  spinner: [{calls: [{tool: read_file, result: `+strings.Repeat("x", 1<<20)+`}], repeat: 1000000}]
steps: [{start: {agent: spinner, message: Go}}]
`)))
	player := must(playback.Start(t.Context(), s, playback.Options{Store: discard{}}))
	finish(t, player)
	if failures := player.Failures(); len(failures) != 1 || !strings.Contains(failures[0], "busiest loop is planner/spinner.1") {
		t.Fatalf("failures: %q", failures)
	}
}

// discard is a store that keeps nothing.
type discard struct{ journal.Store }

func (discard) Create(context.Context, journal.Header, journal.Record) (journal.Writer, error) {
	return discard{}, nil
}

func (discard) Append(journal.Record) error { return nil }

func (discard) Close() error { return nil }
