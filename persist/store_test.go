package persist_test

import (
	"os"
	"strconv"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

func onBothStores(t *testing.T, test func(*testing.T, persist.Store)) {
	t.Run("memory", func(t *testing.T) { test(t, persist.Memory()) })
	t.Run("disk", func(t *testing.T) { test(t, open(t, shortDir(t))) })
}

func TestListTellsWhatIsRunningNewestFirst(t *testing.T) {
	onBothStores(t, func(t *testing.T, store persist.Store) {
		must(t, create(t, store, "b", 3, 10).Close())
		create(t, store, "a", 2, 10)
		infos := list(t, store)
		want := []persist.Info{
			{ID: "a", Title: "about a", Events: 2, Running: true, PID: os.Getpid()},
			{ID: "b", Title: "about b", Events: 3},
		}
		if len(infos) != len(want) {
			t.Fatalf("listed %+v", infos)
		}
		for i, info := range infos {
			want[i].Created, want[i].Updated = info.Created, info.Updated
			if info != want[i] || info.Created.IsZero() || info.Updated.Before(info.Created) {
				t.Errorf("listed %+v, want %+v", info, want[i])
			}
		}
	})
}

func TestRemoveTakesOnlyASessionThatIsNotRunning(t *testing.T) {
	onBothStores(t, func(t *testing.T, store persist.Store) {
		writer := create(t, store, id, 2, 10)
		expectError(t, store.Remove(t.Context(), id), journal.SessionInUse, strconv.Itoa(os.Getpid()))
		must(t, writer.Close())
		expectRecords(t, store, 2)
		must(t, store.Remove(t.Context(), id))
		expectError(t, store.Remove(t.Context(), id), journal.SessionNotFound)
		if infos := list(t, store); len(infos) != 0 {
			t.Errorf("listed %+v", infos)
		}
		create(t, store, id, 1, 10)
		expectRecords(t, store, 1)
	})
}

func TestResolveTakesAnExactIDOrAUniquePrefix(t *testing.T) {
	onBothStores(t, func(t *testing.T, store persist.Store) {
		for _, id := range []identity.SessionID{"ab", "abc1", "abc2", "x9"} {
			must(t, create(t, store, id, 1, 10).Close())
		}
		for prefix, want := range map[string]identity.SessionID{"ab": "ab", "abc1": "abc1", "x": "x9"} {
			if got, err := persist.Resolve(t.Context(), store, prefix); got != want || err != nil {
				t.Errorf("%q gave %q and error %v, want %q", prefix, got, err, want)
			}
		}
		for _, prefix := range []string{"", "q", "x99", ".", "../x9"} {
			_, err := persist.Resolve(t.Context(), store, prefix)
			expectError(t, err, journal.SessionNotFound)
		}
		_, err := persist.Resolve(t.Context(), store, "abc")
		expectError(t, err, journal.SessionInvalidRequest, "abc1, abc2")
	})
}
