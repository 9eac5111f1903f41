package driver_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/internal/driver"
	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/internal/sim"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/core/session/view"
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

// played returns the journal of a shipped scenario, without its source.
func played(name string) (events []journal.Event) {
	player := must(playback.Start(context.Background(), must(rigfile.ReadFS(scenarios.FS, name)), playback.Options{
		Store: persist.Memory(), OnCommit: func(committed []journal.Event) { events = append(events, committed...) },
	}))
	must(0, errors.Join(player.Run(context.Background()), player.Close()))
	start := *events[0].Body.(*journal.SessionStarted)
	start.Source, events[0].Body = nil, &start
	return events
}

// stored returns a store whose session "s" has these records.
func stored(records ...journal.Record) journal.Store {
	store := persist.Memory()
	writer := must(store.Create(context.Background(), journal.Header{ID: "s"}, records[0]))
	for _, record := range records[1:] {
		must(0, writer.Append(record))
	}
	must(0, writer.Close())
	return store
}

// records returns one record for each decision.
func records(events []journal.Event) (all []journal.Record) {
	for len(events) > 0 {
		size := slices.IndexFunc(events, func(e journal.Event) bool { return e.Final }) + 1
		all, events = append(all, must(journal.Encode(nil, events[:size]))), events[size:]
	}
	return all
}

func sealed(body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))), body...)
}

func wantDamageAt(t *testing.T, position journal.Seq, store journal.Store) {
	t.Helper()
	_, err := view.Load(t.Context(), store, "s", nil)
	if !errors.Is(err, journal.SessionJournalDamaged) || !strings.Contains(err.Error(), fmt.Sprintf("at event %d:", position)) {
		t.Fatalf("wanted damage at event %d, got %v", position, err)
	}
}

func TestAFlippedByteIsNamedWithItsPositionAndTheSoundPartForks(t *testing.T) {
	all := records(played("stage-14-delegation.yaml"))
	for i := 1; i < len(all); i++ {
		for at := range all[i].Data {
			all[i].Data[at] ^= 0x10
			store := stored(all...)
			all[i].Data[at] ^= 0x10
			wantDamageAt(t, all[i-1].Last+1, store)
			if _, kept, err := session.Fork(t.Context(), store, session.Branch{From: "s", At: all[i-1].Last}); err != nil || kept != all[i-1].Last {
				t.Fatalf("the fork kept %d events: %v", kept, err)
			}
		}
	}
}

func TestAMissingOrRepeatedRecordIsDamage(t *testing.T) {
	all := records(played("demo.yaml"))
	wantDamageAt(t, 1, stored(all[1:]...))
	wantDamageAt(t, all[2].Last+1, stored(slices.Delete(slices.Clone(all), 3, 4)...))
	wantDamageAt(t, all[3].Last+1, stored(slices.Insert(slices.Clone(all), 3, all[3])...))
}

func TestAJournalThatBreaksARuleStillLoadsAndVerifySaysWhere(t *testing.T) {
	for rule, tighten := range map[string]func(*journal.Rig){
		"quota":     func(r *journal.Rig) { r.Limits.Quota = 2 },
		"depth":     func(r *journal.Rig) { r.Limits.Depth = 2 },
		"parallel":  func(r *journal.Rig) { r.Limits.Parallel = 1 },
		"tokens":    func(r *journal.Rig) { r.Limits.Tokens = 5000 },
		"list":      func(r *journal.Rig) { r.Loops[0].Delegates = r.Loops[0].Delegates[:1] },
		"style":     func(r *journal.Rig) { r.Loops[0].Managed = false },
		"authority": func(r *journal.Rig) { r.Loops[0].Authority["write"] = "deny" },
	} {
		events := played("demo.yaml")
		tighten(events[0].Body.(*journal.SessionStarted).Rig)
		store, at := stored(records(events)...), 0
		sound, err := session.Verify(t.Context(), store, "s")
		_, place, _ := strings.Cut(fmt.Sprint(err), "at event ")
		if _, _ = fmt.Sscan(strings.Split(place, ":")[0], &at); !errors.Is(err, journal.SessionJournalDamaged) || at <= int(sound) || at > len(events) {
			t.Errorf("%s: sound up to %d: %v", rule, sound, err)
		}
		// An agent's list gives the journal its shape. The others are policy, which a later version may change.
		if _, err := view.Load(t.Context(), store, "s", nil); (err != nil) != (rule == "list") {
			t.Errorf("%s: loading gave %v", rule, err)
		}
	}
}

func TestANewerFormatIsRefusedAndLeftFree(t *testing.T) {
	store := stored(journal.Record{Last: 1, Data: sealed(binary.AppendVarint(nil, journal.Format+1))})
	for range 2 {
		if _, err := driver.Open(t.Context(), driver.Config{Store: store}, "s", nil); !errors.Is(err, journal.SessionFormatTooNew) {
			t.Fatal(err)
		}
	}
}

// FuzzJournal gives the decoder records whose checksums hold. Whatever is accepted
// must be safe to show and to go on from.
func FuzzJournal(f *testing.F) {
	for _, name := range must(fs.Glob(scenarios.FS, "*.yaml")) {
		events := played(name)
		for _, size := range []int{len(events), len(events) / 2} {
			size += slices.IndexFunc(events[size-1:], func(e journal.Event) bool { return e.Final })
			f.Add(must(journal.Encode(nil, events[:size])).Data[4:], size)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, last int) {
		config := driver.Config{Store: stored(journal.Record{Last: journal.Seq(last), Data: sealed(body)}), World: sim.New(sim.Compile(nil), sim.Config{})}
		d, err := driver.Open(t.Context(), config, "s", func(event journal.Event) {
			trace.Describe(event)
			must(event.MarshalJSON())
		})
		if err != nil {
			if !errors.Is(err, journal.SessionJournalDamaged) && !errors.Is(err, journal.SessionFormatTooNew) {
				t.Fatal(err)
			}
			return
		}
		d.State().Report()
		trace.Summary(d.State())
		must(0, d.Restore(machine.Restoration{}))
		for more, left := true, 1000; more && left > 0; left-- {
			more = must(d.Await(t.Context(), machine.Forever))
		}
		must(0, d.Do(func(m *machine.Machine) { m.Shutdown(0) }))
	})
}
